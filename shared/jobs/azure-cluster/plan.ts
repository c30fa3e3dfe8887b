import { nameOf } from "../../azure/client/resource-id.ts";
import { withCapzTags } from "../../azure/network/capz-tags.ts";
import type { ResourcePlan, PlannedResource } from "../../azure/reconcile/plan.ts";
import { resourceGroup } from "../../azure/types/resource-group.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import { capzTagsIn } from "../../model/import/capz-tags.ts";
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
  type PlanInput,
} from "./plan/input.ts";
import { planSubnets } from "./plan/subnets.ts";

/** The network that CAPZ would build for this spec, under the same names and tags. */
export function planNetwork(input: PlanInput): ResourcePlan {
  const subnets = allSubnets(input.spec);
  const resources = [
    // Two clusters of one name cannot share a group: their tags would be the same.
    { ...planGroup(input, clusterGroupId(input)), usedAs: `cluster ${input.clusterName}` },
    planGroup(input, vnetGroupId(input)),
    planVnet(input),
    ...planSubnets(input),
    ...planPeerings(input),
    ...planLoadBalancers(input),
    ...planPrivateDns(input),
    ...subnets.flatMap((subnet) => planPrivateEndpoints(input, subnet)),
    ...planBastion(input),
  ];
  const applied = input.isImported ? capzTagsIn(input.annotations) : {};
  return {
    ownerTag: ownerTagOf(input),
    resources: withoutDuplicates(resources).map((each) => withCapzTags(each, applied, input.gate)),
  };
}

function planGroup(input: PlanInput, id: string): PlannedResource {
  const tags = tagsOf(input, { name: nameOf(id), role: "common" });
  const desired = { location: input.spec.location, tags };
  return { type: resourceGroup, id, prerequisites: [], desired };
}

function planVnet(input: PlanInput): PlannedResource {
  const { name, cidrBlocks } = input.spec.networkSpec.vnet;
  return {
    type: virtualNetwork,
    id: vnetId(input),
    prerequisites: [vnetGroupId(input)],
    desired: {
      ...placementOf(input),
      tags: tagsOf(input, { name, role: "common" }),
      properties: { addressSpace: { addressPrefixes: cidrBlocks } },
    },
  };
}

/** Shared security groups, route tables, NAT gateways and resource groups are planned once. */
function withoutDuplicates(resources: PlannedResource[]): PlannedResource[] {
  const byId = new Map<string, PlannedResource>();
  for (const resource of resources) {
    const id = resource.id.toLowerCase();
    if (!byId.has(id)) byId.set(id, resource);
  }
  return [...byId.values()];
}
