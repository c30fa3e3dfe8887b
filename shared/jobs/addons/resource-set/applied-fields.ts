import { withAnnotation } from "../../../model/annotations.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { Manifest } from "../../../model/object.ts";

/** The names of the fields that a set last applied, without their values, which may be secret. */
const APPLIED_FIELDS = "slipway.dev/applied-fields";

export function withAppliedFields(manifest: Manifest): Manifest {
  return withAnnotation(manifest, APPLIED_FIELDS, JSON.stringify(fieldsOf(asServed(manifest))));
}

/** The merge patch that sets the manifest's fields, removes those that it had, and keeps all others. */
export function patchTowards(manifest: Manifest, live: Manifest): JsonObject {
  const before = parseObject(live.metadata.annotations?.[APPLIED_FIELDS] ?? "");
  return withRemovals(asServed(withAppliedFields(manifest)), before ?? {});
}

/** The server moves a Secret's stringData into its data, so that is where a key must be removed. */
function asServed(manifest: Manifest): Manifest {
  const { stringData, ...secret } = manifest;
  if (manifest.kind !== "Secret" || !isJsonObject(stringData)) return manifest;
  const encoded = Object.entries(stringData).map(([key, text]): [string, unknown] => [
    key,
    typeof text === "string" ? Buffer.from(text).toString("base64") : text,
  ]);
  return { ...secret, data: { ...(secret["data"] as object), ...Object.fromEntries(encoded) } };
}

function fieldsOf(value: unknown): JsonObject {
  const fields = isJsonObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(fields.map(([name, inner]) => [name, fieldsOf(inner)]));
}

function withRemovals(wanted: JsonObject, before: JsonObject): JsonObject {
  const fields = new Map(Object.entries(wanted));
  for (const [name, inner] of Object.entries(before)) {
    const value = fields.get(name);
    const had = isJsonObject(inner) ? inner : {};
    // Others add labels and annotations too, so only our own entries leave those maps.
    const isShared = name === "labels" || name === "annotations";
    if (isJsonObject(value)) fields.set(name, withRemovals(value, had));
    else if (value === undefined) fields.set(name, isShared ? withRemovals({}, had) : null);
  }
  return Object.fromEntries(fields);
}
