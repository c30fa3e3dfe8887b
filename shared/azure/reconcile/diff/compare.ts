import { isJsonObject } from "../../../model/json/merge-patch.ts";
import { canonicalCidr } from "../../network/cidr.ts";

/** Azure keeps these as they were written. Everything else it may recase. */
const CASE_SENSITIVE = new Set(["description", "requestPath"]);

/** Whether Azure's value says what ours does. What Azure adds, reorders or recases is no change. */
export function satisfies(actual: unknown, desired: unknown, field: string): boolean {
  if (desired === undefined) return true;
  if (isUnset(desired)) return isUnset(actual);
  if (Array.isArray(desired)) {
    return (
      Array.isArray(actual) &&
      desired.every((wanted) => actual.some((found) => satisfies(found, wanted, field))) &&
      actual.every((found) => desired.some((wanted) => satisfies(found, wanted, field)))
    );
  }
  if (isJsonObject(desired)) {
    const found = isJsonObject(actual) ? actual : {};
    return Object.entries(desired).every(([name, value]) => satisfies(found[name], value, name));
  }
  if (typeof desired !== "string" || typeof actual !== "string") return actual === desired;
  return CASE_SENSITIVE.has(field)
    ? actual === desired
    : canonical(actual, field) === canonical(desired, field);
}

/** What to send for a value that Azure does not have yet: ours, less what must stay unset. */
export function toWire<T>(desired: T): T {
  const dropNull = (_: string, value: unknown): unknown => value ?? undefined;
  return JSON.parse(JSON.stringify(desired, dropNull)) as T;
}

function isUnset(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === undefined || value === null || value === false || value === "";
}

function canonical(text: string, field: string): string {
  if (field.startsWith("location")) return text.replaceAll(" ", "").toLowerCase();
  return (text.includes(":") ? canonicalCidr(text) : text).toLowerCase();
}
