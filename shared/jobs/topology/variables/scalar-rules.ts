import { RE2JS } from "re2js";
import type { StepBudget } from "./budget.ts";
import { FORMATS } from "./formats.ts";
import type { Schema } from "./schema.ts";

const compiled = new WeakMap<Schema, RE2JS>();

/** Patterns are Go's, and match in linear time. Throws if the schema's is not one. */
export function patternOf(schema: Schema): RE2JS {
  const pattern = compiled.get(schema) ?? RE2JS.compile(schema.pattern ?? "");
  compiled.set(schema, pattern);
  return pattern;
}

export function* numberErrors(value: number, schema: Schema): Iterable<string> {
  const { minimum = -Infinity, maximum = Infinity, multipleOf } = schema;
  if (schema.exclusiveMinimum ? value <= minimum : value < minimum) {
    yield `must be ${schema.exclusiveMinimum ? "more than" : "at least"} ${minimum}`;
  }
  if (schema.exclusiveMaximum ? value >= maximum : value > maximum) {
    yield `must be ${schema.exclusiveMaximum ? "less than" : "at most"} ${maximum}`;
  }
  if (multipleOf && !isMultiple(value, multipleOf)) yield `must be a multiple of ${multipleOf}`;
}

export function* stringErrors(value: string, schema: Schema, budget: StepBudget): Iterable<string> {
  const { pattern, format = "" } = schema;
  budget.spendOnText(value.length);
  yield* sizeErrors(Array.from(value).length, "character", schema.minLength, schema.maxLength);
  if (pattern !== undefined) {
    budget.spendOnText(value.length * patternOf(schema).programSize());
    if (!patternOf(schema).matcher(value).find()) yield `must match the pattern ${pattern}`;
  }
  if (FORMATS.get(format)?.(value) === false) yield `must have the format ${format}`;
}

export function* sizeErrors(size: number, unit: string, min = 0, max = Infinity): Iterable<string> {
  if (size < min) yield `must have at least ${min} ${unit}${min === 1 ? "" : "s"}`;
  if (size > max) yield `must have at most ${max} ${unit}${max === 1 ? "" : "s"}`;
}

function isMultiple(value: number, factor: number): boolean {
  if (Number.isInteger(factor)) return value % factor === 0;
  // In binary, 0.3 / 0.1 is not quite 3.
  return Math.abs(value / factor - Math.round(value / factor)) < 1e-9;
}
