import { apiVersionOf, versionOf, type Kind } from "../kind.ts";
import type { Manifest } from "../object.ts";
import { formatProblem, type Problem } from "../problem.ts";
import { fieldProblems } from "./field-problems.ts";

/** The cause of the faulty fields, where a write has merged one version's spec into another's. */
export function mixedVersionProblems(kind: Kind, object: Manifest, stored?: Manifest): Problem[] {
  const written = versionOf(object.apiVersion);
  const other = kind.versions.find((each) => each !== written);
  if (!stored || !other || kind.versioning) return [];
  const faultsIn = (version: string, each: Manifest): string[] =>
    fieldProblems(kind, { ...each, apiVersion: apiVersionOf(kind, version) }).map(formatProblem);
  const faults = faultsIn(written, object);
  if (faults.length === 0) return [];

  const isLeftOver = faultsIn(written, stored).some((fault) => faults.includes(fault));
  if (!isLeftOver || faultsIn(other, stored).length > 0) return [];
  if (faultsIn(other, object).length === 0) return [];
  const message = `is stored with the fields of ${other} and is not converted, so this write leaves fields of both versions; write it as ${other}, or move it to ${written} with one "kubectl replace" of the whole manifest`;
  return [{ path: ["spec"], message }];
}
