import { groupId } from "../../azure/client/resource-id.ts";
import {
  external,
  idIn,
  type ResourcePlan,
  type PlannedResource,
} from "../../azure/reconcile/plan.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import { resourceGroup } from "../../azure/types/resource-group.ts";
import type { ResourceType } from "../../azure/types/resource-type.ts";
import { routeTable } from "../../azure/types/route-table.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import { prefixProperties, subnet as subnetType } from "../../azure/types/subnet.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import type { GatewayLayout, Layout, SubnetLayout } from "./layout.ts";

const SHOOT_TAG = "gardener-shoot-name";

/** All that a plan depends on. */
export interface Site extends Layout {
  subscription: string;
  region: string;
  ddosPlan: string | undefined;
}

/** The network that Gardener's Azure provider would build, under the same names. */
export function planNetwork(site: Site): ResourcePlan {
  const group = groupId(site.subscription, site.shoot);
  const resources = [
    { type: resourceGroup, id: group, prerequisites: [], desired: envelopeOf(site) },
    planVnet(site),
    planInGroup(site, securityGroup, site.securityGroup),
    planInGroup(site, routeTable, site.routeTable),
    ...site.subnets.flatMap(({ gateway }) => (gateway ? planGateway(site, gateway) : [])),
    ...site.subnets.map((subnet) => planSubnet(site, subnet)),
  ];
  return { ownerTag: { name: SHOOT_TAG, value: site.shoot }, resources };
}

/** In the shoot's own group, unless another is named. */
export function idOf(
  site: Site,
  type: ResourceType,
  { name, resourceGroup: group = site.shoot }: { name: string; resourceGroup?: string },
): string {
  return idIn(groupId(site.subscription, group), type, name);
}

export function subnetId(site: Site, { name }: SubnetLayout): string {
  return `${idOf(site, virtualNetwork, site.vnet)}/subnets/${name}`;
}

/** Gardener tags only public IPs. Here all get the tags, which tell ours from a namesake. */
function envelopeOf({ region, shoot }: Site): PlannedResource["desired"] {
  return { location: region, tags: { "managed-by-gardener": "true", [SHOOT_TAG]: shoot } };
}

function planInGroup(
  site: Site,
  type: ResourceType,
  name: string,
  desired: PlannedResource["desired"] = { properties: {} },
): PlannedResource {
  return {
    type,
    id: idOf(site, type, { name }),
    prerequisites: [groupId(site.subscription, site.shoot)],
    desired: { ...envelopeOf(site), ...desired },
  };
}

function planVnet(site: Site): PlannedResource {
  const { vnet, ddosPlan } = site;
  if (vnet.exists) return external(virtualNetwork, idOf(site, virtualNetwork, vnet));
  const protection = ddosPlan && {
    enableDdosProtection: true,
    ddosProtectionPlan: { id: ddosPlan },
  };
  const properties = { addressSpace: { addressPrefixes: [vnet.cidr] }, ...protection };
  return planInGroup(site, virtualNetwork, vnet.name, { properties });
}

function planGateway(site: Site, gateway: GatewayLayout): PlannedResource[] {
  const placement = {
    sku: { name: gateway.sku },
    zones: gateway.zone === undefined ? undefined : [String(gateway.zone)],
  };
  const addresses = gateway.addresses.map((address) =>
    address.exists
      ? external(publicIp, idOf(site, publicIp, address))
      : planInGroup(site, publicIp, address.name, {
          ...placement,
          properties: { publicIPAddressVersion: "IPv4", publicIPAllocationMethod: "Static" },
        }),
  );
  const planned = planInGroup(site, natGateway, gateway.name, {
    ...placement,
    properties: {
      idleTimeoutInMinutes: gateway.idleMinutes,
      publicIpAddresses: addresses.map(({ id }) => ({ id })),
    },
  });
  const prerequisites = [...planned.prerequisites, ...addresses.map(({ id }) => id)];
  return [...addresses, { ...planned, prerequisites, exact: true }];
}

function planSubnet(site: Site, subnet: SubnetLayout): PlannedResource {
  const attached = {
    networkSecurityGroup: { id: idOf(site, securityGroup, { name: site.securityGroup }) },
    routeTable: { id: idOf(site, routeTable, { name: site.routeTable }) },
    // Left unsaid without a gateway of ours, so that one which someone else attached stays.
    ...(subnet.gateway && { natGateway: { id: idOf(site, natGateway, subnet.gateway) } }),
  };
  const serviceEndpoints = subnet.serviceEndpoints.map((service) => ({ service }));
  const attachedIds = Object.values(attached).map(({ id }) => id);
  return {
    type: subnetType,
    id: subnetId(site, subnet),
    prerequisites: [idOf(site, virtualNetwork, site.vnet), ...attachedIds],
    exact: true,
    desired: { properties: { ...prefixProperties([subnet.cidr]), ...attached, serviceEndpoints } },
  };
}
