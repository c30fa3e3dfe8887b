import { idsAt } from "../reconcile/diff/body.ts";
import { COMPUTE_API, MACHINE_PHASE } from "./compute-provider.ts";
import type { ResourceType } from "./resource-type.ts";

export const availabilitySet: ResourceType = {
  name: "Microsoft.Compute/availabilitySets",
  label: "availability set",
  apiVersion: COMPUTE_API,
  phase: MACHINE_PHASE,
  optional: true,
  mustBeOurs: true,
  jointlyOwned: true,
  shareable: true,
  // Its domain counts are fixed when it is created.
  adjustDesired: ({ tags }) => ({ tags }),
  contents: (actual) => idsAt(actual, "properties.virtualMachines"),
};
