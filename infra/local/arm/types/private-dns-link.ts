import { z } from "zod";
import { badRequest, providerError } from "../errors.ts";
import { withoutChild } from "../state/model.ts";
import { lastSegment, rootIdOf, same } from "../state/resource-id.ts";
import type { SideEffect, ResourceType, ResourceContext } from "./resource-type.ts";
import { link, parseProperties, requireName, word } from "./schema.ts";

const schema = z.object({
  virtualNetwork: link("virtualNetworks"),
  registrationEnabled: z.boolean(),
  resolutionPolicy: word("Default", "NxDomainRedirect").optional(),
});

/** A link does not keep its network from being deleted: Azure clears the link instead. */
export function clearDnsLinks(networkId: string, state: ResourceContext["state"]): SideEffect[] {
  const links = state.usersOf(networkId).filter(({ type }) => type === dnsLink.name);
  return links.map(({ id }) => ({ save: withoutChild(state.root(id)!, id) }));
}

export const dnsLink: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/privateDnsZones/virtualNetworkLinks",
  noun: "VirtualNetworkLink",
  tracked: true,
  timing: () => ({ seconds: 10, retryAfter: 5 }),

  accept(draft) {
    const { id, name, previous } = draft;
    requireName(name);
    const properties = parseProperties(schema, draft);
    if (previous && !same(previous.virtualNetwork.id, properties.virtualNetwork.id)) {
      throw badRequest("BadRequest", `${id} cannot be pointed at another virtual network.`);
    }
    return properties;
  },

  weakLinks: ({ virtualNetwork }) => [virtualNetwork],

  resolve({ id, properties }, { root, state }) {
    const network = properties.virtualNetwork.id;
    if (!state.root(network)) {
      throw badRequest("BadRequest", `${id} refers to ${network}, which is missing.`);
    }
    for (const other of state.usersOf(network)) {
      if (other.type !== dnsLink.name || same(other.id, id)) continue;
      const zone = rootIdOf(other.id);
      if (same(zone, root.id)) {
        throw providerError(409, "Conflict", `${other.id} already links the zone to ${network}.`);
      }
      if (same(lastSegment(zone), root.name)) {
        throw badRequest("BadRequest", `${network} is linked to ${zone}, which has the same name.`);
      }
      if (properties.registrationEnabled && other.properties.registrationEnabled) {
        throw providerError(409, "Conflict", `${network} already registers its names in ${zone}.`);
      }
    }
  },

  render({ id, name, type, etag, tags, state, properties }) {
    const virtualNetworkLinkState = state === "Succeeded" ? "Completed" : "InProgress";
    const shown = { provisioningState: state, ...properties, virtualNetworkLinkState };
    return { id, name, type, etag, location: "global", tags, properties: shown };
  },
};
