import { isDeepStrictEqual } from "node:util";
import { canonicalJson } from "../json/canonical-json.ts";
import { childrenOf, type Typed } from "./children.ts";
import { fieldSet, NO_FIELDS, type FieldSet } from "./field-set.ts";
import { hasFreeKeys } from "./field-type.ts";

export interface Comparison {
  /** Added, or given another value. */
  changed: FieldSet;
  removed: FieldSet;
}

const SAME: Comparison = { changed: NO_FIELDS, removed: NO_FIELDS };

/** A map or a list that comes or goes counts too, beside all that it holds. */
export function compare(before: Typed | undefined, after: Typed | undefined): Comparison {
  if (before?.value === after?.value) return SAME;
  const was = before && childrenOf(before);
  const is = after && childrenOf(after);
  const isChanged = after !== undefined && !(was && is) && !isSameValue(before?.value, after.value);
  const below: [string, Comparison][] = [];
  for (const [step, child] of is ?? []) below.push([step, compare(was?.get(step), child)]);
  for (const [step, child] of was ?? []) {
    if (!is?.has(step)) below.push([step, compare(child, undefined)]);
  }
  return {
    changed: fieldSet(isChanged, below, ({ changed }) => changed),
    removed: fieldSet(after === undefined, below, ({ removed }) => removed),
  };
}

/** The fields that applying this value owns. */
export function appliedFields(applied: Typed, isMember = false): FieldSet {
  const children = childrenOf(applied);
  if (!children) return fieldSet(true);
  const isList = Array.isArray(applied.value);
  const ownsChildren = isList || hasFreeKeys(applied.type);
  const isEmptyMap = children.size === 0 && !isList;
  return fieldSet(isMember || isEmptyMap, children, (child) => appliedFields(child, ownsChildren));
}

/** Defaulting leaves some fields undefined, which a stored value does not have. */
function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object") return a === b;
  return isDeepStrictEqual(a, b) || canonicalJson(a) === canonicalJson(b);
}
