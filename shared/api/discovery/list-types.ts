import { METADATA_MERGE_TYPES, treeOf } from "../../model/field-management/merge-types.ts";
import type { MergeType, MergeTypeTree } from "../../model/field-management/merge-types.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import type { Kind } from "../../model/kind.ts";

/** A kind's OpenAPI schema, with the markers that say how server-side apply merges it. */
export function withListTypes(schema: JsonObject, kind: Kind, version: string): JsonObject {
  return marked(schema, treeOf({ ...kind.mergeTypes?.[version], ...METADATA_MERGE_TYPES }));
}

/** A place that the schema does not describe gets no marker. */
function marked(schema: JsonObject, { type, children }: MergeTypeTree): JsonObject {
  const { items, properties } = schema;
  const within = (inner: unknown, step: string): unknown => {
    const tree = children.get(step);
    return tree && isJsonObject(inner) ? marked(inner, tree) : inner;
  };
  const fields =
    isJsonObject(properties) &&
    Object.entries(properties).map(([name, field]) => [name, within(field, name)]);
  return {
    ...schema,
    ...(fields && { properties: Object.fromEntries(fields) }),
    ...(items !== undefined && { items: within(items, "*") }),
    ...(type && markersOf(type)),
  };
}

function markersOf(type: MergeType): JsonObject {
  if (type === "atomic") return { "x-kubernetes-map-type": type };
  if (type === "set") return { "x-kubernetes-list-type": type };
  return { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": type.keys };
}
