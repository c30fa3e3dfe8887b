import type { Manifest } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";

/** What Argo's controllers record on an object. None of it asks for anything. */
const BOOKKEEPING = new Set([
  "rollout.argoproj.io/revision",
  "rollout.argoproj.io/desired-replicas",
  "rollout.argoproj.io/workload-generation",
  "notified.notifications.argoproj.io",
  "argocd.argoproj.io/instance",
  "argocd.argoproj.io/tracking-id",
  "argocd.argoproj.io/installation-id",
]);

/** The first pattern that matches a key says why it is ignored. */
const REASONS: [RegExp, string][] = [
  [
    /^notifications\.argoproj\.io\//,
    "Slipway sends no notifications; watch the Rollout's events or status",
  ],
  [
    /^argo-rollouts\.argoproj\.io\/controller-instance-id$/,
    "Slipway acts on this object whichever controller it names",
  ],
  [/^([^/]+\.)?argocd[^/.]*\.argoproj\.io\//, "it is for Argo CD, and Slipway does not act on it"],
  [/^([^/]+\.)?argoproj\.io(\/|$)/, "Slipway does not act on it"],
];

/** Names each annotation and label that asks Argo for something that Slipway does not do. */
export function argoMetadataWarnings({ metadata }: Manifest): Problem[] {
  return (["annotations", "labels"] as const).flatMap((field) =>
    Object.keys(metadata[field] ?? {}).flatMap((key) => {
      const [, reason] = REASONS.find(([pattern]) => pattern.test(key)) ?? [];
      if (!reason || BOOKKEEPING.has(key)) return [];
      return { path: ["metadata", field, key], message: `is ignored: ${reason}` };
    }),
  );
}
