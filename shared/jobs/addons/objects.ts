import type { z } from "zod";
import { waiting } from "../../engine/conditions.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ListScope, ObjectReader } from "../../engine/pipeline.ts";
import { plainData } from "../../model/admission/plain-data.ts";
import { checkShape } from "../../model/admission/shape.ts";
import { PAUSED } from "../../model/cluster-api/labels.ts";
import { conditionsOf } from "../../model/condition.ts";
import type { Manifest, ObjectKey, OwnerReference, StoredObject } from "../../model/object.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { firstFew } from "../../runtime/first-few.ts";
import type { Readiness } from "./readiness.ts";

export const ADDONS = "addons.cluster.x-k8s.io";

export const ANNOTATED_PAUSED = waiting("Paused", `it is annotated ${PAUSED}`);

export function isAnnotatedPaused({ metadata }: Manifest): boolean {
  return metadata.annotations?.[PAUSED] !== undefined;
}

/** The key of an add-on object in the same namespace as another object. */
export function addonKey({ metadata }: Manifest, kind: string, name: string): ObjectKey {
  return { group: ADDONS, kind, namespace: metadata.namespace ?? "", name };
}

export async function listObjects(
  objects: ObjectReader,
  scope: ListScope,
): Promise<StoredObject[]> {
  const found: StoredObject[] = [];
  for await (const object of objects.list?.(scope) ?? []) found.push(object);
  return found;
}

/** The add-on objects of one kind in the same namespace as another object. */
export function listAddons(
  objects: ObjectReader,
  { metadata: { namespace = "" } }: Manifest,
  kind: string,
): Promise<StoredObject[]> {
  return listObjects(objects, { group: ADDONS, kind, namespace });
}

/** These kinds store any spec. It is returned only if it has no problems. */
export function checkSpec<Spec>(
  schema: z.ZodType<{ spec: Spec }>,
  { spec }: Manifest,
): { spec: Spec | undefined; problems: Problem[] } {
  // The check repairs what it is given, so it gets a copy.
  const { value, problems } = checkShape(schema, plainData({ spec }).data);
  return { spec: problems.length === 0 ? value?.spec : undefined, problems };
}

/** Throws Blocked, naming each field that cannot be acted on. */
export function readSpec<Spec>(schema: z.ZodType<{ spec: Spec }>, object: Manifest): Spec {
  const { spec, problems } = checkSpec(schema, object);
  if (spec) return spec;
  throw invalidSpec(problems);
}

export function invalidSpec(problems: Problem[]): Blocked {
  return new Blocked("InvalidSpec", firstFew(problems.map(formatProblem), 5).join("; "));
}

export function ownerReferenceTo({ apiVersion, kind, metadata }: StoredObject): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid };
}

/** An object's Ready condition, if that describes its current generation. */
export function currentReadiness(object: StoredObject): Readiness | undefined {
  const condition = conditionsOf(object).find(({ type }) => type === "Ready");
  if (condition?.observedGeneration !== object.metadata.generation) return undefined;
  const { type: _type, observedGeneration: _seen, lastTransitionTime: _at, ...rest } = condition;
  return rest;
}
