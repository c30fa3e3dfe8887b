import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { FieldPath } from "../../../model/problem.ts";
import type { StepBudget } from "./budget.ts";
import { type Schema, schemaOfField } from "./schema.ts";

/** Chooses the default at a path in a value: the schema's, or one that the Cluster has kept. */
export type ChooseDefault = (path: FieldPath, offered: unknown) => unknown;

interface Defaulting {
  budget: StepBudget;
  choose?: ChooseDefault | undefined;
}

/** As in Kubernetes, null counts as absent, and the fields of an absent map get no defaults. */
export function withDefaults(
  given: unknown,
  schema: Schema | undefined,
  defaulting: Defaulting,
  path: FieldPath = [],
): unknown {
  defaulting.budget.spend(1);
  if (!schema) return given;
  const value = given ?? defaultOf(schema, defaulting, path) ?? given;
  if (Array.isArray(value)) {
    return value.map((item, at) => withDefaults(item, schema.items, defaulting, [...path, at]));
  }
  if (!isJsonObject(value)) return value;

  const absent = Object.keys(schema.properties ?? {}).map((name) => [name, undefined] as const);
  const fields = [...new Map<string, unknown>([...absent, ...Object.entries(value)])]
    .map(([name, field]) => [
      name,
      withDefaults(field, schemaOfField(schema, name), defaulting, [...path, name]),
    ])
    .filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields);
}

function defaultOf(schema: Schema, { budget, choose }: Defaulting, path: FieldPath): unknown {
  const value = choose ? choose(path, schema.default) : schema.default;
  // A long list can repeat a large default.
  budget.spendOnText(JSON.stringify(value ?? null).length);
  return value;
}
