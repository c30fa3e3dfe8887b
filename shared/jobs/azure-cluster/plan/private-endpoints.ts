import type { ArmBody } from "../../../azure/client/arm.ts";
import { idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { privateEndpoint } from "../../../azure/types/private-endpoint.ts";
import type { DefaultedPrivateEndpoint, DefaultedSubnet } from "../schema.ts";
import { clusterGroupId, subnetId, tagsOf, type PlanInput } from "./input.ts";

export function planPrivateEndpoints(input: PlanInput, subnet: DefaultedSubnet): PlannedResource[] {
  const id = subnetId(input, subnet.name);
  return (subnet.privateEndpoints ?? []).map((endpoint) => {
    const { name, location, manualApproval, applicationSecurityGroups = [] } = endpoint;
    const connections = connectionsOf(endpoint);
    return {
      type: privateEndpoint,
      id: idIn(clusterGroupId(input), privateEndpoint, name),
      prerequisites: [clusterGroupId(input), id],
      desired: {
        location,
        tags: tagsOf(input, { name }),
        properties: {
          subnet: { id },
          privateLinkServiceConnections: manualApproval ? null : connections,
          manualPrivateLinkServiceConnections: manualApproval ? connections : null,
          ipConfigurations: addressesOf(endpoint),
          customNetworkInterfaceName: endpoint.customNetworkInterfaceName,
          applicationSecurityGroups: applicationSecurityGroups.map((group) => ({ id: group })),
        },
      },
    };
  });
}

function connectionsOf(endpoint: DefaultedPrivateEndpoint): ArmBody[] {
  return (endpoint.privateLinkServiceConnections ?? []).map((connection, index) => ({
    name: connection.name ?? `${endpoint.name}-${index + 1}`,
    properties: {
      privateLinkServiceId: connection.privateLinkServiceID,
      groupIds: connection.groupIDs?.length ? connection.groupIDs : undefined,
      requestMessage: connection.requestMessage,
    },
  }));
}

/**
 * Azure asks which member of which group an address is for, and the spec cannot say. Most services
 * have one member, named after its group.
 */
function addressesOf(endpoint: DefaultedPrivateEndpoint): ArmBody[] | undefined {
  if (!endpoint.privateIPAddresses?.length) return undefined;
  const groupId = endpoint.privateLinkServiceConnections?.[0]?.groupIDs?.[0];
  return endpoint.privateIPAddresses.map((privateIPAddress, index) => ({
    name: `ipconfig-${index + 1}`,
    properties: { privateIPAddress, groupId, memberName: groupId },
  }));
}
