import { z } from "zod";
import { badRequest, notFound } from "../errors.ts";
import { withUpperCaseNames } from "../state/resource-id.ts";
import { takePublicIp } from "./public-ip.ts";
import { backReferences, type ResourceType } from "./resource-type.ts";
import { link, parseProperties, requireRange } from "./schema.ts";

const schema = z.object({
  idleTimeoutInMinutes: z.int().default(4),
  publicIpAddresses: z.array(link("publicIPAddresses")).optional(),
  publicIpPrefixes: z.array(link("publicIPPrefixes")).optional(),
});

export const natGateway: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/natGateways",
  noun: "NatGateway",
  skus: ["Standard", "StandardV2"],
  zonal: true,
  timing: (action) => ({ seconds: action === "write" ? 14 : 10, retryAfter: 10 }),

  accept(draft) {
    const { id, envelope } = draft;
    const properties = parseProperties(schema, draft);
    const idle = properties.idleTimeoutInMinutes;
    requireRange("NatGatewayIdleTimeoutIsOutOfRange", `The idle timeout of ${id}`, idle, [4, 120]);
    if (envelope.sku?.name === "Standard" && (envelope.zones?.length ?? 0) > 1) {
      const message = `${id} can be in one zone at most.`;
      throw badRequest("ResourceCannotHaveMultipleZonesSpecified", message);
    }
    return properties;
  },

  links: ({ publicIpAddresses = [] }) => publicIpAddresses,
  whenLinkIsMissing: (id) => notFound(withUpperCaseNames(id)),

  resolve(gateway, context) {
    const { sku, zones = [] } = context.root.envelope;
    for (const wanted of gateway.properties.publicIpAddresses ?? []) {
      const { id, envelope, properties } = takePublicIp(gateway, wanted, context);
      if (sku?.name === "Standard" && properties.publicIPAddressVersion === "IPv6") {
        const message = `${gateway.id} cannot use ${id}, which is an IPv6 address.`;
        throw badRequest("NatGatewayCannotReferenceIPv6PublicIP", message);
      }
      if (envelope.zones && zones.some((zone) => !envelope.zones?.includes(zone))) {
        const message = `${id} is not in the zone of ${gateway.id}.`;
        throw badRequest("NatGatewayAndPublicIPZonesDoNotMatch", message);
      }
    }
  },

  readOnlyProperties: ({ id }, context) => ({
    type: "Public",
    subnets: backReferences(context, id, "/subnets"),
  }),

  whenInUse: ({ id }, user) =>
    badRequest("InUseNatGatewayCannotBeDeleted", `${id} is still used by ${user.id}.`),
};
