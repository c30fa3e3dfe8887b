import { idIn, type PlannedResource } from "../../network/plan.ts";
import { natGateway } from "../../network/types/nat-gateway.ts";
import { routeTable } from "../../network/types/route-table.ts";
import { prefixProperties, subnet as subnetType } from "../../network/types/subnet.ts";
import { groupBy } from "../../objects/group-by.ts";
import type { DefaultedNatGateway, DefaultedSubnet } from "../schema.ts";
import { planRegionalIp } from "./public-ips.ts";
import { planSecurityGroup } from "./security-groups.ts";
import {
  allSubnets,
  clusterGroupId,
  subnetId,
  tagsOf,
  vnetGroupId,
  vnetId,
  type Site,
} from "./site.ts";

/** Each subnet, and all that is attached to it. */
export function planSubnets(site: Site): PlannedResource[] {
  const groupOf = plannedOnce(site, "securityGroup", ({ name }, subnets) =>
    planSecurityGroup(site, name, subnets),
  );
  const tableOf = plannedOnce(site, "routeTable", ({ name }) => planRouteTable(site, name));
  const gatewayOf = plannedOnce(site, "natGateway", (gateway, subnets) =>
    planNatGateway(site, gateway, subnets),
  );
  return allSubnets(site.spec).flatMap((subnet) => {
    const [address, gateway] = gatewayOf(subnet) ?? [];
    return planSubnet(site, subnet, {
      group: groupOf(subnet),
      table: tableOf(subnet),
      gateway,
      address,
    });
  });
}

/** Thousands of subnets may share an attachment, which is planned from the first that names it. */
function plannedOnce<Field extends "securityGroup" | "routeTable" | "natGateway", Planned>(
  site: Site,
  field: Field,
  plan: (attachment: NonNullable<DefaultedSubnet[Field]>, subnets: DefaultedSubnet[]) => Planned,
): (subnet: DefaultedSubnet) => Planned | undefined {
  const planned = new Map<DefaultedSubnet, Planned>();
  const sharing = groupBy(allSubnets(site.spec), (subnet) => subnet[field]?.name.toLowerCase());
  for (const subnets of sharing.values()) {
    const attachment = subnets[0]?.[field];
    if (!attachment) continue;
    const resource = plan(attachment, subnets);
    for (const subnet of subnets) planned.set(subnet, resource);
  }
  return (subnet) => planned.get(subnet);
}

function planSubnet(
  site: Site,
  subnet: DefaultedSubnet,
  {
    group,
    table,
    gateway,
    address,
  }: Record<"group" | "table" | "gateway" | "address", PlannedResource | undefined>,
): PlannedResource[] {
  const attached = [group, table, gateway].filter((resource) => resource !== undefined);
  const planned: PlannedResource = {
    type: subnetType,
    id: subnetId(site, subnet.name),
    prerequisites: [vnetId(site), ...attached.map(({ id }) => id)],
    desired: {
      properties: {
        ...prefixProperties(subnet.cidrBlocks),
        networkSecurityGroup: group && { id: group.id },
        routeTable: table && { id: table.id },
        natGateway: gateway && { id: gateway.id },
        serviceEndpoints: (subnet.serviceEndpoints ?? []).map(({ service, locations }) => ({
          service,
          // Azure fills in the regions when none are given.
          locations: locations.length > 0 ? locations : undefined,
        })),
      },
    },
  };
  return [...attached, ...(address ? [address] : []), planned];
}

function planRouteTable(site: Site, name: string): PlannedResource {
  return {
    type: routeTable,
    id: idIn(vnetGroupId(site), routeTable, name),
    prerequisites: [vnetGroupId(site)],
    neededBy: [vnetId(site)],
    desired: { location: site.spec.location, tags: tagsOf(site, { name }), properties: {} },
  };
}

function planNatGateway(
  site: Site,
  { name, ip, zones }: DefaultedNatGateway,
  subnets: DefaultedSubnet[],
): [address: PlannedResource, gateway: PlannedResource] {
  // CAPZ makes one even when its subnets are someone else's, and it is then attached to nothing.
  const neededBy = subnets.map((subnet) => subnetId(site, subnet.name));
  const address = { ...planRegionalIp(site, ip, zones), neededBy };
  const gateway = {
    type: natGateway,
    id: idIn(clusterGroupId(site), natGateway, name),
    prerequisites: [clusterGroupId(site), address.id],
    neededBy,
    desired: {
      location: site.spec.location,
      tags: tagsOf(site, { name }),
      sku: { name: "Standard" },
      zones: zones?.length ? zones : undefined,
      properties: { publicIpAddresses: [{ id: address.id }] },
    },
  };
  return [address, gateway];
}
