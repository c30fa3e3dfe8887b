import { Fault } from "./fault.ts";
import { type Budget, checkDepth } from "./limits.ts";
import { Version } from "./version.ts";

/** `null` is a JSON null, and `undefined` a key that is missing: Go tells them apart. */
export type Value = undefined | null | boolean | number | string | Version | Value[] | Dict;
export type Dict = Map<string, Value>;

/** Copies JSON data. As Maps, objects have no inherited keys for a template to reach. */
export function fromData(data: unknown, depth = 0): Value {
  checkDepth(depth);
  if (typeof data === "string" || typeof data === "number" || typeof data === "boolean") {
    return data;
  }
  if (data === null || data === undefined) return null;
  if (Array.isArray(data)) return data.map((item) => fromData(item, depth + 1));
  if (typeof data !== "object") throw new Fault(`the data holds a ${typeof data}, not JSON`);
  const entries = Object.entries(data).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [key, fromData(item, depth + 1)]));
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function isTrue(value: Value): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return value instanceof Map ? value.size > 0 : Boolean(value);
}

/** What a message calls the type of a value. */
export function describe(value: Value): string {
  if (isNil(value)) return "no value";
  if (Array.isArray(value)) return "a list";
  if (value instanceof Map) return "a map";
  return value instanceof Version ? "a version" : `a ${typeof value}`;
}

export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

export function sortedEntries(dict: Dict, budget: Budget): [string, Value][] {
  for (const key of dict.keys()) budget.spendOnText(key.length);
  budget.spend(dict.size);
  return [...dict].toSorted(([a], [b]) => compareText(a, b));
}

export function deepEqual(a: Value, b: Value, budget: Budget, depth = 0): boolean {
  checkDepth(depth);
  budget.spend();
  const same = (x: Value, y: Value): boolean => deepEqual(x, y, budget, depth + 1);
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => same(item, b[index]));
  }
  if (a instanceof Map && b instanceof Map) {
    if (a.size !== b.size) return false;
    return sortedEntries(a, budget).every(([key, item]) => b.has(key) && same(item, b.get(key)));
  }
  if (a instanceof Version && b instanceof Version) return a.original === b.original;
  if (typeof a === "string") budget.spendOnText(a.length);
  return (a ?? null) === (b ?? null);
}

/** Charges for looking once at each character or item of a value. */
export function spendOn(value: Value, budget: Budget): void {
  if (typeof value === "string") budget.spendOnText(value.length);
  else if (Array.isArray(value)) budget.spend(value.length / 4);
  else if (value instanceof Map) budget.spend(value.size / 4);
}
