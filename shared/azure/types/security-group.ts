import { idsAt } from "../reconcile/diff/body.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";

export const securityGroup: ResourceType = {
  name: "Microsoft.Network/networkSecurityGroups",
  label: "security group",
  apiVersion: NETWORK_API,
  phase: "security-groups",
  lists: { securityRules: "name" },
  users: (actual) => [
    ...idsAt(actual, "properties.subnets"),
    ...idsAt(actual, "properties.networkInterfaces"),
  ],
};
