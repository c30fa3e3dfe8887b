import { idsAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

export const securityGroup: ResourceType = {
  name: "Microsoft.Network/networkSecurityGroups",
  label: "security group",
  ...NETWORK_PROVIDER,
  phase: "security-groups",
  lists: { securityRules: "name" },
  users: (actual) => [
    ...idsAt(actual, "properties.subnets"),
    ...idsAt(actual, "properties.networkInterfaces"),
  ],
};
