import type { TrafficSplit } from "../routers/router.ts";
import {
  HASH_LABEL,
  hashOf,
  MANAGED_BY,
  selectedBy,
  availableOf,
  type Move,
  type Service,
} from "./objects.ts";
import { stableCapacityForReturn } from "./stable.ts";
import { availablePods, capacity, hasRouterSeen, serviceShare, type Stage } from "./stage.ts";

/** The weight to make for now: the goal's, once the gate is open and the canary has its pods. */
export function wantedWeight(stage: Stage): number {
  const { goal, scene } = stage;
  if (selectedBy(scene.canaryService) !== goal.canary) return 0;
  if (goal.isGateClosed) return Math.min(goal.heldWeight, serviceShare(stage, "canary"));
  return availablePods(stage, goal.canary) >= goal.canaryPods ? goal.weight : goal.heldWeight;
}

/** Each split goes as near to the wanted weight as it can, with neither side raised beyond what it can take. */
export function splitMoves(stage: Stage): Move[] {
  const { scene, goal, checkpoint } = stage;
  const wanted = wantedWeight(stage);
  const isStableInPlace =
    scene.stableService !== undefined &&
    (selectedBy(scene.stableService) ?? goal.stable) === goal.stable &&
    hasRouterSeen(stage, checkpoint.stableMovedAt);
  const stableCapacity = isStableInPlace ? stableCapacityForReturn(stage) : 0;
  const canaryCapacity = goal.isGateClosed ? 0 : Math.min(wanted, capacity(stage, goal.canary));

  return scene.splits.flatMap((split) => {
    const least = 100 - Math.max(split.shares.stable, stableCapacity);
    const most = Math.max(split.shares.canary, canaryCapacity);
    return least > most ? [] : weightMove(split, Math.min(most, Math.max(least, wanted)));
  });
}

export function weightMove(split: TrafficSplit, weight: number): Move[] {
  if (split.hasWeight(weight)) return [];
  const summary = `${split.label}: ${100 - weight}% stable, ${weight}% canary`;
  return [{ verb: "setWeight", object: split, weight, summary }];
}

/** A selector takes its Service's traffic with it, so the pods that it moves to must be able to. */
export function serviceMoves(stage: Stage): Move[] {
  const { rollout, scene, goal } = stage;
  const hasPods = (hash: string): boolean =>
    availablePods(stage, hash) >= Math.min(1, rollout.spec.replicas);

  const stableMayMove = hasPods(goal.serving) && canTakeStableService(stage);

  const canaryShare = serviceShare(stage, "canary");
  const canaryMayMove =
    !goal.isGateClosed &&
    canaryShare <= goal.weight &&
    capacity(stage, goal.canary) >= canaryShare &&
    (hasPods(goal.canary) || goal.canary === goal.stable);
  return [
    ...(stableMayMove
      ? selectorMove(rollout.metadata.name, scene.stableService, goal.serving)
      : []),
    ...(canaryMayMove ? selectorMove(rollout.metadata.name, scene.canaryService, goal.canary) : []),
  ];
}

function canTakeStableService(stage: Stage): boolean {
  const { scene, goal } = stage;
  const selected = selectedBy(scene.stableService);
  const share = serviceShare(stage, "stable");
  const needed = selected ? Math.min(share, capacity(stage, selected)) : 100;
  if (goal.serving !== goal.stable) {
    return !goal.isGateClosed && capacity(stage, goal.serving) >= needed;
  }
  const hasCanaryPods = scene.replicaSets.some(
    (set) => hashOf(set) !== goal.stable && availableOf(set) > 0,
  );
  if (selected || hasCanaryPods) return stableCapacityForReturn(stage) >= Math.min(share, needed);
  // Until it is first pinned, the Service may be served by pods that are not the Rollout's at all.
  return capacity(stage, goal.stable) >= needed;
}

function selectorMove(owner: string, service: Service | undefined, hash: string): Move[] {
  if (!service) return [];
  const { name, annotations } = service.metadata;
  if (selectedBy(service) === hash && annotations?.[MANAGED_BY] === owner) return [];
  const patch = {
    metadata: { annotations: { [MANAGED_BY]: owner } },
    spec: { selector: { [HASH_LABEL]: hash } },
  };
  const summary = `Service ${name} selects ${hash}`;
  return [{ verb: "patch", plural: "services", object: service, patch, summary }];
}
