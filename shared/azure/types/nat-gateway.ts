import { SECOND } from "../../runtime/clock.ts";
import { idsAt } from "../reconcile/diff/body.ts";
import type { ResourceType } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

export const natGateway: ResourceType = {
  name: "Microsoft.Network/natGateways",
  label: "NAT gateway",
  ...NETWORK_PROVIDER,
  phase: "nat-gateways",
  // The slowest on record, not the median of 14 s: after a read that misses, the poll comes at 20 s.
  createTime: 16 * SECOND,
  lists: { publicIpAddresses: "id" },
  fixed: ["sku", "zones"],
  addresses: ["properties.publicIpAddresses"],
  usedAsFound: true,
  users: (actual) => idsAt(actual, "properties.subnets"),
};
