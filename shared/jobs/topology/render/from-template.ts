import { fieldAt } from "../../../model/json/json-values.ts";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import { groupOf, type Manifest } from "../../../model/object.ts";
import type { ObjectMeta } from "../model.ts";
import type { Version } from "../../../model/cluster-api/conversion.ts";
import { RenderFailure } from "./failure.ts";
import { clonedFrom, mergeObjectMeta, readObjectMeta } from "./object-meta.ts";
import { copyName } from "./names.ts";
import type { PatchTarget } from "./patches.ts";
import type { RenderContext } from "./context.ts";

export interface NewMetadata {
  name: string;
  objectMeta: ObjectMeta;
}

/** The object that a template describes, once patched. */
export function objectFrom(
  context: RenderContext,
  target: PatchTarget,
  { name, objectMeta }: NewMetadata,
): Manifest & { spec: JsonObject } {
  const { ref } = target;
  const template = fieldAt(patchedSpec(context, target), ["template"]);
  const spec = fieldAt(template, ["spec"]) ?? {};
  if (!isJsonObject(template) || !isJsonObject(spec)) {
    const field = isJsonObject(template) ? "spec.template.spec" : "spec.template";
    throw new RenderFailure("InvalidClass", `${ref.kind} ${ref.name}: ${field} must be a map`);
  }
  const own = readObjectMeta(template.metadata, ref, "spec.template.metadata");
  const { namespace } = context.cluster.metadata;
  return {
    apiVersion: ref.apiVersion,
    kind: ref.kind.replace(/Template$/, ""),
    metadata: { name, namespace, ...mergeObjectMeta(own, objectMeta, clonedFrom(ref)) },
    spec,
  };
}

/** A patched copy of a machine or bootstrap template. */
export function copyOf(
  context: RenderContext,
  target: PatchTarget,
  { name, objectMeta }: NewMetadata,
): Manifest {
  const { ref } = target;
  const own = context.templateOf(ref).metadata;
  const { namespace } = context.cluster.metadata;
  return {
    apiVersion: ref.apiVersion,
    kind: ref.kind,
    metadata: { name, namespace, ...mergeObjectMeta(own, objectMeta, clonedFrom(ref)) },
    spec: patchedSpec(context, target),
  };
}

/** Hashes only the type and spec: a new name replaces machines, which a label edit must not do. */
export function nameOfCopy(context: RenderContext, target: PatchTarget, stem: string): string {
  const { apiVersion, kind } = target.ref;
  return copyName(stem, { group: groupOf(apiVersion), kind, spec: patchedSpec(context, target) });
}

/** A temporary name for a copy whose content is being computed, since patches can use the name. */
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

export function patchedSpec(context: RenderContext, target: PatchTarget): unknown {
  return withoutNulls(context.patcher.apply(context.templateOf(target.ref).spec, target));
}

/** Kubernetes drops null fields, and classes rely on it: `tag: {{ .tag }}` with an empty tag. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(fields.map(([name, field]) => [name, withoutNulls(field)]));
}
