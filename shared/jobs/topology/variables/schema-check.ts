import { RE2JSException } from "re2js";
import type { Findings } from "../../../model/kind.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import { under, type FieldPath, type Problem } from "../../../model/problem.ts";
import { StepBudget } from "./budget.ts";
import { DESCRIPTIVE_FORMATS, FORMATS } from "./formats.ts";
import { patternOf } from "./scalar-rules.ts";
import { keywords, type Schema } from "./schema.ts";
import { checkValue } from "./value-check.ts";

const MAX_DEPTH = 20;
const MAX_SCHEMAS = 2000;
const MAX_PATTERN_LENGTH = 512;
/** For all patterns together. Counted repeats make a short pattern into a long program. */
const MAX_PATTERN_INSTRUCTIONS = 50_000;

interface Subschema {
  schema: Schema;
  path: FieldPath;
  depth: number;
  isBranch: boolean;
}

/** Checks a variable's `openAPIV3Schema`. The paths of the findings start at the schema. */
export function checkVariableSchema(schema: JsonObject): Findings {
  const parts: Subschema[] = [{ schema, path: [], depth: 1, isBranch: false }];
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  let instructions = 0;

  // `parts` grows during the loop. A subschema is entered only after its keywords are checked.
  for (const part of parts) {
    const within = (found: Iterable<Problem>): Problem[] => under(part.path, found);
    const malformed = within(keywordProblems(part.schema));
    problems.push(...malformed.slice(0, 20));
    if (malformed.length > 0) continue;

    problems.push(...within(structureProblems(part)));
    warnings.push(...within(unenforced(part.schema)).slice(0, 20));
    for (const inner of subschemasOf(part)) parts.push(inner);
    if (part.schema.pattern) instructions += patternOf(part.schema).programSize();
    const excess = limitProblem(part.depth, parts.length, instructions);
    if (excess) return { problems: [{ path: [], message: excess }], warnings: [] };
  }
  if (problems.length > 0) return { problems, warnings };

  const budget = new StepBudget();
  return { problems: parts.flatMap((part) => sampleProblems(part, budget)), warnings };
}

function limitProblem(depth: number, schemas: number, instructions: number): string | undefined {
  if (depth > MAX_DEPTH) return `nests more than ${MAX_DEPTH} schemas deep; flatten it`;
  if (schemas > MAX_SCHEMAS) return `holds more than ${MAX_SCHEMAS} schemas; split the variable`;
  if (instructions > MAX_PATTERN_INSTRUCTIONS)
    return "has patterns that are too large; shorten them";
  return undefined;
}

function* keywordProblems(schema: Schema): Iterable<Problem> {
  const { error } = keywords.safeParse(schema);
  if (error) {
    yield* error.issues.map(({ path, message }) => ({
      path: path.filter((step) => typeof step !== "symbol"),
      message,
    }));
    return;
  }
  for (const name of Object.keys(schema)) {
    if (Object.hasOwn(keywords.shape, name)) continue;
    yield { path: [name], message: `"${name}" is not a keyword of a variable's schema; remove it` };
  }
  const message = patternProblem(schema);
  if (message) yield { path: ["pattern"], message };
}

function patternProblem(schema: Schema): string | undefined {
  if (!schema.pattern) return undefined;
  if (schema.pattern.length > MAX_PATTERN_LENGTH) {
    return `must have at most ${MAX_PATTERN_LENGTH} characters`;
  }
  try {
    patternOf(schema);
    return undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return `is not a regular expression in Go's syntax: ${error.message}`;
  }
}

function* structureProblems({ schema, isBranch }: Subschema): Iterable<Problem> {
  if (isBranch) {
    if (schema.default === undefined) return;
    yield { path: ["default"], message: "has no effect within allOf, anyOf, oneOf or not" };
    return;
  }
  const needsNoType =
    schema["x-kubernetes-int-or-string"] || schema["x-kubernetes-preserve-unknown-fields"];
  if (!schema.type && !needsNoType) yield { path: ["type"], message: "is required" };
  if (schema.type === "array" && !schema.items) {
    yield { path: ["items"], message: "is required for an array" };
  }
  if (schema.properties && schema.additionalProperties) {
    yield { path: ["additionalProperties"], message: "cannot be used together with properties" };
  }
}

function* unenforced(schema: Schema): Iterable<Problem> {
  const { format, "x-kubernetes-validations": rules = [] } = schema;
  if (format && !FORMATS.has(format) && !DESCRIPTIVE_FORMATS.has(format)) {
    yield { path: ["format"], message: `the format "${format}" is not enforced` };
  }
  for (const [index, { rule }] of rules.entries()) {
    yield {
      path: ["x-kubernetes-validations", index],
      message: `the rule ${JSON.stringify(rule)} is not enforced, because Slipway does not evaluate CEL`,
    };
  }
}

function* subschemasOf({ schema, path, depth, isBranch }: Subschema): Iterable<Subschema> {
  const part = (inner: Schema, steps: FieldPath, branches: boolean): Subschema => ({
    schema: inner,
    path: [...path, ...steps],
    depth: depth + 1,
    isBranch: isBranch || branches,
  });
  for (const [name, inner] of Object.entries(schema.properties ?? {})) {
    yield part(inner, ["properties", name], false);
  }
  for (const keyword of ["items", "additionalProperties", "not"] as const) {
    const inner = schema[keyword];
    if (inner) yield part(inner, [keyword], keyword === "not");
  }
  for (const keyword of ["allOf", "anyOf", "oneOf"] as const) {
    for (const [index, inner] of (schema[keyword] ?? []).entries()) {
      yield part(inner, [keyword, index], true);
    }
  }
}

function sampleProblems({ schema, path }: Subschema, budget: StepBudget): Problem[] {
  return (["default", "example"] as const)
    .filter((keyword) => schema[keyword] !== undefined)
    .flatMap((keyword) =>
      under([...path, keyword], checkValue(schema[keyword], schema, budget).problems),
    );
}
