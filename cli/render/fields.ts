import { valueAt } from "../../shared/model/json/json-values.ts";

/** A machine provider writes some statuses, so no shape is taken for granted. */
export function listAt(root: unknown, path: string): unknown[] {
  const value = valueAt(root, path);
  return Array.isArray(value) ? value : [];
}

/** Empty when the field is missing. */
export function textAt(root: unknown, path: string): string {
  const value = valueAt(root, path) ?? "";
  return typeof value === "string" ? value : JSON.stringify(value);
}
