import type { ArmBody } from "../client/arm.ts";
import { DELETION_POLICY } from "../../model/annotations.ts";
import { SKIP_MACHINE_CHECK, skipsMachineCheck } from "../../model/skip-machine-check.ts";
import { textAt } from "../reconcile/diff/body.ts";
import type { Entry } from "../reconcile/ledger/entry.ts";
import { findMachines, findMachinesIn, membersOf } from "./machines.ts";
import { listNames } from "../reconcile/status/list-names.ts";
import { loadBalancer } from "../types/load-balancer.ts";
import type { Scope } from "../reconcile/scope.ts";
import { InUseError } from "../reconcile/refusals.ts";
import type { NetworkCheckpoint } from "./checkpoint.ts";

const GATEWAY = "properties.natGateway.id";
const ANNOTATE = `annotate this object ${SKIP_MACHINE_CHECK}=true`;

class InUseByMachines extends InUseError {
  readonly summary = "machines use the network";

  constructor(message: string) {
    super("InUseByMachines", message, { severity: "Warning" });
  }
}

/** Refuses to delete a network that machines use. */
export async function requireNoMachines(scope: Scope): Promise<void> {
  const machines = isSkipped(scope) ? [] : await findMachines(scope);
  if (machines.length === 0) return;
  throw new InUseByMachines(
    `the network is not deleted while machines use it: ${listNames(machines)}. Delete them; or ${ANNOTATE} to delete it regardless, or ${DELETION_POLICY}=orphan to leave it in Azure`,
  );
}

/** Refuses to remove a load balancer with members. Azure itself protects an occupied subnet. */
export function requireNoMembers(scope: Scope, entry: Entry, actual: ArmBody): void {
  if (entry.type !== loadBalancer.name || isSkipped(scope)) return;
  const members = membersOf(entry, actual);
  if (members.length > 0) throw refusedEdit("it is not deleted", members);
}

/** Refuses an update that would leave a subnet's machines without their NAT gateway. */
export async function requireGatewayUnused(
  scope: Scope,
  actual: ArmBody,
  next: ArmBody,
): Promise<void> {
  const losesGateway = textAt(actual, GATEWAY) && !textAt(next, GATEWAY);
  const machines = losesGateway && !isSkipped(scope) ? await findMachinesIn(scope, actual) : [];
  if (machines.length > 0) throw refusedEdit("its NAT gateway is not removed", machines);
}

function refusedEdit(what: string, machines: string[]): InUseByMachines {
  return new InUseByMachines(
    `${what} while machines use it: ${listNames(machines)}. Undo the edit, or ${ANNOTATE} to go ahead`,
  );
}

function isSkipped({ context: { object, checkpoint } }: Scope): boolean {
  return (
    skipsMachineCheck(object) || (checkpoint as NetworkCheckpoint).owner?.skipsMachineCheck === true
  );
}
