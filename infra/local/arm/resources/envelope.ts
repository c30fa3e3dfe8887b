import { z } from "zod";
import { badRequest, gatewayError } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import type { Envelope, Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { findClash, type ResourceType } from "../types/resource-type.ts";
import { acceptEdgeZone } from "./edge-zones.ts";
import { normalizeLocation, regionNamed, unknownLocationMessage } from "./regions.ts";

const ignored = z.unknown().optional();

/** Strict, which is what catches a client that forgets to nest its `properties`. */
const schema = z.strictObject({
  location: z.string().optional(),
  tags: z.record(z.string(), z.string()).optional(),
  sku: z.looseObject({ name: z.string(), tier: z.string().optional() }).optional(),
  zones: z.array(z.string()).optional(),
  kind: z.string().optional(),
  managedBy: z.string().optional(),
  extendedLocation: z.object({ name: z.string(), type: z.string().default("EdgeZone") }).optional(),
  properties: z.looseObject({}).optional(),
  id: ignored,
  name: ignored,
  type: ignored,
  etag: ignored,
  identity: ignored,
  plan: ignored,
  systemData: ignored,
});

export type Definition = z.infer<typeof schema>;

// Azure returns zones in an order of its own.
const ZONE_ORDER = ["3", "1", "2"];

export function parseDefinition(body: JsonObject): Definition {
  const result = schema.safeParse(body);
  if (!result.success) {
    throw gatewayError(400, "InvalidRequestContent", z.prettifyError(result.error));
  }
  checkTags(result.data.tags ?? {});
  return result.data;
}

function checkTags(tags: Record<string, string>): void {
  const names = Object.keys(tags);
  if (names.length > 50) throw gatewayError(400, "TooManyTags", "At most 50 tags are allowed.");
  const clash = findClash(names, (name) => name);
  if (clash) {
    throw gatewayError(400, "DuplicateTagKey", `Tags ${clash.join(" and ")} differ only in case.`);
  }
  for (const [name, value] of Object.entries(tags)) {
    if (!/^[^<>%&\\?/]{1,512}$/.test(name)) {
      const message = `The tag name '${name}' needs 1 to 512 characters, none of them <>%&\\?/.`;
      throw gatewayError(400, "InvalidTagNameCharacters", message);
    }
    if (value.length > 256) {
      const message = `The value of the tag '${name}' is longer than 256 characters.`;
      throw gatewayError(400, "InvalidTagValueLength", message);
    }
  }
}

export function requireLocation({ location }: Definition): string {
  if (!location) throw gatewayError(400, "LocationRequired", "The body needs a location.");
  return normalizeLocation(location);
}

export function refuseMove(location: string, previous: Root | undefined): void {
  if (!previous || previous.envelope.location === location) return;
  const message = `${previous.id} already exists in ${previous.envelope.location}.`;
  throw gatewayError(409, "InvalidResourceLocation", message);
}

export function requireRegion(location: string): void {
  if (regionNamed(location)) return;
  throw gatewayError(400, "LocationNotAvailableForResourceType", unknownLocationMessage(location));
}

export function acceptZones(
  id: string,
  type: ResourceType,
  { location, extendedLocation }: Envelope,
  zones: string[] = [],
): string[] | undefined {
  if (zones.length === 0) return undefined;
  if (!type.zonal) {
    throw badRequest("ResourceTypeNotSupportAvailabilityZones", `${id} cannot have zones.`);
  }
  if (extendedLocation) {
    const message = `${id} cannot have zones, because it is in an edge zone.`;
    throw badRequest("AvailabilityZonesNotSupportedInExtendedLocation", message);
  }
  const offered = regionNamed(location)?.zones ?? [];
  if (offered.length === 0) {
    const message = `${id} cannot have zones, because ${location} has none.`;
    throw badRequest("LocationNotSupportAvailabilityZones", message);
  }
  const unknown = zones.find((zone) => !offered.includes(zone));
  if (unknown !== undefined) {
    throw badRequest("InvalidAvailabilityZone", `${location} has no zone '${unknown}' for ${id}.`);
  }
  return ZONE_ORDER.filter((zone) => zones.includes(zone));
}

export function refuseZoneChange(id: string, zones?: string[], previous?: string[]): void {
  if (zones?.join() === previous?.join()) return;
  const message = `The zones of ${id} cannot be changed.`;
  throw badRequest("ResourceAvailabilityZonesCannotBeModified", message);
}

function acceptSku(
  id: string,
  type: ResourceType,
  { sku }: Definition,
  previous: Envelope["sku"],
): Envelope["sku"] {
  if (type.acceptSku) return { name: type.acceptSku(id, sku?.name, previous?.name) };
  const { skus } = type;
  if (!skus) return undefined;
  const name = skus.find((known) => !sku || same(known, sku.name));
  const tier = ["Regional", "Global"].find((known) => !sku?.tier || same(known, sku.tier));
  if (!name || !tier) {
    throw badRequest("InvalidSku", `The sku of ${id} must be one of ${skus.join(", ")}.`);
  }
  if (previous && (name !== previous.name || tier !== previous.tier)) {
    throw badRequest(`${type.noun}SkuCannotBeChanged`, `The sku of ${id} cannot be changed.`);
  }
  return { name, tier };
}

export function acceptEnvelope(
  id: string,
  type: ResourceType,
  definition: Definition,
  previous: Root | undefined,
): Envelope {
  const location = requireLocation(definition);
  requireRegion(location);
  refuseMove(location, previous);
  const extendedLocation = acceptEdgeZone(id, type, definition.extendedLocation, previous);
  const sku = acceptSku(id, type, definition, previous?.envelope.sku);
  const zones = acceptZones(id, type, { location, extendedLocation }, definition.zones);
  if (previous) refuseZoneChange(id, zones, previous.envelope.zones);
  return { location, extendedLocation, tags: definition.tags, sku, zones };
}
