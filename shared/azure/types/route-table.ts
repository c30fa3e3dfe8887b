import { idsAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

/** The cloud provider writes its routes. No plan has any, so every update keeps them. */
export const routeTable: ResourceType = {
  name: "Microsoft.Network/routeTables",
  label: "route table",
  ...NETWORK_PROVIDER,
  phase: "route-tables",
  usedAsFound: true,
  users: (actual) => idsAt(actual, "properties.subnets"),
};
