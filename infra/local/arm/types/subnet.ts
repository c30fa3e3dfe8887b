import { z } from "zod";
import { badRequest } from "../errors.ts";
import { lastSegment, same, withUpperCaseNames } from "../state/resource-id.ts";
import { contains, parseRange, requirePrefix } from "./addresses.ts";
import { backReferences, type ResourceType } from "./resource-type.ts";
import { link, parseProperties, word } from "./schema.ts";

const schema = z.object({
  addressPrefix: z.string().optional(),
  addressPrefixes: z.array(z.string()).optional(),
  networkSecurityGroup: link("networkSecurityGroups").optional(),
  routeTable: link("routeTables").optional(),
  natGateway: link("natGateways").optional(),
  serviceEndpoints: z
    .array(z.object({ service: z.string(), locations: z.array(z.string()).optional() }))
    .optional(),
  serviceEndpointPolicies: z.array(link("serviceEndpointPolicies")).optional(),
  delegations: z
    .array(z.object({ name: z.string(), properties: z.object({ serviceName: z.string() }) }))
    .default([]),
  privateEndpointNetworkPolicies: word(
    "Enabled",
    "Disabled",
    "NetworkSecurityGroupEnabled",
    "RouteTableEnabled",
  ).default("Disabled"),
  privateLinkServiceNetworkPolicies: word("Enabled", "Disabled").default("Enabled"),
  defaultOutboundAccess: z.boolean().optional(),
});

/** In a VNet made with this api-version or a later one, subnets are private by default. */
const PRIVATE_SUBNETS_SINCE = "2025-07-01";

export type SubnetProperties = z.infer<typeof schema>;

export function prefixesOf({ addressPrefix, addressPrefixes }: SubnetProperties): string[] {
  if (addressPrefixes?.length) return addressPrefixes;
  return addressPrefix ? [addressPrefix] : [];
}

export function isBastionSubnet(id: string): boolean {
  return same(lastSegment(id), "AzureBastionSubnet");
}

function checkPrefixes(id: string, prefixes: string[]): void {
  if (prefixes.length === 0) {
    throw badRequest("NoAddressPrefixOrPoolProvided", `Subnet ${id} has no address prefix.`);
  }
  for (const prefix of prefixes) {
    const { version, length } = requirePrefix(prefix, id);
    if (version === "IPv4" ? length <= 29 : length === 64) continue;
    const rule = "an IPv4 subnet is /29 or larger, and an IPv6 subnet is /64";
    throw badRequest("NetcfgInvalidSubnet", `${prefix} cannot be used for ${id}: ${rule}.`);
  }
}

export const subnet: ResourceType<SubnetProperties> = {
  name: "Microsoft.Network/virtualNetworks/subnets",
  noun: "Subnet",
  timing: (action) =>
    action === "write"
      ? { seconds: 2, retryAfter: 3, polls: [10, 20] }
      : { seconds: 11, retryAfter: 10 },
  keptWhenOmitted: (apiVersion) => apiVersion >= "2023-09-01",

  accept(draft) {
    const properties = parseProperties(schema, draft);
    checkPrefixes(draft.id, prefixesOf(properties));
    if (properties.routeTable && isBastionSubnet(draft.id)) {
      const message = `${draft.id} cannot have a route table.`;
      throw badRequest("RouteTableCannotBeAttachedForAzureBastionSubnet", message);
    }
    const isPrivate = (draft.createdWith ?? "") >= PRIVATE_SUBNETS_SINCE;
    properties.defaultOutboundAccess ??=
      draft.previous?.defaultOutboundAccess ?? (isPrivate ? false : undefined);
    // A reply has addressPrefix or addressPrefixes, and the list wins if both were sent.
    if (properties.addressPrefixes?.length) delete properties.addressPrefix;
    else delete properties.addressPrefixes;
    for (const endpoint of properties.serviceEndpoints ?? []) {
      if (!endpoint.locations?.length) endpoint.locations = [draft.envelope.location];
    }
    return properties;
  },

  links: ({ networkSecurityGroup, routeTable, natGateway }) => [
    networkSecurityGroup,
    routeTable,
    natGateway,
  ],

  resolve({ id, properties }, { state }) {
    const ranges = prefixesOf(properties).map((prefix) => requirePrefix(prefix, id));
    for (const user of state.usersOf(id)) {
      const address = parseRange(String(user.properties.privateIPAddress));
      if (!address || ranges.some((range) => contains(range, address))) continue;
      const message = `The new range of ${id} leaves out the address of ${user.id}.`;
      throw badRequest("InUseSubnetCannotBeUpdated", message);
    }
  },

  readOnlyProperties: ({ id, type, state, properties }, context) => ({
    ipConfigurations: backReferences(context, id, "ipConfigurations")?.map((user) => ({
      id: withUpperCaseNames(user.id),
    })),
    privateEndpoints: backReferences(context, id, "/privateEndpoints"),
    serviceEndpoints: properties.serviceEndpoints?.map((endpoint) => ({
      provisioningState: state,
      ...endpoint,
    })),
    delegations: properties.delegations.map((delegation) => ({
      name: delegation.name,
      id: `${id}/delegations/${delegation.name}`,
      etag: context.root.etag,
      type: `${type}/delegations`,
      properties: {
        provisioningState: "Succeeded",
        ...delegation.properties,
        actions: [`${type}/join/action`],
      },
    })),
  }),

  whenInUse: ({ name }, user) =>
    badRequest("InUseSubnetCannotBeDeleted", `Subnet ${name} is still used by ${user.id}.`),
};
