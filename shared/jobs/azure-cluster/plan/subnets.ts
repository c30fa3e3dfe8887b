import { nameOf } from "../../../azure/client/resource-id.ts";
import { entryOf } from "../../../azure/reconcile/ledger/ledger.ts";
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
  type PlanInput,
} from "./input.ts";
import { unmetGatewayFields, unmetSubnetFields } from "./unmet-fields.ts";

type Attached = { subnet: DefaultedSubnet } & Record<AttachmentField, Attachment | undefined>;
type Planner = (
  input: PlanInput,
  attachment: Attachment,
  subnets: DefaultedSubnet[],
) => PlannedResource[];

/** Each subnet, and all that is attached to it. */
export function planSubnets(input: PlanInput): PlannedResource[] {
  const groupOf = attachmentChooser(input, "securityGroup");
  const tableOf = attachmentChooser(input, "routeTable");
  const gatewayOf = attachmentChooser(input, "natGateway");
  const subnets = allSubnets(input.spec).map((subnet) => ({
    subnet,
    securityGroup: groupOf(subnet),
    routeTable: tableOf(subnet),
    natGateway: gatewayOf(subnet),
  }));
  return [
    ...planAttachments(input, subnets, "securityGroup", planSecurityGroup),
    ...planAttachments(input, subnets, "routeTable", planRouteTable),
    ...planAttachments(input, subnets, "natGateway", planNatGateway),
    ...subnets.map((attached) => planSubnet(input, attached)),
  ];
}

/** Thousands of subnets may share an attachment, which is planned once. */
function planAttachments(
  input: PlanInput,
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
      ...(field === "natGateway" ? [] : [vnetId(input)]),
      ...subnets.map(({ name }) => subnetId(input, name)),
    ];
    const isLeftOver = field === "natGateway" && hasSpareGateway(input, subnets);
    const terms = isLeftOver ? { held: true } : { neededBy };
    return plan(input, attachment, subnets).map((resource) => ({ ...resource, ...terms }));
  });
}

/** Such a gateway of CAPZ's is never made or changed, but claimed, so that it goes with the cluster. */
function hasSpareGateway(input: PlanInput, subnets: DefaultedSubnet[]): boolean {
  const isForeign = ({ name }: DefaultedSubnet): boolean =>
    entryOf(input.gate.ledger, subnetId(input, name))?.standing === "foreign";
  return input.isImported === true && subnets.every(isForeign);
}

function planSubnet(input: PlanInput, { subnet, ...attachments }: Attached): PlannedResource {
  const id = subnetId(input, subnet.name);
  const { securityGroup: group, routeTable: table, natGateway: gateway } = attachments;
  return {
    type: subnetType,
    id,
    prerequisites: [vnetId(input), ...[group, table, gateway].flatMap((each) => each?.id ?? [])],
    corrected: input.gate.allowedIn(id),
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

function planRouteTable(input: PlanInput, { id, isExternal }: Attachment): PlannedResource[] {
  if (isExternal) return [external(routeTable, id)];
  const tags = tagsOf(input, { name: nameOf(id) });
  const desired = { location: input.spec.location, tags, properties: {} };
  return [{ type: routeTable, id, prerequisites: [vnetGroupId(input)], desired }];
}

function planNatGateway(
  input: PlanInput,
  { id, isExternal }: Attachment,
  subnets: DefaultedSubnet[],
): PlannedResource[] {
  const declared = subnets.find((subnet) => subnet.natGateway?.name === nameOf(id))?.natGateway;
  if (isExternal || !declared) return [external(natGateway, id)];
  const { name, ip, zones } = declared;
  const address = planRegionalIp(input, ip, zones);
  const gateway: PlannedResource = {
    type: natGateway,
    id,
    prerequisites: [clusterGroupId(input), address.id],
    unmetFields: (actual) => unmetGatewayFields(declared, actual),
    desired: {
      location: input.spec.location,
      tags: tagsOf(input, { name }),
      sku: { name: "Standard" },
      zones: zones?.length ? zones : undefined,
      properties: { publicIpAddresses: [{ id: address.id }] },
    },
  };
  return [gateway, address];
}
