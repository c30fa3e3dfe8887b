import type { ArmBody } from "../client/arm.ts";
import { groupNameOf, nameOf, topLevelIdOf } from "../client/resource-id.ts";
import { textAt } from "../reconcile/diff/body.ts";
import type { ResourceType, ResourceWarning } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

const REMOTE = "properties.remoteVirtualNetwork";

const SWITCHES = {
  allowForwardedTraffic: false,
  allowGatewayTransit: false,
  allowVirtualNetworkAccess: true,
  useRemoteGateways: false,
};

/** One direction of a peering. Traffic flows once both exist. */
export const vnetPeering: ResourceType = {
  name: "Microsoft.Network/virtualNetworks/virtualNetworkPeerings",
  label: "peering",
  ...NETWORK_PROVIDER,
  phase: "vnet-peerings",
  optional: true,
  child: { list: "properties.virtualNetworkPeerings" },
  joins: true,
  switches: SWITCHES,
  fixed: [REMOTE],
  essential: [REMOTE, ...Object.keys(SWITCHES).map((name) => `properties.${name}`)],
  // Once the other direction has been deleted, Azure never connects this one again.
  needsReplacement: (actual) =>
    textAt(actual, "properties.peeringState") === "Disconnected"
      ? { field: "peeringState", from: "Disconnected", to: "Connected" }
      : undefined,
  warning: staleRanges,
};

/** A sync changes the routes of the whole VNet, which may be a company's hub, so a person runs it. */
function staleRanges(actual: ArmBody): ResourceWarning | undefined {
  if (!textAt(actual, "properties.peeringSyncLevel")?.startsWith("Local")) return undefined;
  const { id = "" } = actual;
  const place = `--resource-group ${groupNameOf(id)} --vnet-name ${nameOf(topLevelIdOf(id))}`;
  const command = `az network vnet peering sync ${place} --name ${nameOf(id)}`;
  return {
    reason: "PeeringOutOfSync",
    message: `still routes the other VNet's earlier ranges; run \`${command}\``,
  };
}
