import { nameOf } from "../../../azure/client/resource-id.ts";
import { external, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { natGateway } from "../../../azure/types/nat-gateway.ts";
import { routeTable } from "../../../azure/types/route-table.ts";
import { prefixProperties, subnet as subnetType } from "../../../azure/types/subnet.ts";
import { groupBy } from "../../../model/group-by.ts";
import type { AttachmentField } from "../resource-ids.ts";
import type { DefaultedSubnet } from "../schema.ts";
import { type Attachment, attachmentChooser } from "./attachments.ts";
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
import { unmetGatewayFields, unmetSubnetFields } from "./unmet-fields.ts";

type Attached = { subnet: DefaultedSubnet } & Record<AttachmentField, Attachment | undefined>;
type Planner = (
  site: Site,
  attachment: Attachment,
  subnets: DefaultedSubnet[],
) => PlannedResource[];

/** Each subnet, and all that is attached to it. */
export function planSubnets(site: Site): PlannedResource[] {
  const groupOf = attachmentChooser(site, "securityGroup");
  const tableOf = attachmentChooser(site, "routeTable");
  const gatewayOf = attachmentChooser(site, "natGateway");
  const subnets = allSubnets(site.spec).map((subnet) => ({
    subnet,
    securityGroup: groupOf(subnet),
    routeTable: tableOf(subnet),
    natGateway: gatewayOf(subnet),
  }));
  return [
    ...planAttachments(site, subnets, "securityGroup", planSecurityGroup),
    ...planAttachments(site, subnets, "routeTable", planRouteTable),
    ...planAttachments(site, subnets, "natGateway", planNatGateway),
    ...subnets.map((attached) => planSubnet(site, attached)),
  ];
}

/** Thousands of subnets may share an attachment, which is planned once. */
function planAttachments(
  site: Site,
  all: Attached[],
  field: AttachmentField,
  plan: Planner,
): PlannedResource[] {
  const sharing = groupBy(all, (attached) => attached[field]?.id.toLowerCase());
  return [...sharing.values()].flatMap((group) => {
    // One subnet may name by id what another has Slipway make.
    const attachment = (group.find((each) => !each[field]?.isExternal) ?? group[0])?.[field];
    if (!attachment) return [];
    const subnets = group.map(({ subnet }) => subnet);
    // CAPZ makes a NAT gateway even for someone else's subnets, and attaches it to nothing.
    const neededBy = [
      ...(field === "natGateway" ? [] : [vnetId(site)]),
      ...subnets.map(({ name }) => subnetId(site, name)),
    ];
    return plan(site, attachment, subnets).map((resource) => ({ ...resource, neededBy }));
  });
}

function planSubnet(site: Site, { subnet, ...attachments }: Attached): PlannedResource {
  const id = subnetId(site, subnet.name);
  const { securityGroup: group, routeTable: table, natGateway: gateway } = attachments;
  return {
    type: subnetType,
    id,
    prerequisites: [vnetId(site), ...[group, table, gateway].flatMap((each) => each?.id ?? [])],
    corrected: site.gate.allowedIn(id),
    unmetFields: (actual) => unmetSubnetFields(subnet, attachments, actual),
    // CAPZ's api-version gives every subnet this. Ours would make the subnet private.
    createOnly: { defaultOutboundAccess: true },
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
}

function planRouteTable(site: Site, { id, isExternal }: Attachment): PlannedResource[] {
  if (isExternal) return [external(routeTable, id)];
  const tags = tagsOf(site, { name: nameOf(id) });
  const desired = { location: site.spec.location, tags, properties: {} };
  return [{ type: routeTable, id, prerequisites: [vnetGroupId(site)], desired }];
}

function planNatGateway(
  site: Site,
  { id, isExternal }: Attachment,
  subnets: DefaultedSubnet[],
): PlannedResource[] {
  const declared = subnets.find((subnet) => subnet.natGateway?.name === nameOf(id))?.natGateway;
  if (isExternal || !declared) return [external(natGateway, id)];
  const { name, ip, zones } = declared;
  const address = planRegionalIp(site, ip, zones);
  const gateway: PlannedResource = {
    type: natGateway,
    id,
    prerequisites: [clusterGroupId(site), address.id],
    unmetFields: (actual) => unmetGatewayFields(declared, actual),
    desired: {
      location: site.spec.location,
      tags: tagsOf(site, { name }),
      sku: { name: "Standard" },
      zones: zones?.length ? zones : undefined,
      properties: { publicIpAddresses: [{ id: address.id }] },
    },
  };
  return [gateway, address];
}
