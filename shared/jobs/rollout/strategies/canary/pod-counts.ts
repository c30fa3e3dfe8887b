import { podsFor } from "../../release/capacity.ts";
import type { Step } from "../../release/step-schema.ts";
import type { PodCounts, SurgeLimits } from "../strategy.ts";
import type { Canary } from "./schema.ts";

type Scale = Step["setCanaryScale"];

export function podCounts(
  canary: Canary,
  replicas: number,
  weight: number,
  scale?: Scale,
): PodCounts {
  if (!canary.trafficRouting) return nearestRatio(canary, replicas, weight);
  const { dynamicStableScale, minPodsPerReplicaSet = 0 } = canary;
  const padded = (pods: number): number =>
    pods === 0 ? 0 : Math.max(pods, Math.min(minPodsPerReplicaSet, replicas));
  const needed = podsFor(replicas, weight);
  const asked = pinnedPods(replicas, scale);
  return {
    // Argo would let setCanaryScale put any weight on one pod.
    canary: asked === undefined ? padded(needed) : Math.max(asked, needed),
    stable: dynamicStableScale ? padded(podsFor(replicas, 100 - weight)) : replicas,
  };
}

/** What a setCanaryScale asks for, unless it follows the weight. */
export function pinnedPods(replicas: number, scale: Scale): number | undefined {
  return scale?.weight === undefined ? scale?.replicas : podsFor(replicas, scale.weight);
}

export function surgeLimits(canary: Canary, replicas: number): SurgeLimits {
  const inPods = (share: number | string = "25%"): number =>
    typeof share === "number" ? share : (replicas * Number.parseInt(share, 10)) / 100;
  const maxSurge = Math.ceil(inPods(canary.maxSurge));
  const maxUnavailable = Math.floor(inPods(canary.maxUnavailable));
  return { maxSurge, maxUnavailable: maxSurge === 0 && maxUnavailable === 0 ? 1 : maxUnavailable };
}

/** With no router, only the ratio of pods can come near the weight. */
function nearestRatio(config: Canary, replicas: number, weight: number): PodCounts {
  if (replicas === 0 || weight === 0) return { canary: 0, stable: replicas };
  if (weight === 100) return { canary: replicas, stable: 0 };

  const exact = (replicas * weight) / 100;
  const totals = surgeLimits(config, replicas).maxSurge > 0 ? [replicas, replicas + 1] : [replicas];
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
