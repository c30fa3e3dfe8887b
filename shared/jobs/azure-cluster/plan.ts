import { nameOf } from "../../azure/client/resource-id.ts";
import type { ResourcePlan, PlannedResource } from "../../azure/reconcile/plan.ts";
import { resourceGroup } from "../../azure/types/resource-group.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import { planBastion } from "./plan/bastion.ts";
import { planLoadBalancers } from "./plan/load-balancers.ts";
import { planPeerings } from "./plan/peerings.ts";
import { planPrivateDns } from "./plan/private-dns.ts";
import { planPrivateEndpoints } from "./plan/private-endpoints.ts";
import {
  allSubnets,
  clusterGroupId,
  ownerTagOf,
  placementOf,
  tagsOf,
  vnetGroupId,
  vnetId,
  type Site,
} from "./plan/site.ts";
import { planSubnets } from "./plan/subnets.ts";

/** The network that CAPZ would build for this spec, under the same names and tags. */
export function planNetwork(site: Site): ResourcePlan {
  const subnets = allSubnets(site.spec);
  const resources = [
    // Two clusters of one name cannot share a group: their tags would be the same.
    { ...planGroup(site, clusterGroupId(site)), usedAs: `cluster ${site.clusterName}` },
    planGroup(site, vnetGroupId(site)),
    planVnet(site),
    ...planSubnets(site),
    ...planPeerings(site),
    ...planLoadBalancers(site),
    ...planPrivateDns(site),
    ...subnets.flatMap((subnet) => planPrivateEndpoints(site, subnet)),
    ...planBastion(site),
  ];
  return { ownerTag: ownerTagOf(site), resources: firstOfEach(resources) };
}

function planGroup(site: Site, id: string): PlannedResource {
  const tags = tagsOf(site, { name: nameOf(id), role: "common" });
  const desired = { location: site.spec.location, tags };
  return { type: resourceGroup, id, prerequisites: [], desired };
}

function planVnet(site: Site): PlannedResource {
  const { name, cidrBlocks } = site.spec.networkSpec.vnet;
  return {
    type: virtualNetwork,
    id: vnetId(site),
    prerequisites: [vnetGroupId(site)],
    desired: {
      ...placementOf(site),
      tags: tagsOf(site, { name, role: "common" }),
      properties: { addressSpace: { addressPrefixes: cidrBlocks } },
    },
  };
}

/** Subnets may share a security group, a route table or a NAT gateway, and anything a group. */
function firstOfEach(resources: PlannedResource[]): PlannedResource[] {
  const byId = new Map<string, PlannedResource>();
  for (const resource of resources) {
    const id = resource.id.toLowerCase();
    if (!byId.has(id)) byId.set(id, resource);
  }
  return [...byId.values()];
}
