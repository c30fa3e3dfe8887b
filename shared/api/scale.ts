import { z } from "zod";
import type { ScalePaths } from "../model/kind.ts";
import { patchAt, mergePatch, type JsonObject } from "../model/json/merge-patch.ts";
import { fieldAt } from "../model/json/json-values.ts";
import type { Edit } from "./bodies/patch-body.ts";
import { plainData } from "../model/admission/plain-data.ts";
import { checkMatchesTarget, metadataOf, preconditionsIn } from "./preconditions.ts";
import { checkShape } from "../model/admission/shape.ts";
import { REQUIRED } from "../model/admission/wording.ts";
import { invalid } from "./status.ts";
import type { Target } from "./target.ts";

const SCALE = { apiVersion: "autoscaling/v1", kind: "Scale" };
const SCALE_KIND = { group: "autoscaling", kind: "Scale" };

const scaleSchema = z.strictObject({
  apiVersion: z.string().optional(),
  kind: z.string().optional(),
  metadata: z.looseObject({}).optional(),
  // Go clients leave a zero out.
  spec: z.strictObject({ replicas: z.int32().min(0).default(0) }),
  status: z.unknown().optional(),
});

/** An object's replicas, as Kubernetes' Scale. */
export function scaleOf(object: JsonObject, paths: ScalePaths): JsonObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadataOf(object) ?? {};
  const countAt = (path: readonly string[]): unknown => {
    const count = fieldAt(object, path);
    return Number.isInteger(count) ? count : 0;
  };
  const desired = fieldAt(object, paths.desired) === undefined ? paths.implied : undefined;
  return {
    ...SCALE,
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: { replicas: countAt(desired ?? paths.desired) },
    status: { replicas: countAt(paths.observed), selector: fieldAt(object, paths.selector) },
  };
}

/** Turns an edit of an object's Scale into an edit of the object. */
export function editThroughScale(target: Target, paths: ScalePaths, edit: Edit): Edit {
  return (object) => mergePatch(object, patchOf(target, paths, edit(scaleOf(object, paths))));
}

/** Turns an applied Scale into a manifest of the object that holds only its replicas. */
export function appliedThroughScale(
  target: Target,
  paths: ScalePaths,
  scale: JsonObject,
): JsonObject {
  const path = ["spec", "replicas"];
  // A missing count would mean zero, as it does in a PUT.
  if ((fieldAt(scale, path) ?? undefined) === undefined) {
    throw invalid(SCALE_KIND, target.name, [{ path, message: REQUIRED }]);
  }
  return patchOf(target, paths, scale);
}

function patchOf(target: Target, paths: ScalePaths, scale: JsonObject): JsonObject {
  checkMatchesTarget(target, scale, SCALE);
  const { data, problems: dataProblems } = plainData(scale);
  const { value, problems: shapeProblems } = checkShape(scaleSchema, data);
  const problems = [...dataProblems, ...shapeProblems];
  if (!value || problems.length > 0) throw invalid(SCALE_KIND, target.name, problems);
  return { ...patchAt(paths.desired, value.spec.replicas), metadata: preconditionsIn(scale) };
}
