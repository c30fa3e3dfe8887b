import type { MergeType, MergeTypes } from "../field-management/merge-types.ts";

export function keyedBy(...keys: string[]): MergeType {
  return { keys };
}

/** The same types, for a value that sits at this path. */
export function under(path: string, types: MergeTypes): MergeTypes {
  return Object.fromEntries(Object.entries(types).map(([rest, type]) => [`${path}.${rest}`, type]));
}

export function each(type: MergeType, ...paths: string[]): MergeTypes {
  return Object.fromEntries(paths.map((path) => [path, type]));
}

export const CONDITIONS: MergeTypes = { "status.conditions": keyedBy("type") };
