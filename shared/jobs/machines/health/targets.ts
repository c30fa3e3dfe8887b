import { isImported } from "../../../model/annotations.ts";
import { PAUSED } from "../../../model/cluster-api/labels.ts";
import { conditionsOf } from "../../../model/condition.ts";
import type { Manifest } from "../../../model/object.ts";
import { VM_DELETED } from "../azure-machine/advice.ts";
import type { Machine } from "../machine/model.ts";
import type { Node } from "../../../kube/node.ts";
import { nodeAmong } from "../machine/node.ts";
import { REMEDIATE_MACHINE, remediationOf, SKIP_REMEDIATION } from "../machine/remediation.ts";
import type { State } from "../../../engine/state.ts";
import type { Cause, Target } from "./decide/facts.ts";

/** By the reason that an AzureMachine gives once it has read the VM itself. */
export const LOST_VM = new Map([
  [VM_DELETED, "its VM has been deleted in Azure"],
  ["VMEvicted", "its Spot VM has been evicted"],
]);

export function targetOf(machine: Machine, check: string, nodes: readonly Node[]): Target {
  const { object, name, createdAt, isControlPlane, isDeleting } = machine;
  const conditions = conditionsOf(object);
  const infrastructure = conditions.find(({ type }) => type === "InfrastructureReady");
  // It joined under another provider. Until it has found its Node, its conditions tell only of that search.
  const isBeingAdopted = isImported(object) && machine.nodeName === undefined;
  return {
    name,
    createdAt,
    isControlPlane,
    isDeleting,
    isExempt: isExempt(object),
    isMarked: remediationOf(object)?.check === check,
    directCause: directCauseOf(object, infrastructure),
    hasFailedVm: infrastructure?.severity === "Error",
    hasJoined:
      machine.nodeName !== undefined || (isBeingAdopted && machine.providerID !== undefined),
    node: nodeAmong(nodes, machine),
    conditions: isBeingAdopted ? [] : conditions,
  };
}

export function isExempt({ metadata: { annotations = {} } }: Manifest): boolean {
  return SKIP_REMEDIATION in annotations || PAUSED in annotations;
}

/** A VM that is only stopped is no such cause, since whoever stopped it may start it again. */
export function directCauseOf(
  { metadata: { annotations = {} } }: Manifest,
  infrastructure: Pick<State, "reason"> | undefined,
): Cause | undefined {
  const reason = infrastructure?.reason ?? "";
  const message = LOST_VM.get(reason);
  if (message) return { reason, message };
  if (!(REMEDIATE_MACHINE in annotations)) return undefined;
  return { reason: "HasRemediateAnnotation", message: `it is annotated ${REMEDIATE_MACHINE}` };
}
