import { sameId } from "../../azure/client/resource-id.ts";
import { sameName } from "../../azure/network/names.ts";
import { idIn } from "../../azure/reconcile/plan.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import type { ResourceType } from "../../azure/types/resource-type.ts";
import { routeTable } from "../../azure/types/route-table.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import { allSubnets, clusterGroupId, vnetGroupId } from "./plan/input.ts";
import type { DefaultedSpec } from "./schema.ts";

/** What a subnet can have attached: the spec's field, Azure's type, and Azure's property. */
export const ATTACHMENTS = {
  securityGroup: { type: securityGroup, property: "networkSecurityGroup" },
  routeTable: { type: routeTable, property: "routeTable" },
  natGateway: { type: natGateway, property: "natGateway" },
} as const;

export type AttachmentField = keyof typeof ATTACHMENTS;
export const ATTACHMENT_FIELDS = ["securityGroup", "routeTable", "natGateway"] as const;

export interface Identified {
  id?: string | undefined;
  name: string;
}

export interface ParsedId {
  subscription: string;
  resourceGroup: string;
  name: string;
}

const SEGMENT = String.raw`([^/?#%\\\s]+)`;
const RESOURCE_ID = new RegExp(
  `^/subscriptions/${SEGMENT}/resourceGroups/${SEGMENT}/providers/${SEGMENT}/${SEGMENT}/${SEGMENT}(?:/${SEGMENT}/${SEGMENT})?$`,
  "i",
);

/** Undefined unless it is the ARM id of a resource of this type. */
export function parseId(id: string | undefined, type: ResourceType): ParsedId | undefined {
  const [, subscription, resourceGroup, provider, collection, name, children, child] =
    RESOURCE_ID.exec(id ?? "") ?? [];
  const typeName = [provider, collection, ...(children ? [children] : [])].join("/");
  if (!subscription || !resourceGroup || !name || !sameName(typeName, type.name)) return undefined;
  return { subscription, resourceGroup, name: child ?? name };
}

/** The id of an attachment that Slipway creates under this name, in the group that CAPZ uses. */
export function defaultId(spec: DefaultedSpec, field: AttachmentField, name: string): string {
  const group = field === "natGateway" ? clusterGroupId({ spec }) : vnetGroupId({ spec });
  return idIn(group, ATTACHMENTS[field].type, name);
}

/** An attachment's id, if it names another resource than the one that Slipway would make. */
export function externalId(
  spec: DefaultedSpec,
  field: AttachmentField,
  { id, name }: Identified,
): string | undefined {
  const { subscription } = parseId(id, ATTACHMENTS[field].type) ?? {};
  if (!id || !sameName(spec.subscriptionID, subscription)) return undefined;
  return sameId(id, defaultId(spec, field, name)) ? undefined : id;
}

/** As {@link externalId}, but a subnet that gives only a name shares the id given with that name. */
export function externalIdFinder(
  spec: DefaultedSpec,
  field: AttachmentField,
): (attachment: Identified) => string | undefined {
  const byName = new Map<string, string>();
  for (const { [field]: attachment } of allSubnets(spec)) {
    const id = attachment && externalId(spec, field, attachment);
    if (id) byName.set(attachment.name.toLowerCase(), id);
  }
  return (attachment) =>
    attachment.id ? externalId(spec, field, attachment) : byName.get(attachment.name.toLowerCase());
}
