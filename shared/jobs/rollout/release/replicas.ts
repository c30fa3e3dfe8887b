import type { SizedSpec, Step } from "../schema.ts";
import { isRouted } from "./steps.ts";

export interface PodCounts {
  canary: number;
  stable: number;
}

/** The fewest pods that can carry a percentage of the traffic. */
export function podsFor({ replicas }: SizedSpec, weight: number): number {
  return Math.ceil((replicas * weight) / 100);
}

/** The largest percentage of the traffic that these pods can carry. */
export function capacityOf({ replicas }: SizedSpec, pods: number): number {
  return pods >= replicas ? 100 : Math.floor((pods * 100) / replicas);
}

export function countsAt(
  spec: SizedSpec,
  weight: number,
  scale?: Step["setCanaryScale"],
): PodCounts {
  if (!isRouted(spec)) return nearestRatio(spec, weight);
  const { dynamicStableScale, minPodsPerReplicaSet = 0 } = spec.strategy.canary;
  const padded = (pods: number): number =>
    pods === 0 ? 0 : Math.max(pods, Math.min(minPodsPerReplicaSet, spec.replicas));
  const needed = podsFor(spec, weight);
  const asked = pinnedPods(spec, scale);
  return {
    // Argo would let setCanaryScale put any weight on one pod.
    canary: asked === undefined ? padded(needed) : Math.max(asked, needed),
    stable: dynamicStableScale ? padded(podsFor(spec, 100 - weight)) : spec.replicas,
  };
}

/** What a setCanaryScale asks for, unless it follows the weight. */
export function pinnedPods(spec: SizedSpec, scale: Step["setCanaryScale"]): number | undefined {
  return scale?.weight === undefined ? scale?.replicas : podsFor(spec, scale.weight);
}

/** How far the total may go above `replicas`, and the available pods below it. */
export function leewayOf({ replicas, strategy }: SizedSpec): { surge: number; gap: number } {
  const { maxSurge = "25%", maxUnavailable = "25%" } = strategy.canary;
  const inPods = (share: number | string): number =>
    typeof share === "number" ? share : (replicas * Number.parseInt(share, 10)) / 100;
  const surge = Math.ceil(inPods(maxSurge));
  const gap = Math.floor(inPods(maxUnavailable));
  return { surge, gap: surge === 0 && gap === 0 ? 1 : gap };
}

/** With no router, only the ratio of pods can come near the weight. */
function nearestRatio(spec: SizedSpec, weight: number): PodCounts {
  const { replicas } = spec;
  if (replicas === 0 || weight === 0) return { canary: 0, stable: replicas };
  if (weight === 100) return { canary: replicas, stable: 0 };

  const exact = (replicas * weight) / 100;
  const totals = leewayOf(spec).surge > 0 ? [replicas, replicas + 1] : [replicas];
  const options = totals.flatMap((total) =>
    [Math.ceil(exact), Math.floor(exact)].map((canary) => ({ canary, stable: total - canary })),
  );
  const mixed = options.filter(({ canary, stable }) => canary > 0 && stable > 0);
  const error = ({ canary, stable }: PodCounts): number =>
    Math.abs(canary * 100 - weight * (canary + stable)) / (canary + stable);
  return (mixed.length > 0 ? mixed : options).reduce((best, option) =>
    error(option) < error(best) ? option : best,
  );
}
