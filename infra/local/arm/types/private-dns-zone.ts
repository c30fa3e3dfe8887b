import { badRequest } from "../errors.ts";
import { same } from "../state/resource-id.ts";
import { dnsLink } from "./private-dns-link.ts";
import { RECORD_SETS } from "./private-dns-records.ts";
import { childrenOf, type ResourceType } from "./resource-type.ts";

const ZONE_NAME = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63}){1,33}$/;

export const privateDnsZone: ResourceType = {
  name: "Microsoft.Network/privateDnsZones",
  noun: "PrivateDnsZone",
  children: [dnsLink, ...RECORD_SETS],
  timing: () => ({ seconds: 10, retryAfter: 5 }),

  accept({ name }) {
    if (ZONE_NAME.test(name)) return {};
    const rule = "2 to 34 labels, each of up to 63 letters, digits, _ and -";
    throw badRequest("BadRequest", `The zone name '${name}' must have ${rule}.`);
  },

  render({ id, name, type, state }, { root }) {
    const links = childrenOf(root, dnsLink);
    const registering = links.filter(({ properties }) => properties.registrationEnabled);
    const properties = {
      maxNumberOfRecordSets: 25_000,
      maxNumberOfVirtualNetworkLinks: 1000,
      maxNumberOfVirtualNetworkLinksWithRegistration: 100,
      numberOfRecordSets: root.children.length - links.length,
      numberOfVirtualNetworkLinks: links.length,
      numberOfVirtualNetworkLinksWithRegistration: registering.length,
      provisioningState: state,
    };
    return { id, name, type, etag: strongEtag(root.etag), ...root.envelope, properties };
  },
};

/** Private DNS gives a bare GUID where the network provider gives a weak ETag. */
export function strongEtag(etag: string): string {
  return etag.replace(/^W\/"(.*)"$/, "$1");
}

/** Whether this type is the zone's, or one below it. */
export function isPrivateDns(type: string): boolean {
  return same(type.split("/", 2).join("/"), privateDnsZone.name);
}
