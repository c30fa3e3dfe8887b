import type { RolloutCheckpoint } from "../checkpoint.ts";
import { progressDeadlineOf } from "../release/advance.ts";
import { capacityOf, podsFor } from "../release/capacity.ts";
import type { RolloutSpec } from "../schema.ts";
import { strategyOf } from "../strategies/index.ts";
import type { Goal } from "../strategies/strategy.ts";
import { inferStable } from "./revisions.ts";
import { availableOf, replicasOf, type ReplicaSet } from "./objects.ts";
import { replicaSetOf, type ClusterSnapshot } from "./snapshot.ts";
import { availablePods, type ReleaseState } from "./state.ts";

// Decides when the stable revision can take traffic back from a canary. An unready stable pod
// must not keep a bad canary serving, but pods that the release removed have to return first.

/** Records that stable is scaled down, until it has grown back or the progress deadline has passed. */
export function trackStableSize({
  rollout: { spec },
  snapshot,
  goal,
  checkpoint,
  now,
}: ReleaseState): void {
  const set = replicaSetOf(snapshot, goal.stable);
  const pods = replicasOf(set);
  const unavailable = pods - availableOf(set);
  const before = checkpoint.scaledDownStable;
  const isGrowing =
    before &&
    pods > before.pods &&
    unavailable > before.unavailable &&
    now < before.seenAt + progressDeadlineOf(spec);
  if (isGrowing) return;

  const shrinks = before || strategyOf(spec).scalesStableDown;
  const isScaledDown = shrinks && hasOtherPods(snapshot, set) && pods < spec.replicas;
  checkpoint.scaledDownStable = isScaledDown ? { pods, unavailable, seenAt: now } : undefined;
}

/**
 * Neither Argo nor Slipway's first version recorded a scale-down. So on the first reading of the
 * cluster, stable's unready pods count as still starting if a release may have removed them.
 * Call it before `trackReplicas`.
 */
export function inferScaledDownStable(
  spec: RolloutSpec,
  checkpoint: RolloutCheckpoint,
  snapshot: ClusterSnapshot,
  now: number,
): void {
  const isFirstReading = checkpoint.replicas === undefined;
  const isInMidStep = (checkpoint.release?.weight ?? 0) > 0;
  if (!isFirstReading || isInMidStep || !strategyOf(spec).scalesStableDown) return;
  const set = replicaSetOf(snapshot, checkpoint.stable ?? inferStable(snapshot));
  if (!hasOtherPods(snapshot, set)) return;
  const seenAt = checkpoint.busyAt ?? now;
  checkpoint.scaledDownStable = { pods: availableOf(set), unavailable: 0, seenAt };
}

function hasOtherPods({ replicaSets }: ClusterSnapshot, set: ReplicaSet | undefined): boolean {
  return replicaSets.some((other) => other !== set && replicasOf(other) > 0);
}

/** How many pods stable counts as having when it takes traffic back. */
export function stablePodsForReturn(state: ReleaseState): number {
  const { rollout, goal, checkpoint } = state;
  const available = availablePods(state, goal.stable);
  if (available === 0) return 0;
  const { scaledDownStable } = checkpoint;
  return scaledDownStable ? available + scaledDownStable.unavailable : rollout.spec.replicas;
}

/** The percentage of the traffic that may go back to stable. */
export function stableCapacityForReturn(state: ReleaseState): number {
  return capacityOf(state.rollout.spec.replicas, stablePodsForReturn(state));
}

/**
 * While stable has no ready pod, the splits cannot go down to an early step's weight. A new canary
 * then takes over the weight that the last one had, or it could never replace it.
 */
export function goalWithoutStable(state: ReleaseState): Goal {
  const { rollout, snapshot, goal, checkpoint } = state;
  const [weight = 0, ...others] = new Set(snapshot.splits.map(({ shares }) => shares.canary));
  const before = checkpoint.scaledDownStable;
  // Stable is worth waiting for if the release scaled it down, unless all of its pods were unready.
  const mayGrowBack = before && (before.pods === 0 || before.unavailable < before.pods);
  const isDown = stableCapacityForReturn(state) === 0 && !mayGrowBack;
  if (!isDown || others.length > 0 || goal.weight === 0 || weight <= goal.weight) return goal;
  return {
    ...goal,
    weight,
    canaryPods: Math.max(goal.canaryPods, podsFor(rollout.spec.replicas, weight)),
  };
}
