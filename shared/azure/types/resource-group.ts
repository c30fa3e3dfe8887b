import type { ResourceType } from "./resource-type.ts";

export const resourceGroup: ResourceType = {
  name: "Microsoft.Resources/resourceGroups",
  label: "resource group",
  apiVersion: "2021-04-01",
  phase: "resource-group",
  updateWith: "PATCH",
  usedAsFound: true,
  shareable: true,
  // A group's location says only where its metadata is kept.
  adjustDesired: ({ tags }) => ({ tags }),
};
