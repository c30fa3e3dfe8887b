import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import type { Resource } from "../state/model.ts";
import type { ResourceType } from "./resource-type.ts";
import { parseProperties } from "./schema.ts";

const RECORD_NAME = /^(@|(\*|[\w-]{1,63})(\.[\w-]{1,63})*)$/;

const common = z.object({
  ttl: z
    .int()
    .min(0)
    .max(2 ** 31 - 1),
  metadata: z.record(z.string(), z.string()).optional(),
});

function recordSet(kind: string, key: string, records: z.ZodType): ResourceType {
  const schema = common.extend({ [key]: records });
  return {
    name: `Microsoft.Network/privateDnsZones/${kind}`,
    noun: "RecordSet",

    accept(draft) {
      if (!RECORD_NAME.test(draft.name)) {
        throw badRequest("BadRequest", `'${draft.name}' is not a relative domain name.`);
      }
      const sent = Object.keys(draft.properties ?? {});
      const stray = sent.find((name) => /Records?$/.test(name) && name !== key);
      if (stray) throw badRequest("BadRequest", `${draft.id} takes ${key}, not ${stray}.`);
      return parseProperties<JsonObject>(schema, draft);
    },

    render({ id, name, type, etag, properties }, { root }) {
      const fqdn = name === "@" ? `${root.name}.` : `${name}.${root.name}.`;
      return { id, name, type, etag, properties: { fqdn, ...properties, isAutoRegistered: false } };
    },
  };
}

function upToTwenty(record: z.ZodType): z.ZodType {
  return z.array(record).max(20).default([]);
}

export const soa = recordSet("SOA", "soaRecord", z.looseObject({ host: z.string() }));

export const RECORD_SETS = [
  recordSet("A", "aRecords", upToTwenty(z.object({ ipv4Address: z.ipv4() }))),
  recordSet("AAAA", "aaaaRecords", upToTwenty(z.object({ ipv6Address: z.ipv6() }))),
  recordSet("TXT", "txtRecords", upToTwenty(z.object({ value: z.array(z.string()) }))),
  soa,
];

/** The SOA record set that every new zone has. */
export function startOfAuthority(zoneId: string, etag: string): Resource {
  const soaRecord = {
    email: "azureprivatedns-host.microsoft.com",
    expireTime: 2_419_200,
    host: "azureprivatedns.net",
    minimumTtl: 10,
    refreshTime: 3600,
    retryTime: 300,
    serialNumber: 1,
  };
  const properties = { ttl: 3600, soaRecord };
  return { id: `${zoneId}/SOA/@`, name: "@", type: soa.name, state: "Succeeded", etag, properties };
}
