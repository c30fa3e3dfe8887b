import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import type { FieldPath } from "../../model/problem.ts";
import { badField } from "../status.ts";

const REMOVE_FROM = "$deleteFromPrimitiveList/";
const ORDER_OF = "$setElementOrder/";

type MergeKey = (item: unknown) => unknown;

/** The only lists of the core kinds that merge, both in metadata, each with its merge key. */
const MERGED_LISTS = new Map<string, MergeKey>([
  ["finalizers", (item) => item],
  ["ownerReferences", (item) => (isJsonObject(item) ? item["uid"] : undefined)],
]);

/**
 * Kubernetes' strategic merge patch, as far as Secrets, ConfigMaps and Namespaces have use for it:
 * a merge patch with `$` directives, in which two lists merge instead of being replaced.
 */
export function strategicMerge(target: unknown, patch: JsonObject, at: FieldPath = []): JsonObject {
  const { $patch: directive = "merge", ...changes } = patch;
  if (directive === "delete") return {};
  if (directive !== "merge" && directive !== "replace") {
    throw badField([...at, "$patch"], 'must be "merge", "replace" or "delete"');
  }

  const kept = directive === "merge" && isJsonObject(target) ? target : {};
  const fields = new Map(Object.entries(kept));
  const directives = Object.entries(changes).filter(([name]) => name.startsWith("$"));
  for (const [name, value] of Object.entries(changes)) {
    if (name.startsWith("$")) continue;
    if (value === null) fields.delete(name);
    else fields.set(name, merged(fields.get(name), value, [...at, name]));
  }
  for (const [name, items] of directives) {
    const list = name.slice(name.indexOf("/") + 1);
    const mergeKey = mergeKeyAt([...at, list]);
    const change = name === REMOVE_FROM + list ? without : name === ORDER_OF + list && inOrder;
    if (!mergeKey || !change || !Array.isArray(items)) {
      throw badField([...at, name], "is not a directive that applies here; use a merge patch");
    }
    fields.set(list, change(listOf(fields.get(list)), items, mergeKey));
  }
  return Object.fromEntries(fields);
}

function merged(current: unknown, value: unknown, at: FieldPath): unknown {
  if (isJsonObject(value)) return strategicMerge(current, value, at);
  const mergeKey = mergeKeyAt(at);
  if (!mergeKey || !Array.isArray(value)) return value;

  const items = new Map(listOf(current).map((item) => [mergeKey(item), item]));
  for (const [index, item] of value.entries()) {
    const id = mergeKey(item);
    if (id === undefined) throw badField([...at, index], "needs a uid to be merged by");
    if (isJsonObject(item) && item["$patch"] === "delete") items.delete(id);
    else items.set(id, merged(items.get(id), item, [...at, index]));
  }
  return [...items.values()];
}

function without(list: unknown[], unwanted: unknown[], mergeKey: MergeKey): unknown[] {
  const ids = new Set(unwanted.map(mergeKey));
  return list.filter((item) => !ids.has(mergeKey(item)));
}

/** Items that the order does not name were added by someone else, and go last. */
function inOrder(list: unknown[], order: unknown[], mergeKey: MergeKey): unknown[] {
  const ranks = new Map(order.map((item, rank) => [mergeKey(item), rank]));
  const rankOf = (item: unknown): number => ranks.get(mergeKey(item)) ?? order.length;
  return list.toSorted((a, b) => rankOf(a) - rankOf(b));
}

function mergeKeyAt([parent, name, ...deeper]: FieldPath): MergeKey | undefined {
  return parent === "metadata" && deeper.length === 0 ? MERGED_LISTS.get(String(name)) : undefined;
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
