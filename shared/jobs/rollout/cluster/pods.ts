import { SECOND, timestamp } from "../../../runtime/clock.ts";
import { podsFor } from "../release/replicas.ts";
import { isRouted } from "../strategies/index.ts";
import type { PodCounts } from "../strategies/strategy.ts";
import { newReplicaSet } from "./identify.ts";
import {
  availableOf,
  hashOf,
  OWNER,
  replicasOf,
  REVISION,
  SCALE_DOWN_DEADLINE,
  selectedBy,
  TEMPLATE,
  type Move,
  type ReplicaSet,
} from "./objects.ts";
import { setOf } from "./scene.ts";
import { stablePodsForReturn } from "./stable.ts";
import {
  availablePods,
  capacity,
  hasRouterSeen,
  podCountsAt,
  podShare,
  type Stage,
} from "./stage.ts";
import { wantedWeight } from "./traffic.ts";

const DEFAULT_HISTORY_LIMIT = 10;

export function wantedPods(stage: Stage, set: ReplicaSet): number {
  const { goal, checkpoint, now } = stage;
  const hash = hashOf(set);
  if (hash === goal.stable) return wantedCounts(stage).stable;
  if (hash === goal.canary) return wantedCounts(stage).canary;
  const reprieve = checkpoint.reprieves[hash];
  return reprieve && now < (reprieve.until ?? Infinity) ? replicasOf(set) : 0;
}

function wantedCounts(stage: Stage): PodCounts {
  const { rollout, scene, goal } = stage;
  const { spec } = rollout;
  const { stable } = podCountsAt(stage, isRouted(spec) ? wantedWeight(stage) : goal.weight);
  if (isRouted(spec) || !goal.isGateClosed) return { canary: goal.canaryPods, stable };

  // With no router, pods are traffic. Those still starting go, since nothing else can hold them back.
  const kept = Math.max(
    podCountsAt(stage, goal.heldWeight).canary,
    availablePods(stage, goal.canary),
  );
  const canary = Math.min(goal.canaryPods, replicasOf(setOf(scene, goal.canary)), kept);
  const current = Math.min(replicasOf(setOf(scene, goal.stable)), spec.replicas);
  return { canary, stable: Math.max(stable, current, spec.replicas - canary) };
}

/** A delay counts from when the pods' traffic has gone, and stable can do without them. */
export function startReprieves(stage: Stage): void {
  const { checkpoint, scene, goal, now } = stage;
  for (const [hash, reprieve] of Object.entries(checkpoint.reprieves)) {
    const isSpare = podShare(stage, hash) === 0 && capacity(stage, goal.stable) === 100;
    if (replicasOf(setOf(scene, hash)) === 0) delete checkpoint.reprieves[hash];
    else if (isSpare && reprieve.seconds !== undefined && scene.obstacles.length === 0) {
      reprieve.until ??= now + reprieve.seconds * SECOND;
    }
  }
}

export function podMoves(stage: Stage): Move[] {
  const { rollout, release, scene } = stage;
  const object = newReplicaSet(rollout, release);
  const summary = `ReplicaSet ${object.metadata.name} is made`;
  const create: Move = { verb: "create", plural: "replicasets", object, summary };
  const isMissing = !setOf(scene, release.hash) && !release.aborted;
  return [
    ...scene.replicaSets.flatMap((set) => scaleMove(stage, set)),
    ...(isMissing ? [create] : []),
    ...scene.replicaSets.flatMap((set) => markMove(stage, set)),
    ...historyMoves(stage),
  ];
}

function scaleMove(stage: Stage, set: ReplicaSet): Move[] {
  const current = replicasOf(set);
  const wanted = wantedPods(stage, set);
  const replicas =
    wanted > current
      ? Math.max(current, Math.min(wanted, mostPods(stage, set)))
      : Math.min(current, Math.max(wanted, fewestPods(stage, set)));
  if (replicas === current) return [];
  const summary = `ReplicaSet ${set.metadata.name}: from ${current} to ${replicas} pods`;
  const patch = { spec: { replicas } };
  return [{ verb: "patch", plural: "replicasets", object: set, patch, summary }];
}

function mostPods({ rollout: { spec }, strategy, scene }: Stage, set: ReplicaSet): number {
  // Its status still counts pods that are going, and they would pass for the new ones.
  if ((set.status?.availableReplicas ?? 0) > replicasOf(set)) return 0;
  if (isRouted(spec)) return Infinity;
  const others = scene.replicaSets.filter((other) => other !== set);
  return spec.replicas + strategy.surgeLimits(spec.replicas).maxSurge - sum(others.map(replicasOf));
}

function fewestPods(stage: Stage, set: ReplicaSet): number {
  const { rollout, strategy, scene, checkpoint } = stage;
  const { spec } = rollout;
  if (!isRouted(spec)) {
    const others = scene.replicaSets.filter((other) => other !== set);
    const isWithdrawn = hashOf(set) !== stage.goal.canary;
    const podsOf = (other: ReplicaSet): number =>
      isWithdrawn && hashOf(other) === stage.goal.stable
        ? stablePodsForReturn(stage)
        : availableOf(other);
    const { maxUnavailable } = strategy.surgeLimits(spec.replicas);
    const needed = spec.replicas - maxUnavailable - sum(others.map(podsOf));
    // A ReplicaSet removes its unready pods first.
    return Math.min(availableOf(set), needed);
  }
  // A split that cannot be read may be sending them anything.
  const isKnown = scene.obstacles.length === 0 && hasRouterSeen(stage, checkpoint.trafficChangedAt);
  const share = podShare(stage, hashOf(set));
  const isLeaving = ![stage.goal.stable, stage.goal.canary].includes(hashOf(set));
  return !isKnown || (isLeaving && share > 0) ? Infinity : podsFor(spec.replicas, share);
}

/** None of this touches the pod template, so adoption restarts no pod. */
function markMove({ rollout, release, checkpoint }: Stage, set: ReplicaSet): Move[] {
  const { name, annotations: live = {} } = set.metadata;
  const until = checkpoint.reprieves[hashOf(set)]?.until;
  const isCurrent = hashOf(set) === release.hash;
  const annotations = {
    [OWNER]: rollout.metadata.name,
    [SCALE_DOWN_DEADLINE]: until === undefined ? null : timestamp(until),
    ...(isCurrent && { [TEMPLATE]: release.template, [REVISION]: String(release.revision) }),
  };
  const current = set.spec.minReadySeconds ?? 0;
  const minReadySeconds = isCurrent ? (rollout.spec.minReadySeconds ?? 0) : current;
  const isMarked = Object.entries(annotations).every(
    ([key, value]) => (live[key] ?? null) === value,
  );
  if (isMarked && minReadySeconds === current) return [];
  const patch = { metadata: { annotations }, spec: { minReadySeconds } };
  const summary = `ReplicaSet ${name} is ${live[OWNER] ? "annotated" : "adopted"}`;
  return [{ verb: "patch", plural: "replicasets", object: set, patch, summary }];
}

function historyMoves({ rollout, release, goal, scene }: Stage): Move[] {
  const { revisionHistoryLimit: limit = DEFAULT_HISTORY_LIMIT } = rollout.spec;
  const selected = [scene.stableService, scene.canaryService].map(selectedBy);
  const inUse = new Set([release.hash, goal.stable, ...selected]);
  const old = scene.replicaSets.filter((set) => !inUse.has(hashOf(set)));
  return old
    .slice(0, Math.max(0, old.length - limit))
    .filter((set) => replicasOf(set) === 0 && !set.status?.replicas)
    .map((object) => {
      const summary = `ReplicaSet ${object.metadata.name} is past the history limit`;
      return { verb: "delete", plural: "replicasets", object, summary };
    });
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
