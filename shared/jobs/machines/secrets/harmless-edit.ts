import { isDeepStrictEqual } from "node:util";
import { LAST_APPLIED } from "../../../model/admission/apply-record.ts";
import { CHANGED_BY, DELETION_POLICY } from "../../../model/annotations.ts";
import { PAUSED } from "../../../model/cluster-api/labels.ts";
import { asStored, valueAt } from "../../../model/json/json-values.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { StoredObject } from "../../../model/object.ts";

const ANNOTATIONS = [
  CHANGED_BY,
  LAST_APPLIED,
  DELETION_POLICY,
  PAUSED,
  "cluster.x-k8s.io/delete-machine",
];

/** Scaling, pausing and deleting change how many machines there are, and not what runs on them. */
export function isHarmlessEdit(previous: StoredObject, next: StoredObject): boolean {
  return isDeepStrictEqual(guardedPart(previous), guardedPart(next));
}

function guardedPart(object: StoredObject): unknown {
  const { apiVersion: _, metadata, ...content } = asStored(object);
  const { labels = {}, annotations = {}, ownerReferences = [], finalizers = [] } = metadata;
  const deployments = valueAt(content, "spec.topology.workers.machineDeployments");
  const scaled = [content["spec"], valueAt(content, "spec.topology.controlPlane"), deployments];
  for (const block of scaled.flat()) omit(block, ["replicas"]);
  omit(content["spec"], ["paused"]);
  omit(annotations, ANNOTATIONS);
  return { content, labels, annotations, ownerReferences, finalizers };
}

function omit(block: unknown, fields: readonly string[]): void {
  if (isJsonObject(block)) for (const field of fields) Reflect.deleteProperty(block, field);
}
