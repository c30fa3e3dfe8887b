import { expect } from "vitest";
import type { z } from "zod";
import { toOpenApi } from "../../../shared/api/discovery/schemas.ts";
import type { Manifest } from "../../../shared/model/object.ts";
import type { World } from "../../support/world.ts";

/** How to try one field. By default, giving it this value must change what is sent to Azure. */
export interface Trial {
  value: unknown;
  /** Other fields to set first, by path from the top, or after "." from the field's own parent. */
  given?: Record<string, unknown>;
  /** It is named in a warning or a refusal instead; or the error holds this text. */
  effect?: "warning" | "refusal" | { error: string };
}

/** The path of every field that has no fields of its own. A list's first item stands for all. */
export function fieldsOf(schema: z.ZodType): string[] {
  const walk = (node, path: string[]): string[] => {
    const shape = node.anyOf?.[0] ?? node;
    if (shape.items?.properties) return walk(shape.items, [...path, "0"]);
    if (shape.additionalProperties?.properties)
      return walk(shape.additionalProperties, [...path, "1"]);
    if (!shape.properties) return [path.join(".")];
    return Object.entries(shape.properties).flatMap(([name, child]) =>
      walk(child, [...path, name]),
    );
  };
  return walk(toOpenApi(schema), []);
}

/** The trial under the longest key that the field's path ends with. */
export function trialFor(trials: Record<string, Trial>, field: string) {
  const [key] = Object.keys(trials)
    .filter((each) => `.${field}`.endsWith(`.${each}`))
    .toSorted((a, b) => b.length - a.length);
  if (!key) throw new Error(`${field} is new: act on it, refuse it or warn of it, and add a trial`);
  return trials[key]!;
}

/** The object without and with the trial's value. */
export function beforeAndAfter<T>(object: T, field: string, { value, given = {} }: Trial): [T, T] {
  const parent = field.slice(0, field.lastIndexOf("."));
  const before = structuredClone(object);
  for (const [path, other] of Object.entries(given)) {
    set(before, path.startsWith(".") ? parent + path : path, other);
  }
  const after = structuredClone(before);
  set(after, field, value);
  return [before, after];
}

function set(object, path: string, value: unknown) {
  const [last, ...parents] = path.split(".").toReversed();
  const parent = parents.reduceRight((node, name) => (node[name] ??= {}), object);
  parent[last!] = structuredClone(value);
}

/** A plan names exactly what apply writes, as test/proof/plan.test.ts shows. */
export async function expectEffect(world: World, object: Manifest, field: string, trial: Trial) {
  const [before, after] = beforeAndAfter(object, field, trial);
  const { effect } = trial;
  if (typeof effect === "object")
    return expect(world.api.plan(after)).rejects.toThrow(effect.error);
  if (effect === "refusal") return expect(world.api.plan(after)).rejects.toThrow(written(field));

  const changed = await world.api.plan(after);
  if (effect === "warning") return expect(changed.warnings).toSatisfy(namesField(field));
  expect(changed.resources).not.toEqual((await world.api.plan(before)).resources);
}

/** A warning about the field, or about what holds it. */
export function namesField(field: string) {
  return (warnings: string[]) =>
    warnings.some((warning) => {
      const [, path] = / (spec\.\S+): (is stored only|is ignored)/.exec(` ${warning}`) ?? [];
      return path !== undefined && written(field).startsWith(path);
    });
}

function written(field: string) {
  return field.replaceAll(".0", "[0]");
}
