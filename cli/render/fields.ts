import { isJsonObject } from "../../shared/objects/merge-patch.ts";

/** A machine provider writes some statuses, so no shape is taken for granted. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const step of path.split(".")) value = isJsonObject(value) ? value[step] : undefined;
  return value;
}

export function listAt(root: unknown, path: string): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** Empty when the field is missing. */
export function textAt(root: unknown, path: string): string {
  const value = valueAt(root, path) ?? "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
