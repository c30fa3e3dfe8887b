import { groupId, nameOf } from "../../../azure/client/resource-id.ts";
import { external, idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import {
  privateDnsLink,
  privateDnsRecord,
  privateDnsZone,
} from "../../../azure/types/private-dns.ts";
import { resourceGroup } from "../../../azure/types/resource-group.ts";
import type { DefaultedLoadBalancer } from "../schema.ts";
import { remoteVnetId } from "./peerings.ts";
import { clusterGroupId, tagsOf, vnetId, type PlanInput } from "./input.ts";

/** The API server's name within its private zone. */
export const API_RECORD = "apiserver";

/** A name for an Internal API server, which resolves in its VNet and in those peered with it. */
export function planPrivateDns(input: PlanInput): PlannedResource[] {
  const { subscriptionID, networkSpec: network } = input.spec;
  if (network.apiServerLB?.type !== "Internal" || network.privateDNSZone === "None") return [];

  const group = groupId(
    subscriptionID,
    network.privateDNSZoneResourceGroup ?? input.spec.resourceGroup,
  );
  const name = network.privateDNSZoneName ?? `${input.clusterName}.capz.io`;
  const zone = idIn(group, privateDnsZone, name);
  const peered = (network.vnet.peerings ?? []).map((peering) => remoteVnetId(input, peering));
  const common = { location: "global", tags: tagsOf(input, {}) };
  return [
    external(resourceGroup, group),
    { type: privateDnsZone, id: zone, prerequisites: [group], desired: common },
    ...[vnetId(input), ...peered].map((vnet) => ({
      type: privateDnsLink,
      id: `${zone}/virtualNetworkLinks/${nameOf(vnet)}-link`,
      prerequisites: [zone, vnet],
      desired: {
        ...common,
        properties: { virtualNetwork: { id: vnet }, registrationEnabled: false },
      },
    })),
    planRecord(input, zone, network.apiServerLB),
  ];
}

function planRecord(input: PlanInput, zone: string, lb: DefaultedLoadBalancer): PlannedResource {
  const id = idIn(clusterGroupId(input), loadBalancer, lb.name);
  const properties = (ipv4Address?: string): Record<string, unknown> => ({
    ttl: 300,
    aRecords: [{ ipv4Address }],
  });
  return {
    type: privateDnsRecord,
    id: `${zone}/A/${API_RECORD}`,
    prerequisites: [zone, id],
    pointsAt: { id, properties },
    desired: { properties: properties(lb.frontendIPs[0]?.privateIP) },
  };
}
