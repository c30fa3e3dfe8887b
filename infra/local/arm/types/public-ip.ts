import { z } from "zod";
import { cloudOfRegion } from "../clouds.ts";
import { badRequest } from "../errors.ts";
import { membersOf, type Resource, type Root } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import { formatAddress } from "./addresses.ts";
import {
  backReferences,
  type Link,
  type ResourceType,
  type ResourceContext,
} from "./resource-type.ts";
import { link, parseProperties, requireRange, word } from "./schema.ts";

const schema = z.object({
  publicIPAddressVersion: word("IPv4", "IPv6").default("IPv4"),
  publicIPAllocationMethod: word("Static", "Dynamic").default("Dynamic"),
  idleTimeoutInMinutes: z.int().default(4),
  dnsSettings: z
    .object({
      domainNameLabel: z.string().optional(),
      fqdn: z.string().optional(),
      reverseFqdn: z.string().optional(),
    })
    .optional(),
  ipTags: z.array(z.object({ ipTagType: z.string(), tag: z.string() })).default([]),
  ddosSettings: z.looseObject({}).default({ protectionMode: "VirtualNetworkInherited" }),
  publicIPPrefix: link("publicIPPrefixes").optional(),
  deleteOption: word("Delete", "Detach").optional(),
});

type Properties = z.infer<typeof schema> & { ipAddress?: string };

const DNS_LABEL = /^[a-z][a-z0-9-]{1,61}[a-z0-9]$/;

// 198.18.0.0/15 and 2001:db8::/32 are reserved, so a simulated address is never someone's host.
const FIRST_ADDRESS = { IPv4: 0xc6120000n, IPv6: 0x20010db8n << 96n };
const POOL_SIZE = 2 ** 17;

function withFqdn(dns: Properties["dnsSettings"], location: string): Properties["dnsSettings"] {
  const label = dns?.domainNameLabel;
  if (label === undefined) return undefined;
  if (!DNS_LABEL.test(label)) {
    const message = `The domain name label ${label} does not match ${DNS_LABEL.source}.`;
    throw badRequest("InvalidDomainNameLabel", message);
  }
  return { ...dns, fqdn: `${label}.${location}.${cloudOfRegion(location).dnsSuffix}` };
}

export const publicIp: ResourceType<Properties> = {
  name: "Microsoft.Network/publicIPAddresses",
  noun: "PublicIpAddress",
  skus: ["Basic", "Standard", "StandardV2"],
  zonal: true,
  inEdgeZones: true,
  timing: (action) =>
    action === "write" ? { seconds: 4, retryAfter: 1 } : { seconds: 11, retryAfter: 10 },

  accept(draft) {
    const { id, previous, envelope } = draft;
    const properties = parseProperties(schema, draft);
    const idle = properties.idleTimeoutInMinutes;
    requireRange("PublicIPIdleTimeoutIsOutOfRange", `The idle timeout of ${id}`, idle, [4, 30]);
    if (envelope.sku?.name !== "Basic" && properties.publicIPAllocationMethod !== "Static") {
      const message = `${id} has a Standard sku, so its allocation method must be Static.`;
      throw badRequest("StandardSkuPublicIPAddressMustBeStatic", message);
    }
    if (previous && previous.publicIPAddressVersion !== properties.publicIPAddressVersion) {
      const message = `The IP version of ${id} cannot be changed.`;
      throw badRequest("PublicIpAddressVersionCannotBeChanged", message);
    }
    if (previous && !same(previous.publicIPPrefix?.id, properties.publicIPPrefix?.id)) {
      throw badRequest("PublicIpPrefixCannotBeChanged", `The prefix of ${id} cannot be changed.`);
    }
    const dnsSettings = withFqdn(properties.dnsSettings, envelope.location);
    return { ...properties, dnsSettings, ipAddress: previous?.ipAddress };
  },

  uniqueNames: ({ dnsSettings }) => (dnsSettings?.fqdn ? [dnsSettings.fqdn] : []),

  resolve({ id, properties }, { state }) {
    const fqdn = properties.dnsSettings?.fqdn;
    if (!fqdn || state.usersOf(fqdn).every((holder) => same(holder.id, id))) return;
    throw badRequest("DnsRecordInUse", `Another public IP already has the name ${fqdn}.`);
  },

  onProvisioned(properties, serial) {
    const version = properties.publicIPAddressVersion;
    const address = formatAddress(FIRST_ADDRESS[version] + BigInt(serial % POOL_SIZE), version);
    return { ...properties, ipAddress: properties.ipAddress ?? address };
  },

  readOnlyProperties: ({ id, properties }, context) => ({
    ddosSettings: context.apiVersion >= "2022-05-01" ? properties.ddosSettings : undefined,
    ipConfiguration: backReferences(context, id, "ipConfigurations")?.[0],
    natGateway: backReferences(context, id, "/natGateways")?.[0],
  }),

  whenInUse: ({ id }, user) =>
    badRequest("PublicIPAddressCannotBeDeleted", `${id} is still allocated to ${user.id}.`),
};

/** Checks that this public IP serves nothing but `user`. */
export function claimPublicIp(
  user: Resource,
  { id }: Link,
  { root, state }: ResourceContext,
): Root {
  const elsewhere = state.usersOf(id).filter((holder) => !same(rootIdOf(holder.id), root.id));
  const siblings = membersOf(root).filter(
    (member) =>
      member.id !== user.id &&
      same((member.properties.publicIPAddress as Link | undefined)?.id, id),
  );
  const other = elsewhere[0] ?? siblings[0];
  if (other) {
    throw badRequest("PublicIPAddressInUse", `${user.id} cannot have ${id}: ${other.id} uses it.`);
  }
  return state.root(id)!;
}

/** Checks that `user` may have this public IP, which serves one resource, with the same sku. */
export function takePublicIp(user: Resource, wanted: Link, context: ResourceContext): Root {
  const { root } = context;
  const address = claimPublicIp(user, wanted, context);
  const sku = root.envelope.sku?.name;
  if (sku && sku !== address.envelope.sku?.name) {
    const message = `${root.id} has the sku ${sku}, and so must ${address.id}.`;
    throw badRequest("PublicIPAndResourceSkuDoNotMatch", message);
  }
  return address;
}
