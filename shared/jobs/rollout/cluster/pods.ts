import { SECOND, timestamp } from "../../../runtime/clock.ts";
import { podsFor } from "../release/capacity.ts";
import { isRouted } from "../strategies/index.ts";
import type { PodCounts } from "../strategies/strategy.ts";
import { newReplicaSet } from "./revisions.ts";
import {
  availableOf,
  hashOf,
  OWNER,
  replicasOf,
  REVISION,
  SCALE_DOWN_DEADLINE,
  selectedBy,
  TEMPLATE,
  type Write,
  type ReplicaSet,
} from "./objects.ts";
import { replicaSetOf } from "./snapshot.ts";
import { stablePodsForReturn } from "./stable-capacity.ts";
import {
  availablePods,
  capacity,
  hasRouterSeen,
  podCountsAt,
  podShare,
  type ReleaseState,
} from "./state.ts";
import { wantedWeight } from "./traffic.ts";

const DEFAULT_HISTORY_LIMIT = 10;

export function wantedPods(state: ReleaseState, set: ReplicaSet): number {
  const { goal, checkpoint, now } = state;
  const hash = hashOf(set);
  if (hash === goal.stable) return wantedCounts(state).stable;
  if (hash === goal.canary) return wantedCounts(state).canary;
  const delay = checkpoint.reprieves[hash];
  return delay && now < (delay.until ?? Infinity) ? replicasOf(set) : 0;
}

function wantedCounts(state: ReleaseState): PodCounts {
  const { rollout, snapshot, goal } = state;
  const { spec } = rollout;
  const { stable } = podCountsAt(state, isRouted(spec) ? wantedWeight(state) : goal.weight);
  if (isRouted(spec) || !goal.isGateClosed) return { canary: goal.canaryPods, stable };

  // With no router, every ready pod gets traffic, so a closed gate removes those still starting.
  const kept = Math.max(
    podCountsAt(state, goal.heldWeight).canary,
    availablePods(state, goal.canary),
  );
  const canary = Math.min(goal.canaryPods, replicasOf(replicaSetOf(snapshot, goal.canary)), kept);
  const current = Math.min(replicasOf(replicaSetOf(snapshot, goal.stable)), spec.replicas);
  return { canary, stable: Math.max(stable, current, spec.replicas - canary) };
}

/** A delay starts once the pods have no traffic, and stable can carry all of it. */
export function startScaleDownDelays(state: ReleaseState): void {
  const { checkpoint, snapshot, goal, now } = state;
  for (const [hash, delay] of Object.entries(checkpoint.reprieves)) {
    const isSpare = podShare(state, hash) === 0 && capacity(state, goal.stable) === 100;
    if (replicasOf(replicaSetOf(snapshot, hash)) === 0) delete checkpoint.reprieves[hash];
    else if (isSpare && delay.seconds !== undefined && snapshot.blockers.length === 0) {
      delay.until ??= now + delay.seconds * SECOND;
    }
  }
}

export function replicaSetWrites(state: ReleaseState): Write[] {
  const { rollout, release, snapshot } = state;
  const object = newReplicaSet(rollout, release);
  const summary = `ReplicaSet ${object.metadata.name} is made`;
  const create: Write = { verb: "create", plural: "replicasets", object, summary };
  const isMissing = !replicaSetOf(snapshot, release.hash) && !release.aborted;
  return [
    ...snapshot.replicaSets.flatMap((set) => scaleWrite(state, set)),
    ...(isMissing ? [create] : []),
    ...snapshot.replicaSets.flatMap((set) => annotationWrite(state, set)),
    ...pruneWrites(state),
  ];
}

function scaleWrite(state: ReleaseState, set: ReplicaSet): Write[] {
  const current = replicasOf(set);
  const wanted = wantedPods(state, set);
  const replicas =
    wanted > current
      ? Math.max(current, Math.min(wanted, maxPods(state, set)))
      : Math.min(current, Math.max(wanted, minPods(state, set)));
  if (replicas === current) return [];
  const summary = `ReplicaSet ${set.metadata.name}: from ${current} to ${replicas} pods`;
  const patch = { spec: { replicas } };
  return [{ verb: "patch", plural: "replicasets", object: set, patch, summary }];
}

function maxPods({ rollout: { spec }, strategy, snapshot }: ReleaseState, set: ReplicaSet): number {
  // The status still counts terminating pods, which would be mistaken for new ones.
  if ((set.status?.availableReplicas ?? 0) > replicasOf(set)) return 0;
  if (isRouted(spec)) return Infinity;
  const others = snapshot.replicaSets.filter((other) => other !== set);
  return spec.replicas + strategy.surgeLimits(spec.replicas).maxSurge - sum(others.map(replicasOf));
}

function minPods(state: ReleaseState, set: ReplicaSet): number {
  const { rollout, strategy, snapshot, checkpoint } = state;
  const { spec } = rollout;
  if (!isRouted(spec)) {
    const others = snapshot.replicaSets.filter((other) => other !== set);
    const isWithdrawn = hashOf(set) !== state.goal.canary;
    const podsOf = (other: ReplicaSet): number =>
      isWithdrawn && hashOf(other) === state.goal.stable
        ? stablePodsForReturn(state)
        : availableOf(other);
    const { maxUnavailable } = strategy.surgeLimits(spec.replicas);
    const needed = spec.replicas - maxUnavailable - sum(others.map(podsOf));
    // A ReplicaSet removes its unready pods first.
    return Math.min(availableOf(set), needed);
  }
  // A split that cannot be read may still be sending these pods traffic.
  const isKnown =
    snapshot.blockers.length === 0 && hasRouterSeen(state, checkpoint.trafficChangedAt);
  const share = podShare(state, hashOf(set));
  const isLeaving = ![state.goal.stable, state.goal.canary].includes(hashOf(set));
  return !isKnown || (isLeaving && share > 0) ? Infinity : podsFor(spec.replicas, share);
}

/** None of this touches the pod template, so adoption restarts no pod. */
function annotationWrite({ rollout, release, checkpoint }: ReleaseState, set: ReplicaSet): Write[] {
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
  const isAnnotated = Object.entries(annotations).every(
    ([key, value]) => (live[key] ?? null) === value,
  );
  if (isAnnotated && minReadySeconds === current) return [];
  const patch = { metadata: { annotations }, spec: { minReadySeconds } };
  const summary = `ReplicaSet ${name} is ${live[OWNER] ? "annotated" : "adopted"}`;
  return [{ verb: "patch", plural: "replicasets", object: set, patch, summary }];
}

function pruneWrites({ rollout, release, goal, snapshot }: ReleaseState): Write[] {
  const { revisionHistoryLimit: limit = DEFAULT_HISTORY_LIMIT } = rollout.spec;
  const selected = [snapshot.stableService, snapshot.canaryService].map(selectedBy);
  const inUse = new Set([release.hash, goal.stable, ...selected]);
  const old = snapshot.replicaSets.filter((set) => !inUse.has(hashOf(set)));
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
