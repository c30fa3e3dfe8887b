import { textAt } from "../reconcile/diff/body.ts";
import { MACHINE_PHASE, provisioningFailure } from "./compute-provider.ts";
import type { ResourceType } from "./resource-type.ts";

/** A disk that a VM's own create makes. */
export const disk: ResourceType = {
  name: "Microsoft.Compute/disks",
  label: "disk",
  apiVersion: "2024-03-02",
  phase: MACHINE_PHASE,
  implicit: true,
  mustBeOurs: true,
  // Its name was free when we claimed it, and it is now on the VM that we made.
  recognise(actual, { claimed }, knownOf) {
    const vm = knownOf(textAt(actual, "managedBy") ?? "");
    return claimed === "owner" && vm?.made === true && vm.guid !== undefined;
  },
  adjustDesired: () => ({}),
  diagnose: provisioningFailure,
  users: (actual) => [textAt(actual, "managedBy") ?? []].flat(),
};
