import { isDeepStrictEqual } from "node:util";
import { isJsonObject } from "./merge-patch.ts";
import type { FieldPath } from "../problem.ts";

/** The value at a dotted path through maps. Undefined if any step is not a map. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const step of path.split(".")) value = isJsonObject(value) ? value[step] : undefined;
  return value;
}

/** As `valueAt`, if that is text and not empty. */
export function textAt(root: unknown, path: string): string | undefined {
  const value = valueAt(root, path);
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** The value that a problem's path names. A step may be a user's text, so inherited fields are skipped. */
export function fieldAt(document: unknown, path: FieldPath): unknown {
  let value = document;
  for (const step of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, step)) {
      return undefined;
    }
    value = Reflect.get(value, step);
  }
  return value;
}

/** A copy as it would be stored, where a field that is undefined is simply absent. */
export function asStored<T extends object>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

/** Whether storing a value would leave what is already stored as it is. */
export function isAsStored(value: object, stored: unknown): boolean {
  return isDeepStrictEqual(asStored(value), stored);
}
