import { idsAt } from "../reconcile/diff/body.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";

/** Its routes are the cloud provider's: no plan names any, so every merge keeps them all. */
export const routeTable: ResourceType = {
  name: "Microsoft.Network/routeTables",
  label: "route table",
  apiVersion: NETWORK_API,
  phase: "route-tables",
  usedAsFound: true,
  users: (actual) => idsAt(actual, "properties.subnets"),
};
