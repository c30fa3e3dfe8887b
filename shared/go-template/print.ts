import { type Budget, checkDepth, joinWithin } from "./limits.ts";
import { ESCAPED } from "./literals.ts";
import { isNil, sortedEntries, type Value } from "./values.ts";
import type { Version } from "./version.ts";

export type Scalar = boolean | number | string | Version;

const ESCAPE_OF = new Map([...ESCAPED].map(([escape, character]) => [character, escape]));

/** A value as Go's `%v` prints it. printf passes its own `showScalar`, which reaches each item. */
export function show(value: Value, budget: Budget, showScalar = plain, depth = 0): string {
  checkDepth(depth);
  budget.spend();
  const inner = (item: Value): string => show(item, budget, showScalar, depth + 1);
  if (isNil(value)) return "<nil>";
  if (Array.isArray(value)) return `[${joinWithin(value, " ", inner)}]`;
  if (value instanceof Map) {
    const entries = sortedEntries(value, budget);
    return `map[${joinWithin(entries, " ", ([key, item]) => `${inner(key)}:${inner(item)}`)}]`;
  }
  const text = showScalar(value);
  budget.spendOnText(text.length);
  return text;
}

function plain(value: Scalar): string {
  return typeof value !== "number" || Number.isSafeInteger(value) ? String(value) : general(value);
}

/** Go's `%g`, which has an exponent once the whole part needs more than `digits`. */
export function general(value: number, digits = 6): string {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 10 ** digits) ? exponential(value) : String(value);
}

/** Go writes at least two digits of an exponent. */
export function exponential(value: number, precision?: number): string {
  return value.toExponential(precision).replace(/(?<=e[+-])\d$/, "0$&");
}

/** A string as Go's `%q` prints it. */
export function quote(text: string): string {
  return `"${text.replaceAll(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escapeCharacter)}"`;
}

function escapeCharacter(character: string): string {
  const known = character === '"' ? '\\"' : ESCAPE_OF.get(character);
  if (known) return known;
  const code = character.codePointAt(0) ?? 0;
  const hex = code.toString(16);
  if (code < 0x80) return `\\x${hex.padStart(2, "0")}`;
  return code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}
