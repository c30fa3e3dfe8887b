import { z } from "zod";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { Reference } from "../../../model/kind.ts";
import { keyOf, type Manifest } from "../../../model/object.ts";
import type { Problem } from "../../../model/problem.ts";
import { checkSpec, readSpec } from "../objects.ts";
import { DELETED } from "../readiness.ts";
import type { AddonType } from "../summary-job.ts";
import { forgetSet } from "./binding.ts";
import { setSchema, sourceSchema } from "./schema.ts";

export const resourceSetType: AddonType = {
  conditionType: "ResourcesApplied",
  check: (set) => readSpec(setSchema, set),
  // As upstream, what a set has applied stays in the clusters.
  cleanUp: (context) => forgetSet(context).then(() => DELETED),
};

export function setProblems(set: Manifest): Problem[] {
  return checkSpec(setSchema, set).problems;
}

/** They begin with enrolment, which thereby indexes them for a set that an older release stored. */
export function sourceReferences(set: Manifest): Reference[] {
  if (!isEnrolled(set)) return [];
  const { namespace } = keyOf(set);
  const sources = z.array(sourceSchema).max(100).safeParse(valueAt(set, "spec.resources")).data;
  return (sources ?? []).map((source) => ({
    target: { group: "", namespace, ...source },
    watches: true,
  }));
}
