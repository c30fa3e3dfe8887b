import type { Arm, ArmBody } from "../../../azure/client/arm.ts";
import { nameOf, sameId, topLevelIdOf } from "../../../azure/client/resource-id.ts";
import { ignoreForbidden } from "../../../azure/reconcile/failures.ts";
import { entriesOf, type Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import { hasOwnerTag } from "../../../azure/reconcile/ownership/identify.ts";
import { isOwned } from "../../../azure/reconcile/ownership/ownership.ts";
import type { PlannedResource, ResourcePlan } from "../../../azure/reconcile/plan.ts";
import { together } from "../../../azure/reconcile/together.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { disk } from "../../../azure/types/disk.ts";
import { inboundNatRule } from "../../../azure/types/inbound-nat-rule.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { networkInterface } from "../../../azure/types/network-interface.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { roleAssignment } from "../../../azure/types/role-assignment.ts";
import { virtualMachine } from "../../../azure/types/virtual-machine.ts";
import { textAt } from "../../../model/json/json-values.ts";
import { idOf, vmIdOf, type PlanInput } from "./plan/input.ts";
import { natRuleIdOf, planNetwork } from "./plan/network.ts";
import { planRoleAssignment } from "./plan/role.ts";
import { planDisks } from "./plan/storage.ts";
import { planVm } from "./plan/vm.ts";
import { ownerTagOf } from "./tags.ts";
import { machinePublicIp } from "./types.ts";

// CAPZ never changes a machine's resources, the VM's tags apart, and has shaped them differently from
// release to release. So those of an imported machine are found by name, kept as they are, and
// deleted with it. Nothing is ever created for one.

type Reader = Pick<Arm, "get">;

/** The VM alone, which is all that Slipway could write to. */
export function planImportedVm(input: PlanInput): ResourcePlan {
  const vm = planVm(input, { nics: [], disks: [], availabilitySet: undefined });
  return {
    ownerTag: ownerTagOf(input.clusterName),
    resources: [{ ...vm, existed: true }],
  };
}

/** The VM, and what Azure has of the resources that CAPZ makes with one. It only reads. */
export async function planImportedMachine(
  arm: Reader,
  input: PlanInput,
  ledger: Ledger,
): Promise<ResourcePlan> {
  const { ownerTag, resources } = planImportedVm(input);
  const vm = await read(arm, { type: virtualMachine, id: vmIdOf(input) });
  const isAdopted = (id: string): boolean => isOwned(ledger, id);
  const isTagged = (body: ArmBody | undefined): boolean =>
    body !== undefined && hasOwnerTag({ ownerTag }, body);
  const isStranger = vm !== undefined && !isTagged(vm) && !isAdopted(vmIdOf(input));

  const found = await together(isStranger ? [] : candidatesOf(input, vm), async (candidate) => {
    const actual = await read(arm, candidate);
    if (!actual) return [];
    if (isAdopted(candidate.id)) return [candidate];
    const isOurs =
      isTagged(actual) ||
      isPartOf(vm, actual) ||
      (candidate.type === inboundNatRule && isTagged(await readParent(arm, candidate)));
    return isOurs ? [{ ...candidate, handedOver: true }] : [];
  });
  const parts = found.flat();
  const idsOf = (...types: ResourceType[]): string[] =>
    parts.filter(({ type }) => types.includes(type)).map(({ id }) => id);
  const uses = new Map([
    [networkInterface, idsOf(machinePublicIp, inboundNatRule)],
    [virtualMachine, idsOf(networkInterface, disk, availabilitySet)],
    [roleAssignment, [vmIdOf(input)]],
  ]);
  const handedOver = isTagged(vm) && !isAdopted(vmIdOf(input));
  const planned = [...parts, ...resources.map((each) => ({ ...each, handedOver }))].map((each) => ({
    ...each,
    prerequisites: uses.get(each.type) ?? [],
  }));
  // What one read has missed must not be deleted as left over.
  const released = entriesOf(ledger)
    .map(({ id }) => id)
    .filter((id) => !planned.some((each) => sameId(each.id, id)));
  return { ownerTag, resources: planned, released };
}

/** Each before what uses it, so that one run claims them all. Extensions go with their VM. */
function candidatesOf(input: PlanInput, vm: ArmBody | undefined): PlannedResource[] {
  const { placement, network } = input;
  // CAPZ gives an internal load balancer the rule too.
  const lb = placement.role === "control-plane" && network.networkSpec.apiServerLB;
  const set = textAt(vm, "properties.availabilitySet.id");
  return [
    ...(lb ? [{ type: inboundNatRule, id: natRuleIdOf(input, lb) }] : []),
    ...planNetwork(input).filter(({ type }) => type !== inboundNatRule),
    ...(set ? [{ type: availabilitySet, id: idOf(input, availabilitySet, nameOf(set)) }] : []),
    ...planDisks(input),
    ...planRoleAssignment(input),
  ].map(({ type, id }) => ({ type, id, desired: {}, prerequisites: [], held: true }));
}

/** An older CAPZ tagged no NIC, and a role assignment has no tags. */
function isPartOf(vm: ArmBody | undefined, actual: ArmBody): boolean {
  if (!vm?.id) return false;
  const user = textAt(actual, "managedBy") ?? textAt(actual, "properties.virtualMachine.id");
  if (user) return sameId(user, vm.id);
  const principal = textAt(vm, "identity.principalId");
  return principal !== undefined && principal === textAt(actual, "properties.principalId");
}

function readParent(arm: Reader, rule: PlannedResource): Promise<ArmBody | undefined> {
  return read(arm, { type: loadBalancer, id: topLevelIdOf(rule.id) });
}

/** A role assignment may be at a scope where the identity has no rights. It then stays. */
function read(
  arm: Reader,
  { type, id }: Pick<PlannedResource, "type" | "id">,
): Promise<ArmBody | undefined> {
  const reply = arm.get({ id, apiVersion: type.apiVersion });
  return type === roleAssignment ? reply.catch(ignoreForbidden) : reply;
}
