import { converted, versionOf, type Kind } from "../kind.ts";
import type { Manifest } from "../object.ts";
import type { Problem } from "../problem.ts";
import { MAX_PROBLEMS } from "./limits.ts";
import { plainData } from "./plain-data.ts";
import { checkShape } from "./shape.ts";

/**
 * Each field of an object that is unknown, missing or of the wrong type, going by its kind's
 * `fields`. The caller decides whether these are warnings or errors. `stored` is the object that
 * this one replaces.
 */
export function fieldProblems(kind: Kind, object: Manifest, stored?: Manifest): Problem[] {
  const problems = problemsIn(kind, object);
  if (problems.length === 0 || !stored || stored.apiVersion === object.apiVersion) return problems;
  // An edit through another version sees the stored version's fields, where they are not converted.
  const asStored = problemsIn(kind, converted(kind, object, stored.apiVersion));
  const isKnown = kind.fields?.[versionOf(stored.apiVersion)] !== undefined;
  return isKnown && asStored.length < problems.length ? asStored : problems;
}

function problemsIn(kind: Kind, { apiVersion, spec }: Manifest): Problem[] {
  const schema = kind.fields?.[versionOf(apiVersion)];
  if (!schema) return [];
  // The check repairs what it is given, so it gets a copy.
  return checkShape(schema, plainData({ spec }).data).problems.slice(0, MAX_PROBLEMS);
}
