import { indexOf, valueAt } from "./json-pointer.ts";
import { isJsonObject } from "./merge-patch.ts";

// JSON Patch's edits, made in place. The caller refuses paths that are empty or name `__proto__`.

/** What went wrong, if anything. It never quotes a value, which may be a Secret's. */
export type Fault = string | undefined;

export const NO_VALUE = "names a field or item that does not exist";

export function addAt(document: unknown, path: readonly string[], added: unknown): Fault {
  const parent = valueAt(document, path.slice(0, -1));
  const name = path.at(-1) ?? "";
  if (Array.isArray(parent)) {
    const index = name === "-" ? parent.length : indexOf(name);
    if (index === undefined || index > parent.length) return "names no place in the list";
    parent.splice(index, 0, added);
  } else if (isJsonObject(parent)) {
    parent[name] = added;
  } else {
    return "has a path whose parent is not there; add that first";
  }
  return undefined;
}

export function removeAt(document: unknown, path: readonly string[]): Fault {
  if (valueAt(document, path) === undefined) return NO_VALUE;
  const parent = valueAt(document, path.slice(0, -1));
  const name = path.at(-1) ?? "";
  if (Array.isArray(parent)) parent.splice(Number(name), 1);
  else if (isJsonObject(parent)) delete parent[name];
  return undefined;
}
