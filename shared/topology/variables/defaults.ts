import { isJsonObject } from "../../objects/merge-patch.ts";
import type { Effort } from "./effort.ts";
import { type Schema, schemaOfField } from "./schema.ts";

/** As in Kubernetes, null counts as absent, and the fields of an absent map get no defaults. */
export function withDefaults(given: unknown, schema: Schema | undefined, effort: Effort): unknown {
  effort.spend(1);
  if (!schema) return given;
  const value = given ?? defaultOf(schema, effort) ?? given;
  if (Array.isArray(value)) return value.map((item) => withDefaults(item, schema.items, effort));
  if (!isJsonObject(value)) return value;

  const absent = Object.keys(schema.properties ?? {}).map((name) => [name, undefined] as const);
  const fields = [...new Map<string, unknown>([...absent, ...Object.entries(value)])]
    .map(([name, field]) => [name, withDefaults(field, schemaOfField(schema, name), effort)])
    .filter(([, field]) => field !== undefined);
  return Object.fromEntries(fields);
}

function defaultOf(schema: Schema, effort: Effort): unknown {
  // A long list can repeat a large default.
  effort.spendOnText(JSON.stringify(schema.default ?? null).length);
  return schema.default;
}
