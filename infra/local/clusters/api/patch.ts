import { isDeepStrictEqual } from "node:util";
import { ApiError } from "./http.ts";
import { isJson, type Json, textAt } from "./object.ts";

/** The lists that a strategic merge patch merges item by item, and the key of their items. */
const MERGE_KEYS = new Map([
  ["conditions", "type"],
  ["ownerReferences", "uid"],
  ["volumeMounts", "mountPath"],
  ...["containers", "initContainers", "env", "volumes"].map((list) => [list, "name"] as const),
]);

/** Server-side apply merges as a strategic patch does: fields have no managers here. */
export function patched(target: Json, patch: unknown, contentType: string): unknown {
  if (contentType.includes("json-patch")) return withOperations(structuredClone(target), patch);
  if (!/merge-patch|apply-patch/.test(contentType)) {
    throw new ApiError("UnsupportedMediaType", `${contentType} is not a type of patch`);
  }
  return merged(target, patch, !contentType.startsWith("application/merge-patch"));
}

function merged(target: unknown, patch: unknown, strategic: boolean): unknown {
  if (!isJson(patch)) return patch;
  const fields = new Map(Object.entries(isJson(target) ? target : {}));
  for (const [name, value] of Object.entries(patch)) {
    if (strategic && name.startsWith("$")) continue;
    const [old, key] = [fields.get(name), strategic ? MERGE_KEYS.get(name) : undefined];
    if (value === null) fields.delete(name);
    else if (key && Array.isArray(old) && Array.isArray(value))
      fields.set(name, mergedList(old, value, key));
    else fields.set(name, merged(old, value, strategic));
  }
  return Object.fromEntries(fields);
}

function mergedList(target: unknown[], patch: unknown[], key: string): unknown[] {
  const items = new Map(target.map((item) => [textAt(item, key), item]));
  for (const item of patch) {
    const id = textAt(item, key);
    if (textAt(item, "$patch") === "delete") items.delete(id);
    else items.set(id, merged(items.get(id), item, true));
  }
  return [...items.values()];
}

function withOperations(document: Json, operations: unknown): Json {
  if (!Array.isArray(operations)) throw new ApiError("BadRequest", "a JSON patch is a list");
  for (const operation of operations.filter(isJson)) {
    const [op, path, { value }] = [textAt(operation, "op"), textAt(operation, "path"), operation];
    const steps = path.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const last = steps.pop() ?? "";
    const parent = steps.slice(1).reduce(childOf, document);
    const old = childOf(parent, last);
    const refusal = new ApiError("Invalid", `the patch cannot ${op} ${path}`);
    if (op !== "add" && old === undefined) throw refusal;
    if (op === "test" && isDeepStrictEqual(old, value)) continue;
    if (!["add", "replace", "remove"].includes(op) || last === "__proto__") throw refusal;
    if (Array.isArray(parent)) {
      const index = last === "-" ? parent.length : Number(last);
      parent.splice(index, op === "add" ? 0 : 1, ...(op === "remove" ? [] : [value]));
    } else if (!isJson(parent)) throw refusal;
    else if (op === "remove") delete parent[last];
    else parent[last] = value;
  }
  return document;
}

function childOf(parent: unknown, step: string): unknown {
  const holds = typeof parent === "object" && parent !== null && Object.hasOwn(parent, step);
  return holds ? (parent as Json)[step] : undefined;
}
