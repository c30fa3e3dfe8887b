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

/** All that a plan depends on. It is stored in the checkpoint, so its fields keep their names. */
export interface PlanInput extends Layout {
  subscription: string;
  region: string;
  ddosPlan: string | undefined;
}

/** The network that Gardener's Azure provider would build, under the same names. */
export function planNetwork(input: PlanInput): ResourcePlan {
  const group = groupId(input.subscription, input.shoot);
  const resources = [
    { type: resourceGroup, id: group, prerequisites: [], desired: locationAndTags(input) },
    planVnet(input),
    planInGroup(input, securityGroup, input.securityGroup),
    planInGroup(input, routeTable, input.routeTable),
    ...input.subnets.flatMap(({ gateway }) => (gateway ? planGateway(input, gateway) : [])),
    ...input.subnets.map((subnet) => planSubnet(input, subnet)),
  ];
  return { ownerTag: { name: SHOOT_TAG, value: input.shoot }, resources };
}

/** In the shoot's own group, unless another is named. */
export function idOf(
  input: PlanInput,
  type: ResourceType,
  { name, resourceGroup: group = input.shoot }: { name: string; resourceGroup?: string },
): string {
  return idIn(groupId(input.subscription, group), type, name);
}

export function subnetId(input: PlanInput, { name }: SubnetLayout): string {
  return `${idOf(input, virtualNetwork, input.vnet)}/subnets/${name}`;
}

/** Gardener tags only public IPs. Slipway tags everything, to tell its resources from others'. */
function locationAndTags({ region, shoot }: PlanInput): PlannedResource["desired"] {
  return { location: region, tags: { "managed-by-gardener": "true", [SHOOT_TAG]: shoot } };
}

function planInGroup(
  input: PlanInput,
  type: ResourceType,
  name: string,
  desired: PlannedResource["desired"] = { properties: {} },
): PlannedResource {
  return {
    type,
    id: idOf(input, type, { name }),
    prerequisites: [groupId(input.subscription, input.shoot)],
    desired: { ...locationAndTags(input), ...desired },
  };
}

function planVnet(input: PlanInput): PlannedResource {
  const { vnet, ddosPlan } = input;
  if (vnet.exists) return external(virtualNetwork, idOf(input, virtualNetwork, vnet));
  const protection = ddosPlan && {
    enableDdosProtection: true,
    ddosProtectionPlan: { id: ddosPlan },
  };
  const properties = { addressSpace: { addressPrefixes: [vnet.cidr] }, ...protection };
  return planInGroup(input, virtualNetwork, vnet.name, { properties });
}

function planGateway(input: PlanInput, gateway: GatewayLayout): PlannedResource[] {
  const placement = {
    sku: { name: gateway.sku },
    zones: gateway.zone === undefined ? undefined : [String(gateway.zone)],
  };
  const addresses = gateway.addresses.map((address) =>
    address.exists
      ? external(publicIp, idOf(input, publicIp, address))
      : planInGroup(input, publicIp, address.name, {
          ...placement,
          properties: { publicIPAddressVersion: "IPv4", publicIPAllocationMethod: "Static" },
        }),
  );
  const planned = planInGroup(input, natGateway, gateway.name, {
    ...placement,
    properties: {
      idleTimeoutInMinutes: gateway.idleMinutes,
      publicIpAddresses: addresses.map(({ id }) => ({ id })),
    },
  });
  const prerequisites = [...planned.prerequisites, ...addresses.map(({ id }) => id)];
  return [...addresses, { ...planned, prerequisites, exact: true }];
}

function planSubnet(input: PlanInput, subnet: SubnetLayout): PlannedResource {
  const attached = {
    networkSecurityGroup: { id: idOf(input, securityGroup, { name: input.securityGroup }) },
    routeTable: { id: idOf(input, routeTable, { name: input.routeTable }) },
    // Omitted if the spec has no gateway, so that one which someone else attached stays.
    ...(subnet.gateway && { natGateway: { id: idOf(input, natGateway, subnet.gateway) } }),
  };
  const serviceEndpoints = subnet.serviceEndpoints.map((service) => ({ service }));
  const attachedIds = Object.values(attached).map(({ id }) => id);
  return {
    type: subnetType,
    id: subnetId(input, subnet),
    prerequisites: [idOf(input, virtualNetwork, input.vnet), ...attachedIds],
    exact: true,
    desired: { properties: { ...prefixProperties([subnet.cidr]), ...attached, serviceEndpoints } },
  };
}
