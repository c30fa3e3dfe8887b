import type { ArmBody } from "../client/arm.ts";
import { groupNameOf, nameOf, topLevelIdOf } from "../client/resource-id.ts";
import { textAt } from "../reconcile/diff/body.ts";
import { NETWORK_API, type Caveat, type ResourceType } from "./resource-type.ts";

const REMOTE = "properties.remoteVirtualNetwork";

const SWITCHES = {
  allowForwardedTraffic: false,
  allowGatewayTransit: false,
  allowVirtualNetworkAccess: true,
  useRemoteGateways: false,
};

/** One direction. Traffic flows once both exist. */
export const vnetPeering: ResourceType = {
  name: "Microsoft.Network/virtualNetworks/virtualNetworkPeerings",
  label: "peering",
  apiVersion: NETWORK_API,
  phase: "vnet-peerings",
  optional: true,
  child: { list: "properties.virtualNetworkPeerings" },
  joins: true,
  switches: SWITCHES,
  fixed: [REMOTE],
  essential: [REMOTE, ...Object.keys(SWITCHES).map((name) => `properties.${name}`)],
  // Once the other direction has been deleted, Azure never connects this one again.
  ruin: (actual) =>
    textAt(actual, "properties.peeringState") === "Disconnected"
      ? { field: "peeringState", from: "Disconnected", to: "Connected" }
      : undefined,
  caveat: staleRanges,
};

/** A sync changes the routes of all that is in the VNet, which may be a whole company's hub. */
function staleRanges(actual: ArmBody): Caveat | undefined {
  if (!textAt(actual, "properties.peeringSyncLevel")?.startsWith("Local")) return undefined;
  const { id = "" } = actual;
  const place = `--resource-group ${groupNameOf(id)} --vnet-name ${nameOf(topLevelIdOf(id))}`;
  const command = `az network vnet peering sync ${place} --name ${nameOf(id)}`;
  return {
    reason: "PeeringOutOfSync",
    message: `still routes the other VNet's earlier ranges; run \`${command}\``,
  };
}
