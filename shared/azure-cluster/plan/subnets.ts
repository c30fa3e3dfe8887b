import { sameName } from "../../network/names.ts";
import { idIn, type PlannedResource } from "../../network/plan.ts";
import { natGateway } from "../../network/types/nat-gateway.ts";
import { routeTable } from "../../network/types/route-table.ts";
import { prefixProperties, subnet as subnetType } from "../../network/types/subnet.ts";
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

/** A subnet and all that is attached to it. */
export function planSubnet(site: Site, subnet: DefaultedSubnet): PlannedResource[] {
  const group = subnet.securityGroup && planSecurityGroup(site, subnet.securityGroup.name);
  const table = subnet.routeTable && planRouteTable(site, subnet.routeTable.name);
  const [address, gateway] = subnet.natGateway ? planNatGateway(site, subnet.natGateway) : [];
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
): [address: PlannedResource, gateway: PlannedResource] {
  // CAPZ makes one even when its subnets are someone else's, and it is then attached to nothing.
  const neededBy = allSubnets(site.spec)
    .filter((subnet) => sameName(name, subnet.natGateway?.name))
    .map((subnet) => subnetId(site, subnet.name));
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
