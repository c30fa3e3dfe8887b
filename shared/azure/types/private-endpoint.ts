import type { ArmBody } from "../client/arm.ts";
import { idsAt, listAt, textAt, withProperties } from "../reconcile/diff/body.ts";
import type { ResourceType, ResourceWarning } from "./resource-type.ts";
import { NETWORK_PROVIDER } from "./network-provider.ts";

const ADDRESSES = "properties.ipConfigurations";
const CONNECTIONS = [
  "properties.privateLinkServiceConnections",
  "properties.manualPrivateLinkServiceConnections",
];

export const privateEndpoint: ResourceType = {
  name: "Microsoft.Network/privateEndpoints",
  label: "private endpoint",
  ...NETWORK_PROVIDER,
  phase: "private-endpoints",
  optional: true,
  lists: { applicationSecurityGroups: "id" },
  fixed: ["properties.subnet", "properties.customNetworkInterfaceName", ADDRESSES, ...CONNECTIONS],
  essential: ["properties.subnet"],
  adjustDesired: compareAddressesOnly,
  companions: (actual) => idsAt(actual, "properties.networkInterfaces"),
  warning: unapprovedConnection,
};

/** Ignores the names of static IP configurations, which whoever made the endpoint chose. */
function compareAddressesOnly(desired: ArmBody): ArmBody {
  const ipConfigurations = listAt(desired, ADDRESSES).map((each) => ({
    properties: { privateIPAddress: textAt(each, "properties.privateIPAddress") },
  }));
  return ipConfigurations.length > 0 ? withProperties(desired, { ipConfigurations }) : desired;
}

function unapprovedConnection(actual: ArmBody): ResourceWarning | undefined {
  for (const connection of CONNECTIONS.flatMap((path) => listAt(actual, path))) {
    const status = textAt(connection, "properties.privateLinkServiceConnectionState.status");
    if (status === undefined || status === "Approved") continue;
    const target = textAt(connection, "properties.privateLinkServiceId");
    return {
      reason: "ConnectionNotApproved",
      message: `carries no traffic while its connection is ${status}; ask the owner of ${target}`,
    };
  }
  return undefined;
}
