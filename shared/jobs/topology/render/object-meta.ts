import { z } from "zod";
import { CHANGED_BY, IMPORTED } from "../../../model/annotations.ts";
import { groupOf } from "../../../model/object.ts";
import {
  CLONED_FROM_GROUP_KIND,
  CLONED_FROM_NAME,
  CLUSTER_NAME,
  DEFER_UPGRADE,
  HOLD_UPGRADE_SEQUENCE,
  TOPOLOGY_OWNED,
} from "../../../model/cluster-api/labels.ts";
import type { ObjectMeta, TemplateRef } from "../model.ts";
import { RenderFailure } from "./failure.ts";

/** Annotations that apply only where they are written, and are not copied to generated objects. */
const NOT_PROPAGATED = new Set([
  DEFER_UPGRADE,
  HOLD_UPGRADE_SEQUENCE,
  CHANGED_BY,
  IMPORTED,
  "kubectl.kubernetes.io/last-applied-configuration",
  "cluster.x-k8s.io/conversion-data",
]);

const texts = z.record(z.string(), z.string()).optional();
const objectMeta = z.object({ labels: texts, annotations: texts }).optional();

/** Later layers win. A map that would be empty is left out. */
export function mergeObjectMeta(...layers: (ObjectMeta | undefined)[]): ObjectMeta {
  const labels = layers.flatMap((layer) => Object.entries(layer?.labels ?? {}));
  const annotations = layers
    .flatMap((layer) => Object.entries(layer?.annotations ?? {}))
    .filter(([name]) => !NOT_PROPAGATED.has(name));
  return {
    ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
    ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
  };
}

export function ownedBy(clusterName: string): ObjectMeta {
  return { labels: { [CLUSTER_NAME]: clusterName, [TOPOLOGY_OWNED]: "" } };
}

export function clonedFrom({ apiVersion, kind, name }: TemplateRef): ObjectMeta {
  const groupKind = `${kind}.${groupOf(apiVersion)}`;
  return { annotations: { [CLONED_FROM_NAME]: name, [CLONED_FROM_GROUP_KIND]: groupKind } };
}

/** Metadata within a template's spec, which no schema has checked. */
export function readObjectMeta(
  value: unknown,
  ref: TemplateRef,
  place: string,
): ObjectMeta | undefined {
  const { data, success } = objectMeta.safeParse(value);
  if (success) return data;
  throw new RenderFailure(
    "InvalidClass",
    `${ref.kind} ${ref.name}, once patched: the labels and annotations of ${place} must be maps of strings`,
  );
}
