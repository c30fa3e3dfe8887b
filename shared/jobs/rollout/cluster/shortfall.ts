import { isRouted } from "../strategies/index.ts";
import { hashOf, replicasOf, selectedBy, type Service } from "./objects.ts";
import { wantedPods } from "./pods.ts";
import { setOf } from "./scene.ts";
import { availablePods, hasRouterSeen, podCountsAt, podShare, type Stage } from "./stage.ts";

/** What a step still waits for. Sick stable pods hold none up: the canary may be their cure. */
export function stepShortfall(stage: Stage): string | undefined {
  const { goal, scene } = stage;
  const hasCanary = goal.canary !== goal.stable;
  const canary =
    podsLacking(stage, "canary", goal.canaryPods) ?? pointing(scene.canaryService, goal.canary);
  return (hasCanary ? canary : undefined) ?? trafficLacking(stage) ?? oversizedCanary(stage);
}

/** A Rollout with no `replicas` has stable's size, so a canary sheds extra pods before it is stable. */
function oversizedCanary({ rollout, release, scene, goal }: Stage): string | undefined {
  const set =
    release.cleared && goal.canary !== goal.stable ? setOf(scene, goal.canary) : undefined;
  if (!set || replicasOf(set) <= rollout.spec.replicas) return undefined;
  return `ReplicaSet ${set.metadata.name} to scale down`;
}

/** What is still to happen before the cluster is wholly as the goal wants it, old pods aside. */
export function shortfall(stage: Stage): string | undefined {
  const { goal, scene } = stage;
  return (
    stepShortfall(stage) ??
    podsLacking(stage, "stable", podCountsAt(stage, goal.weight).stable) ??
    pointing(scene.stableService, goal.serving) ??
    pointing(scene.canaryService, goal.canary)
  );
}

/** Pods that are no longer wanted, and have yet to be told so. */
export function surplusOf(stage: Stage): string | undefined {
  const set = stage.scene.replicaSets.find((each) => replicasOf(each) > wantedPods(stage, each));
  return set && `ReplicaSet ${set.metadata.name} to scale down`;
}

/** No revision but stable gets any traffic, and the router has had time to see that. */
export function isAllOnStable(stage: Stage): boolean {
  const { rollout, scene, goal, checkpoint } = stage;
  const others = scene.replicaSets.filter(
    (set) => hashOf(set) !== goal.stable && (replicasOf(set) > 0 || set.status?.readyReplicas),
  );
  if (!isRouted(rollout.spec)) return others.length === 0;
  return (
    scene.hasAllSplits &&
    scene.splits.every((split) => split.hasWeight(0)) &&
    others.every((set) => podShare(stage, hashOf(set)) === 0) &&
    hasRouterSeen(stage, checkpoint.trafficChangedAt)
  );
}

/** The step lacks something that only a closed gate keeps Slipway from writing. */
export function isWaitingAtGate(stage: Stage): boolean {
  const { rollout, goal } = stage;
  const hasPods = availablePods(stage, goal.canary) >= goal.canaryPods;
  const mayGrow = isRouted(rollout.spec) && !hasPods;
  return goal.isGateClosed && !mayGrow && stepShortfall(stage) !== undefined;
}

function trafficLacking(stage: Stage): string | undefined {
  const { rollout, goal, scene } = stage;
  const stable = podsLacking(stage, "stable", podCountsAt(stage, goal.weight).stable);
  if (!isRouted(rollout.spec)) {
    if (goal.isGateClosed && goal.weight > goal.heldWeight) return "the analysis";
    // With no router, pods that should have gone still take their share.
    const surplus = surplusOf(stage);
    return surplus && (stable ?? surplus);
  }
  const split = scene.splits.find((each) => !each.hasWeight(goal.weight));
  if (!split) return undefined;
  const weights = `${split.label} to give the canary ${goal.weight}%`;
  return stable ? `${stable}, and so for ${weights}` : weights;
}

function podsLacking(stage: Stage, side: "stable" | "canary", wanted: number): string | undefined {
  const available = availablePods(stage, stage.goal[side]);
  if (available >= wanted) return undefined;
  const set = setOf(stage.scene, stage.goal[side]);
  const failure = set?.status?.conditions?.find(({ type }) => type === "ReplicaFailure")?.message;
  const cause = set ? failure?.slice(0, 500) : "their ReplicaSet is gone";
  return `${side} pods (${available} of ${wanted} available${cause ? `: ${cause}` : ""})`;
}

function pointing(service: Service | undefined, hash: string): string | undefined {
  if (!service || selectedBy(service) === hash) return undefined;
  return `Service ${service.metadata.name} to select ${hash}`;
}
