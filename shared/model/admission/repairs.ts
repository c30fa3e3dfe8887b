import { fieldAt } from "../json/json-values.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import type { FieldPath, Problem } from "../problem.ts";

/**
 * A change made to a faulty document so that the rest of it can be checked. Whatever a repair
 * may itself have broken is not reported: the user would look for a mistake that is not there.
 */
export interface Repair {
  /** The field that was dropped, or that a misspelt field was renamed to. */
  field: FieldPath;
  /** Nothing at or under this path can be checked reliably any more. */
  affected: FieldPath;
}

/** Removes the field that holds a bad value. A list goes whole, so that no index shifts. */
export function dropField(document: unknown, path: FieldPath): Repair | undefined {
  const field = path.slice(0, path.findLastIndex((step) => typeof step === "string") + 1);
  const affected = field.slice(0, -1);
  const parent = fieldAt(document, affected);
  const name = field.at(-1);
  if (name === undefined || !isJsonObject(parent) || !Object.hasOwn(parent, name)) return undefined;
  delete parent[name];
  return { field, affected };
}

/** Removes an unknown field, and gives its value to the one that was meant if that is absent. */
export function renameField(
  document: unknown,
  path: FieldPath,
  meant: string | undefined,
): Repair | undefined {
  const parent = fieldAt(document, path.slice(0, -1));
  const name = path.at(-1);
  if (name === undefined || !isJsonObject(parent)) return undefined;
  const value = parent[name];
  delete parent[name];
  if (meant === undefined || Object.hasOwn(parent, meant)) return undefined;
  parent[meant] = value;
  const field = [...path.slice(0, -1), meant];
  return { field, affected: field };
}

/** Leaves out the problems under a path that a repair affected, or about a repaired field's parents. */
export function withoutRepairEffects(problems: Problem[], repairs: readonly Repair[]): Problem[] {
  if (repairs.length === 0) return problems;
  const affected = new Set(repairs.map((repair) => JSON.stringify(repair.affected)));
  const ancestors = new Set(repairs.flatMap(({ field }) => prefixesOf(field)));
  return problems.filter(
    ({ path }) =>
      !ancestors.has(JSON.stringify(path)) &&
      !prefixesOf(path).some((prefix) => affected.has(prefix)),
  );
}

/**
 * Leaves out the problems that quote a default which took a dropped value's place, such as an
 * overlap with a subnet's default range. These can turn up anywhere in the object.
 */
export function withoutSubstitutedDefaults(
  problems: Problem[],
  repairs: readonly Repair[],
  { given, defaulted }: { given: unknown; defaulted: unknown },
): Problem[] {
  const dropped = repairs.filter(({ field }) => fieldAt(given, field) === undefined);
  const substitutes = [
    ...new Set(dropped.flatMap(({ field }) => textsIn(fieldAt(defaulted, field)))),
  ];
  return problems.filter(({ message }) => !substitutes.some((text) => message.includes(text)));
}

function prefixesOf(path: FieldPath): string[] {
  return Array.from({ length: path.length + 1 }, (_, end) => JSON.stringify(path.slice(0, end)));
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return value === "" ? [] : [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
