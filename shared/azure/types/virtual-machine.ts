import type { ArmBody } from "../client/arm.ts";
import { textAt } from "../reconcile/diff/body.ts";
import {
  COMPUTE_API,
  instanceStatus,
  MACHINE_PHASE,
  provisioningFailure,
  WITH_INSTANCE_VIEW,
} from "./compute-provider.ts";
import type { ResourceType, ResourceWarning } from "./resource-type.ts";

const NOT_RUNNING = new Set(["stopping", "stopped", "deallocating", "deallocated"]);

export const virtualMachine: ResourceType = {
  name: "Microsoft.Compute/virtualMachines",
  label: "VM",
  apiVersion: COMPUTE_API,
  phase: MACHINE_PHASE,
  query: { read: WITH_INSTANCE_VIEW, delete: { forceDeletion: "true" } },
  createdOnce: true,
  mustBeOurs: true,
  writeOnly: ["properties.osProfile.customData"],
  // Only its tags are ever changed. The disks that the CSI driver attaches are none of our business.
  updateWith: "PATCH",
  adjustDesired: ({ tags }, { properties }) => ({ tags, properties }),
  diagnose: (actual) => provisioningFailure(actual) ?? notRunning(actual),
  facts: (actual) => ({
    principalId: textAt(actual, "identity.principalId"),
    provisioningState: textAt(actual, "properties.provisioningState"),
    powerState: powerStateOf(actual),
  }),
};

export const vmExtension: ResourceType = {
  name: "Microsoft.Compute/virtualMachines/extensions",
  label: "extension",
  apiVersion: COMPUTE_API,
  phase: MACHINE_PHASE,
  optional: true,
  child: {},
  // Azure refuses to delete an extension of a VM that is not running.
  goesWithParent: true,
  writeOnly: ["properties.protectedSettings"],
  adjustDesired: (_, { properties }) => ({ properties }),
  diagnose: provisioningFailure,
};

/** Such as `running` or `deallocated`. Only a body with an instance view has one. */
export function powerStateOf(actual: ArmBody): string | undefined {
  return instanceStatus(actual, "PowerState/")?.code;
}

/** An evicted Spot VM still reads as Succeeded, so only its power state tells. */
function notRunning(actual: ArmBody): ResourceWarning | undefined {
  const state = powerStateOf(actual) ?? "";
  if (!NOT_RUNNING.has(state)) return undefined;
  return state.startsWith("deallocat") && textAt(actual, "properties.priority") === "Spot"
    ? { reason: "VMEvicted", message: `this Spot VM is ${state}, as after an eviction` }
    : { reason: "VMStopped", message: `it is ${state}` };
}
