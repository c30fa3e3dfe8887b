import { sameName } from "../network/names.ts";
import { textAt } from "../reconcile/diff/body.ts";
import { MACHINE_PHASE } from "./compute-provider.ts";
import type { ResourceType } from "./resource-type.ts";

/** The role of a VM's system-assigned identity. The VM is its prerequisite. */
export const roleAssignment: ResourceType = {
  name: "Microsoft.Authorization/roleAssignments",
  label: "role assignment",
  apiVersion: "2022-04-01",
  phase: MACHINE_PHASE,
  optional: true,
  mustBeOurs: true,
  recognise(actual, { prerequisites: [vm = ""] }, knownOf) {
    return sameName(knownOf(vm)?.facts?.principalId, textAt(actual, "properties.principalId"));
  },
  // Azure lets neither its role nor its principal change.
  adjustDesired: () => ({}),
};
