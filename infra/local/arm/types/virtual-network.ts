import { z } from "zod";
import { badRequest } from "../errors.ts";
import { contains, findOverlap, requirePrefix } from "./addresses.ts";
import { disconnectPeers, peering } from "./peering.ts";
import { checkPeeredSpaces } from "./peering-spaces.ts";
import { clearDnsLinks } from "./private-dns-link.ts";
import { childrenOf, type ResourceType } from "./resource-type.ts";
import { link, parseProperties, word } from "./schema.ts";
import { prefixesOf, subnet } from "./subnet.ts";

const schema = z.object({
  addressSpace: z.object({ addressPrefixes: z.array(z.string()).min(1) }),
  dhcpOptions: z.object({ dnsServers: z.array(z.string()).default([]) }).optional(),
  privateEndpointVNetPolicies: word("Disabled", "Basic").default("Disabled"),
  enableDdosProtection: z.boolean().default(false),
  enableVmProtection: z.boolean().optional(),
  ddosProtectionPlan: link("ddosProtectionPlans").optional(),
  flowTimeoutInMinutes: z.int().optional(),
  bgpCommunities: z.looseObject({}).optional(),
  encryption: z.looseObject({}).optional(),
});

export const virtualNetwork: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/virtualNetworks",
  noun: "VirtualNetwork",
  inEdgeZones: true,
  children: [subnet, peering],
  timing: (action) =>
    action === "write"
      ? { seconds: 4, retryAfter: 3, polls: [10, 20] }
      : { seconds: 11, retryAfter: 10 },

  accept(draft) {
    if (draft.name.length < 2 || draft.name.length > 64) {
      throw badRequest("InvalidResourceName", `The name ${draft.name} needs 2 to 64 characters.`);
    }
    const properties = parseProperties(schema, draft);
    const clash = findOverlap(
      properties.addressSpace.addressPrefixes.map((prefix) => ({
        prefix,
        range: requirePrefix(prefix, draft.id),
      })),
    );
    if (clash) {
      const message = `${clash[0].prefix} and ${clash[1].prefix} overlap in ${draft.id}.`;
      throw badRequest("VnetAddressSpaceOverlaps", message);
    }
    return properties;
  },

  resolve({ id, name, properties }, { root, state }) {
    const space = properties.addressSpace.addressPrefixes.map((prefix) =>
      requirePrefix(prefix, id),
    );
    const used = childrenOf(root, subnet).flatMap((child) =>
      prefixesOf(child.properties).map((prefix) => ({
        label: `${child.name} (${prefix})`,
        range: requirePrefix(prefix, child.id),
      })),
    );
    const outside = used.find(({ range }) => !space.some((outer) => contains(outer, range)));
    if (outside) {
      const message = `Subnet ${outside.label} lies outside the address space of ${name}.`;
      throw badRequest("NetcfgInvalidSubnet", message);
    }
    const clash = findOverlap(used);
    if (clash) {
      const message = `Subnets ${clash[0].label} and ${clash[1].label} overlap in ${name}.`;
      throw badRequest("NetcfgSubnetRangesOverlap", message);
    }
    checkPeeredSpaces(root, state);
  },

  sideEffects: (before, after, state) => [
    ...(before ? disconnectPeers(before, after, state) : []),
    ...(before && !after ? clearDnsLinks(before.id, state) : []),
  ],

  readOnlyProperties: ({ properties }, { apiVersion }) => ({
    privateEndpointVNetPolicies:
      apiVersion >= "2024-01-01" ? properties.privateEndpointVNetPolicies : undefined,
  }),
};
