import type { TrafficSplit } from "../routers/router.ts";
import {
  HASH_LABEL,
  hashOf,
  MANAGED_BY,
  selectedBy,
  availableOf,
  type Write,
  type Service,
} from "./objects.ts";
import { stableCapacityForReturn } from "./stable-capacity.ts";
import {
  availablePods,
  capacity,
  hasRouterSeen,
  serviceShare,
  type ReleaseState,
} from "./state.ts";

/** The weight to write now. It is the goal's once the gate is open and the canary has its pods. */
export function wantedWeight(state: ReleaseState): number {
  const { goal, snapshot } = state;
  if (selectedBy(snapshot.canaryService) !== goal.canary) return 0;
  if (goal.isGateClosed) return Math.min(goal.heldWeight, serviceShare(state, "canary"));
  return availablePods(state, goal.canary) >= goal.canaryPods ? goal.weight : goal.heldWeight;
}

/** Moves each split towards the wanted weight, raising neither side beyond its pods' capacity. */
export function weightWrites(state: ReleaseState): Write[] {
  const { snapshot, goal, checkpoint } = state;
  const wanted = wantedWeight(state);
  const isStableInPlace =
    snapshot.stableService !== undefined &&
    (selectedBy(snapshot.stableService) ?? goal.stable) === goal.stable &&
    hasRouterSeen(state, checkpoint.stableMovedAt);
  const stableCapacity = isStableInPlace ? stableCapacityForReturn(state) : 0;
  const canaryCapacity = goal.isGateClosed ? 0 : Math.min(wanted, capacity(state, goal.canary));

  return snapshot.splits.flatMap((split) => {
    const least = 100 - Math.max(split.shares.stable, stableCapacity);
    const most = Math.max(split.shares.canary, canaryCapacity);
    return least > most ? [] : weightWrite(split, Math.min(most, Math.max(least, wanted)));
  });
}

export function weightWrite(split: TrafficSplit, weight: number): Write[] {
  if (split.hasWeight(weight)) return [];
  const summary = `${split.label}: ${100 - weight}% stable, ${weight}% canary`;
  return [{ verb: "setWeight", object: split, weight, summary }];
}

/** A new selector moves all of the Service's traffic, so its pods must be able to carry that. */
export function selectorWrites(state: ReleaseState): Write[] {
  const { rollout, snapshot, goal } = state;
  const hasPods = (hash: string): boolean =>
    availablePods(state, hash) >= Math.min(1, rollout.spec.replicas);

  const stableMayMove = hasPods(goal.serving) && canTakeStableService(state);

  const canaryShare = serviceShare(state, "canary");
  const canaryMayMove =
    !goal.isGateClosed &&
    canaryShare <= goal.weight &&
    capacity(state, goal.canary) >= canaryShare &&
    (hasPods(goal.canary) || goal.canary === goal.stable);
  return [
    ...(stableMayMove ? selectorWrite(state, snapshot.stableService, goal.serving) : []),
    ...(canaryMayMove ? selectorWrite(state, snapshot.canaryService, goal.canary) : []),
  ];
}

function canTakeStableService(state: ReleaseState): boolean {
  const { snapshot, goal } = state;
  const selected = selectedBy(snapshot.stableService);
  const share = serviceShare(state, "stable");
  const needed = selected ? Math.min(share, capacity(state, selected)) : 100;
  if (goal.serving !== goal.stable) {
    return !goal.isGateClosed && capacity(state, goal.serving) >= needed;
  }
  const hasCanaryPods = snapshot.replicaSets.some(
    (set) => hashOf(set) !== goal.stable && availableOf(set) > 0,
  );
  if (selected || hasCanaryPods) return stableCapacityForReturn(state) >= Math.min(share, needed);
  // Until it is first pinned, the Service may be served by pods that are not the Rollout's at all.
  return capacity(state, goal.stable) >= needed;
}

function selectorWrite(state: ReleaseState, service: Service | undefined, hash: string): Write[] {
  if (!service) return [];
  const owner = state.rollout.metadata.name;
  const { name, annotations } = service.metadata;
  if (selectedBy(service) === hash && annotations?.[MANAGED_BY] === owner) return [];
  const patch = {
    metadata: { annotations: { [MANAGED_BY]: owner } },
    spec: { selector: { [HASH_LABEL]: hash } },
  };
  const summary = `Service ${name} selects ${hash}`;
  return [{ verb: "patch", plural: "services", object: service, patch, summary }];
}
