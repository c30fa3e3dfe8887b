import { isJsonObject, mergePatch, type JsonObject } from "../objects/merge-patch.ts";
import type { Manifest, StoredObject } from "../objects/object.ts";
import { nestsTooDeeply } from "./limits.ts";
import { SERVER_SET_METADATA } from "./metadata.ts";

export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Maps that others add to as well. Leaving one out removes only the keys that were applied. */
const SHARED_METADATA = { labels: {}, annotations: {} };

/**
 * Client-side apply, compatible with kubectl's. Returns the object to create or, given the live
 * one, a JSON merge patch that sets the manifest's fields and removes those applied last time
 * that it no longer has. Pass the manifest as the user wrote it, not the defaulted one.
 */
export function applyPatch(manifest: Manifest, live: StoredObject | undefined): JsonObject {
  const secret = isSecret(manifest);
  const wanted = userFields(manifest);
  const record = canonicalJson(secret ? withoutValues(wanted) : wanted);
  const annotated = mergePatch(wanted, { metadata: { annotations: { [LAST_APPLIED]: record } } });
  if (!live) return annotated;

  const before = secret ? asStoredSecret(lastApplied(live)) : lastApplied(live);
  const now = mergePatch(secret ? asStoredSecret(wanted) : wanted, { metadata: SHARED_METADATA });
  return overlay(removals(before, now), annotated);
}

/** The manifest without null fields, and without what an export brings along from a server. */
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

/** Anyone can edit the annotation, so one that makes no sense counts as none. */
function lastApplied({ metadata }: StoredObject): JsonObject {
  try {
    const record: unknown = JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? "{}");
    if (!isJsonObject(record) || nestsTooDeeply(record)) return {};
    // An object's identity is never removed, though a manifest may leave its namespace out.
    return mergePatch(record, { status: null, metadata: { namespace: null, uid: null } });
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

/** With sorted keys, so that reordering a file's fields changes nothing. */
function canonicalJson(document: JsonObject): string {
  return JSON.stringify(document, (_, value: unknown) =>
    isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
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
