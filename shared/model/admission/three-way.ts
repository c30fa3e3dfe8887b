import { LAST_RENDERED } from "../annotations.ts";
import { converted, findKind, type Kind } from "../kind.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../json/merge-patch.ts";
import { keyOf, type Manifest, type StoredObject } from "../object.ts";
import { fieldAt } from "../json/json-values.ts";
import { expandRecord, LAST_APPLIED, recordOf } from "./apply-record.ts";
import { MAX_ANNOTATION_BYTES, nestsTooDeeply } from "./limits.ts";
import { SERVER_SET_METADATA } from "./metadata.ts";
import { suppliedStatus } from "./supplied-status.ts";

export { LAST_APPLIED };

/** Maps that others add to as well. Leaving one out removes only the keys that were applied. */
const SHARED_METADATA = { labels: {}, annotations: {} };

/**
 * Client-side apply, compatible with kubectl's. Returns the object to create or, given the live
 * one, a JSON merge patch that sets the manifest's fields and removes those applied last time
 * that it no longer has. Pass the manifest as the user wrote it, not the defaulted one.
 * Its status is left out, except for the kind's `suppliedStatus`.
 */
export function applyPatch(
  manifest: Manifest,
  live: StoredObject | undefined,
  kind?: Kind,
): JsonObject {
  const secret = isSecret(manifest);
  const supplied = suppliedStatus(kind, manifest);
  const wanted = { ...userFields(manifest), ...supplied };
  const stored = secret ? asStoredSecret(wanted) : wanted;
  const record = recordFor(manifest, live, wanted);
  const annotated = mergePatch(wanted, { metadata: { annotations: { [LAST_APPLIED]: record } } });
  if (!live) return annotated;

  const before = secret ? asStoredSecret(lastApplied(live)) : lastApplied(live);
  const now = mergePatch(stored, { metadata: SHARED_METADATA });
  // A supplied status field replaces the stored field, whoever wrote it.
  const replaced = supplied.status && suppliedStatus(kind, manifest, live);
  return overlay(removals({ ...before, ...replaced }, now), annotated);
}

/** What the annotation holds once this manifest is applied. A Secret's values are left out. */
export function recordFor(
  manifest: Manifest,
  live: StoredObject | undefined,
  wanted = userFields(manifest),
): string {
  const room = roomForRecord(manifest, live);
  if (!isSecret(manifest)) return recordOf(wanted, wanted, room);
  return recordOf(withoutValues(wanted), asStoredSecret(wanted), room);
}

/** The whole document after applying a manifest to a stored object, which may be in another version. */
export function appliedTo(
  kinds: readonly Kind[],
  manifest: Manifest,
  stored: StoredObject,
): JsonObject {
  const kind = findKind(kinds, keyOf(stored));
  const live = converted(kind, stored, manifest.apiVersion);
  return completeApply(kind, mergePatch(live, applyPatch(manifest, live, kind)), live);
}

/**
 * A client that last applied another version cannot tell what its fields are called in this one,
 * so its patch leaves some that the manifest has dropped. This removes them from the patched object.
 */
export function completeApply(
  kind: Kind | undefined,
  patched: JsonObject,
  live: StoredObject,
): JsonObject {
  if (!kind?.versioning || appliedVersion(patched) !== live.apiVersion) return patched;
  const { apiVersion, spec } = lastApplied(live);
  if (typeof apiVersion !== "string" || apiVersion === live.apiVersion) return patched;
  const record = { apiVersion, kind: live.kind, metadata: { name: live.metadata.name }, spec };
  try {
    const before = { spec: converted(kind, record, live.apiVersion).spec };
    return mergePatch(patched, removals(before, lastApplied(patched)));
  } catch {
    // The record was never admitted, so it may be anything.
    return patched;
  }
}

/** The apiVersion of the manifest that was last applied. */
export function appliedVersion(object: JsonObject): unknown {
  return lastApplied(object)["apiVersion"];
}

/** The manifest without null fields, and without the status and metadata that a server sets. */
function userFields(manifest: Manifest): JsonObject {
  const serverSet = Object.fromEntries(SERVER_SET_METADATA.map((name) => [name, null]));
  const { [LAST_APPLIED]: _record, ...annotations } = manifest.metadata.annotations ?? {};
  const bare = mergePatch(manifest, {
    status: null,
    metadata: { ...serverSet, annotations: null },
  });
  const hasAnnotations = Object.keys(annotations).length > 0;
  return mergePatch({}, hasAnnotations ? mergePatch(bare, { metadata: { annotations } }) : bare);
}

/** Anyone can edit the annotation, so an unreadable record counts as empty. */
export function lastApplied(object: JsonObject): JsonObject {
  const text = fieldAt(object, ["metadata", "annotations", LAST_APPLIED]);
  try {
    const record: unknown = JSON.parse(typeof text === "string" ? text : "{}");
    if (!isJsonObject(record) || nestsTooDeeply(record)) return {};
    // An object's identity is never removed, though a manifest may leave its namespace out.
    return mergePatch(expandRecord(record, object), {
      status: null,
      metadata: { namespace: null, uid: null },
    });
  } catch {
    return {};
  }
}

/** A patch with a null for each field that `before` has and `now` lacks. */
function removals(before: JsonObject, now: JsonObject): JsonObject {
  const entries = Object.entries(before).flatMap(([name, was]): [string, unknown][] => {
    if (!Object.hasOwn(now, name)) return [[name, null]];
    const is = now[name];
    const inner = isJsonObject(was) && isJsonObject(is) ? removals(was, is) : {};
    return Object.keys(inner).length > 0 ? [[name, inner]] : [];
  });
  return Object.fromEntries(entries);
}

/** Like a merge patch, but the nulls in `base` stay. */
function overlay(base: JsonObject, top: JsonObject): JsonObject {
  const entries = Object.entries(top).map(([name, value]): [string, unknown] => {
    const under = Object.hasOwn(base, name) ? base[name] : undefined;
    return [name, isJsonObject(under) && isJsonObject(value) ? overlay(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

/** The bytes that the other annotations leave, less a margin for the few that Slipway adds. */
function roomForRecord(manifest: Manifest, live: StoredObject | undefined): number {
  const others = {
    ...live?.metadata.annotations,
    ...manifest.metadata.annotations,
    [LAST_APPLIED]: "",
    [LAST_RENDERED]: "",
  };
  return MAX_ANNOTATION_BYTES - Buffer.byteLength(Object.entries(others).flat().join("")) - 1024;
}

function isSecret({ apiVersion, kind }: Manifest): boolean {
  return apiVersion === "v1" && kind === "Secret";
}

function withoutValues(secret: JsonObject): JsonObject {
  const blank = (values: unknown): JsonObject | null =>
    isJsonObject(values) ? Object.fromEntries(Object.keys(values).map((key) => [key, ""])) : null;
  return mergePatch(secret, {
    data: blank(secret["data"]),
    stringData: blank(secret["stringData"]),
  });
}

/** `stringData` is write-only: its keys are stored in, and so must be removed from, `data`. */
function asStoredSecret({ stringData, ...secret }: JsonObject): JsonObject {
  return mergePatch(secret, { data: isJsonObject(stringData) ? stringData : {} });
}
