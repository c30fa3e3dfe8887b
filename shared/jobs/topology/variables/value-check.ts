import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { canonicalJson } from "../../../model/json/canonical-json.ts";
import { type ChooseDefault, withDefaults } from "./defaults.ts";
import { type StepBudget, BudgetExceeded } from "./budget.ts";
import { numberErrors, sizeErrors, stringErrors } from "./scalar-rules.ts";
import { type Schema, schemaOfField } from "./schema.ts";

const MAX_PROBLEMS = 20;

const TYPES = {
  string: { name: "a string", has: (value: unknown) => typeof value === "string" },
  integer: { name: "a whole number", has: Number.isInteger },
  number: { name: "a number", has: Number.isFinite },
  boolean: { name: "true or false", has: (value: unknown) => typeof value === "boolean" },
  object: { name: "a map", has: isJsonObject },
  array: { name: "a list", has: Array.isArray },
};

interface Place {
  path: FieldPath;
  budget: StepBudget;
  /** Within allOf, anyOf, oneOf and not, which add rules but do not say what fields there are. */
  isBranch: boolean;
}

/** Fills in a value's defaults, then checks it. No message quotes the value, which may be secret. */
export function checkValue(
  given: unknown,
  schema: Schema,
  budget: StepBudget,
  choose?: ChooseDefault,
): { value: unknown; problems: Problem[] } {
  try {
    const value = withDefaults(given, schema, { budget, choose });
    const problems: Problem[] = [];
    if (value === undefined) return { value, problems };
    for (const problem of problemsOf(value, schema, { path: [], budget, isBranch: false })) {
      if (problems.push(problem) === MAX_PROBLEMS) break;
    }
    return { value, problems };
  } catch (error) {
    if (!(error instanceof BudgetExceeded)) throw error;
    return { value: given, problems: [{ path: [], message: error.message }] };
  }
}

function* problemsOf(value: unknown, schema: Schema, place: Place): Generator<Problem> {
  const { path, budget } = place;
  budget.spend(1 + path.length);
  const expected = expectedType(value, schema);
  if (expected) {
    yield { path, message: `must be ${expected}` };
    return;
  }
  for (const message of keywordProblems(value, schema, budget)) yield { path, message };
  if (isJsonObject(value)) yield* fieldProblems(value, schema, place);
  if (Array.isArray(value) && schema.items) {
    for (const [index, item] of value.entries()) {
      yield* problemsOf(item, schema.items, { ...place, path: [...path, index] });
    }
  }
  yield* branchProblems(value, schema, { ...place, isBranch: true });
}

function expectedType(value: unknown, schema: Schema): string | undefined {
  if (schema["x-kubernetes-int-or-string"]) {
    const fits = typeof value === "string" || Number.isInteger(value);
    return fits ? undefined : "a whole number or a string";
  }
  const type = schema.type && TYPES[schema.type];
  return type && !type.has(value) ? type.name : undefined;
}

function* keywordProblems(value: unknown, schema: Schema, budget: StepBudget): Iterable<string> {
  const textOf = (each: unknown): string => {
    const text = canonicalJson(each);
    budget.spendOnText(text.length + 16);
    return text;
  };
  const choices = schema.enum?.map(textOf) ?? [];
  if (choices.length > 0 && !choices.includes(textOf(value))) {
    yield `must be one of ${choices.join(", ")}`;
  }
  if (typeof value === "number") yield* numberErrors(value, schema);
  if (typeof value === "string") yield* stringErrors(value, schema, budget);
  if (Array.isArray(value)) {
    yield* sizeErrors(value.length, "item", schema.minItems, schema.maxItems);
    if (schema.uniqueItems && new Set(value.map(textOf)).size < value.length) {
      yield "must not have the same item twice";
    }
  }
}

function* fieldProblems(value: JsonObject, schema: Schema, place: Place): Iterable<Problem> {
  const { required = [], minProperties, maxProperties } = schema;
  const fields = Object.entries(value);
  place.budget.spend(fields.length + required.length);
  for (const message of sizeErrors(fields.length, "field", minProperties, maxProperties)) {
    yield { path: place.path, message };
  }
  for (const name of required) {
    if (!Object.hasOwn(value, name)) yield { path: [...place.path, name], message: "is required" };
  }
  const isOpen = place.isBranch || schema["x-kubernetes-preserve-unknown-fields"];
  for (const [name, field] of fields) {
    const path = [...place.path, name];
    const inner = schemaOfField(schema, name);
    if (inner) yield* problemsOf(field, inner, { ...place, path });
    else if (!isOpen) yield { path, message: "is not a field of the variable's schema" };
  }
}

function* branchProblems(value: unknown, schema: Schema, place: Place): Iterable<Problem> {
  const { path } = place;
  const { allOf = [], anyOf = [], oneOf = [], not } = schema;
  const fits = (branch: Schema): boolean => problemsOf(value, branch, place).next().done === true;
  for (const branch of allOf) yield* problemsOf(value, branch, place);
  if (anyOf.length > 0 && !anyOf.some(fits)) {
    yield { path, message: "must fit at least one of the schemas under anyOf" };
  }
  const fitting = oneOf.filter(fits).length;
  if (oneOf.length > 0 && fitting !== 1) {
    yield { path, message: `must fit exactly one of the schemas under oneOf, but fits ${fitting}` };
  }
  if (not && fits(not)) yield { path, message: "must not fit the schema under not" };
}
