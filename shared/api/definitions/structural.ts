import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { KEEPS_UNKNOWN } from "../discovery/merge-schema.ts";

/** Go's regular expressions have none. */
const LOOKAROUND = /\(\?<?[=!]/;

/**
 * Puts a schema in the structural form that Kubernetes asks of a CRD's: each value has one type or
 * is left open, an object has named fields or a rule for all keys, and a list's keys are required.
 */
export function structural(schema: JsonObject): JsonObject {
  const { description, type, properties, additionalProperties, items, ...rest } = schema;
  if (type === undefined) return { description, ...KEEPS_UNKNOWN };
  const own: JsonObject = { description, type, ...rest };
  if (typeof own["pattern"] === "string" && LOOKAROUND.test(own["pattern"])) delete own["pattern"];
  if (isJsonObject(items)) {
    return { ...own, items: requiring(structural(items), own["x-kubernetes-list-map-keys"]) };
  }
  if (isJsonObject(properties)) {
    const fields = Object.entries(properties).map(([name, field]) => [name, nested(field)]);
    const open = additionalProperties ? KEEPS_UNKNOWN : {};
    return { ...own, properties: Object.fromEntries(fields), ...open };
  }
  return additionalProperties
    ? { ...own, additionalProperties: nested(additionalProperties) }
    : own;
}

function nested(schema: unknown): JsonObject {
  return structural(isJsonObject(schema) ? schema : {});
}

function requiring(item: JsonObject, keys: unknown): JsonObject {
  if (!Array.isArray(keys)) return item;
  return { ...item, required: [...new Set([item["required"] ?? [], keys].flat())] };
}
