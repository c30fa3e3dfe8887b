import { idsAt } from "../reconcile/diff/body.ts";
import { NETWORK_API, type ResourceType } from "./resource-type.ts";

export const natGateway: ResourceType = {
  name: "Microsoft.Network/natGateways",
  label: "NAT gateway",
  apiVersion: NETWORK_API,
  phase: "nat-gateways",
  lists: { publicIpAddresses: "id" },
  fixed: ["sku", "zones"],
  addresses: ["properties.publicIpAddresses"],
  usedAsFound: true,
  users: (actual) => idsAt(actual, "properties.subnets"),
};
