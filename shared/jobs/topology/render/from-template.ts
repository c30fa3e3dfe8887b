import { fieldAt } from "../../../model/json/json-values.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import { groupOf, type Manifest } from "../../../model/object.ts";
import type { Markings } from "../model.ts";
import type { Version } from "../schema/moves.ts";
import { RenderFailure } from "./failure.ts";
import { clonedFrom, mergeMarkings, readMarkings } from "./markings.ts";
import { copyName } from "./names.ts";
import type { PatchTarget } from "./patches.ts";
import type { Scene } from "./scene.ts";

export interface Identity {
  name: string;
  markings: Markings;
}

/** The object that a template describes, once patched. */
export function objectFrom(
  scene: Scene,
  target: PatchTarget,
  { name, markings }: Identity,
): Manifest & { spec: JsonObject } {
  const { ref } = target;
  const template = fieldAt(patchedSpec(scene, target), ["template"]);
  const spec = fieldAt(template, ["spec"]) ?? {};
  if (!isJsonObject(template) || !isJsonObject(spec)) {
    const field = isJsonObject(template) ? "spec.template.spec" : "spec.template";
    throw new RenderFailure("InvalidClass", `${ref.kind} ${ref.name}: ${field} must be a map`);
  }
  const own = readMarkings(template.metadata, ref, "spec.template.metadata");
  const { namespace } = scene.cluster.metadata;
  return {
    apiVersion: ref.apiVersion,
    kind: ref.kind.replace(/Template$/, ""),
    metadata: { name, namespace, ...mergeMarkings(own, markings, clonedFrom(ref)) },
    spec,
  };
}

/** A patched copy of a machine or bootstrap template. */
export function copyOf(scene: Scene, target: PatchTarget, { name, markings }: Identity): Manifest {
  const { ref } = target;
  const own = scene.templateOf(ref).metadata;
  const { namespace } = scene.cluster.metadata;
  return {
    apiVersion: ref.apiVersion,
    kind: ref.kind,
    metadata: { name, namespace, ...mergeMarkings(own, markings, clonedFrom(ref)) },
    spec: patchedSpec(scene, target),
  };
}

/** A new name replaces machines, so a template's own labels and annotations have no part in it. */
export function nameOfCopy(scene: Scene, target: PatchTarget, stem: string): string {
  const { apiVersion, kind } = target.ref;
  return copyName(stem, { group: groupOf(apiVersion), kind, spec: patchedSpec(scene, target) });
}

/** Stands in for a copy's name while its content is worked out, because patches can mention it. */
export function placeholderName(stem: string): string {
  return copyName(stem, null);
}

/** A reference as the given contract spells it. */
export function referenceTo(
  { apiVersion, kind, metadata }: Manifest,
  contract: Version,
): JsonObject {
  const { name, namespace } = metadata;
  if (contract === "v1beta1") return { apiVersion, kind, name, namespace };
  return { apiGroup: groupOf(apiVersion), kind, name };
}

export function patchedSpec(scene: Scene, target: PatchTarget): unknown {
  return withoutNulls(scene.patcher.apply(scene.templateOf(target.ref).spec, target));
}

/** Kubernetes drops null fields, and classes rely on it: `tag: {{ .tag }}` with an empty tag. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, withoutNulls(field)]));
}
