import { idsAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

/** Its routes are the cloud provider's: no plan names any, so every merge keeps them all. */
export const routeTable: ResourceType = {
  name: "Microsoft.Network/routeTables",
  label: "route table",
  ...NETWORK_PROVIDER,
  phase: "route-tables",
  usedAsFound: true,
  users: (actual) => idsAt(actual, "properties.subnets"),
};
