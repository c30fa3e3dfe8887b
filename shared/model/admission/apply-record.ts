import { createHash } from "node:crypto";
import { canonicalJson } from "../json/canonical-json.ts";
import { isJsonObject, type JsonObject } from "../json/merge-patch.ts";

// What the annotation of a client-side apply holds. The next apply needs only the names of the
// fields, so a manifest that is too large for an annotation is recorded without its values, and
// one with too many names as a digest of each field's path.

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** The field of a record that holds the digests, one after another. */
const DIGESTS = "slipway.dev/field-digests";
/** 48 bits: with 30,000 fields recorded, an unrecorded field matches a digest once in ten billion. */
const DIGEST_LENGTH = 8;

/** The fullest record of a manifest that fits in `room` bytes, or else the smallest. */
export function recordOf(manifest: JsonObject, asStored: JsonObject, room: number): string {
  const whole = canonicalJson(manifest);
  if (Buffer.byteLength(whole) <= room) return whole;

  const { apiVersion, kind, metadata } = manifest;
  const outline = canonicalJson({ ...namesOf(manifest), apiVersion, kind });
  if (Buffer.byteLength(outline) <= room) return outline;

  const digests = [...digestsOf(contentOf(asStored), "")].toSorted().join("");
  return canonicalJson({ apiVersion, kind, metadata: blank(metadata), [DIGESTS]: digests });
}

/** A record with its digests replaced by the fields of the live object that they stand for. */
export function expandRecord(record: JsonObject, live: JsonObject): JsonObject {
  const { [DIGESTS]: digests, ...named } = record;
  if (typeof digests !== "string") return named;
  const known = new Set(digests.match(new RegExp(`.{${DIGEST_LENGTH}}`, "g")));
  return { ...fieldsWithDigests(known, contentOf(live), ""), ...named };
}

function contentOf(object: JsonObject): JsonObject {
  const { apiVersion: _version, kind: _kind, metadata: _metadata, ...content } = object;
  return content;
}

function namesOf(map: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([name, value]) => [name, blank(value)]));
}

/** A list is replaced whole by an apply, so its entries need no record. */
function blank(value: unknown): unknown {
  if (isJsonObject(value)) return namesOf(value);
  if (Array.isArray(value)) return [];
  return typeof value === "string" ? "" : value;
}

function* digestsOf(map: JsonObject, parent: string): Generator<string> {
  for (const [name, value] of Object.entries(map)) {
    const digest = digestOf(parent, name);
    yield digest;
    if (isJsonObject(value)) yield* digestsOf(value, digest);
  }
}

function fieldsWithDigests(known: Set<string>, map: JsonObject, parent: string): JsonObject {
  const entries = Object.entries(map).flatMap(([name, value]): [string, unknown][] => {
    const digest = digestOf(parent, name);
    if (!known.has(digest)) return [];
    return [[name, isJsonObject(value) ? fieldsWithDigests(known, value, digest) : value]];
  });
  return Object.fromEntries(entries);
}

function digestOf(parent: string, name: string): string {
  return createHash("sha256")
    .update(`${parent}/${name}`)
    .digest("base64url")
    .slice(0, DIGEST_LENGTH);
}
