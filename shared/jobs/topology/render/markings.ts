import { z } from "zod";
import { CHANGED_BY } from "../../../model/annotations.ts";
import { groupOf } from "../../../model/object.ts";
import {
  CLONED_FROM_GROUP_KIND,
  CLONED_FROM_NAME,
  CLUSTER_NAME,
  DEFER_UPGRADE,
  HOLD_UPGRADE_SEQUENCE,
  TOPOLOGY_OWNED,
} from "../marks.ts";
import type { Markings, TemplateRef } from "../model.ts";
import { RenderFailure } from "./failure.ts";

/** These speak of the object or entry that bears them, and of nothing that is made from it. */
const NOT_HANDED_ON = new Set([
  DEFER_UPGRADE,
  HOLD_UPGRADE_SEQUENCE,
  CHANGED_BY,
  "kubectl.kubernetes.io/last-applied-configuration",
  "cluster.x-k8s.io/conversion-data",
]);

const texts = z.record(z.string(), z.string()).optional();
const markings = z.object({ labels: texts, annotations: texts }).optional();

/** Later layers win. A map that would be empty is left out. */
export function mergeMarkings(...layers: (Markings | undefined)[]): Markings {
  const labels = layers.flatMap((layer) => Object.entries(layer?.labels ?? {}));
  const annotations = layers
    .flatMap((layer) => Object.entries(layer?.annotations ?? {}))
    .filter(([name]) => !NOT_HANDED_ON.has(name));
  return {
    ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
    ...(annotations.length > 0 && { annotations: Object.fromEntries(annotations) }),
  };
}

export function ownedBy(clusterName: string): Markings {
  return { labels: { [CLUSTER_NAME]: clusterName, [TOPOLOGY_OWNED]: "" } };
}

export function clonedFrom({ apiVersion, kind, name }: TemplateRef): Markings {
  const groupKind = `${kind}.${groupOf(apiVersion)}`;
  return { annotations: { [CLONED_FROM_NAME]: name, [CLONED_FROM_GROUP_KIND]: groupKind } };
}

/** Metadata within a template's spec, which no schema has checked. */
export function readMarkings(
  value: unknown,
  ref: TemplateRef,
  place: string,
): Markings | undefined {
  const { data, success } = markings.safeParse(value);
  if (success) return data;
  throw new RenderFailure(
    "InvalidClass",
    `${ref.kind} ${ref.name}, once patched: the labels and annotations of ${place} must be maps of strings`,
  );
}
