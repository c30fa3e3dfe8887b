import { isRouted } from "../strategies/index.ts";
import { hashOf, replicasOf, selectedBy, type Service } from "./objects.ts";
import { wantedPods } from "./pods.ts";
import { replicaSetOf } from "./snapshot.ts";
import { availablePods, hasRouterSeen, podCountsAt, podShare, type ReleaseState } from "./state.ts";

/** What the step still waits for. Unready stable pods delay no step: the canary may be the fix. */
export function stepWaitsFor(state: ReleaseState): string | undefined {
  const { goal, snapshot } = state;
  const hasCanary = goal.canary !== goal.stable;
  const canary =
    pendingPods(state, "canary", goal.canaryPods) ??
    pendingSelector(snapshot.canaryService, goal.canary);
  return (hasCanary ? canary : undefined) ?? pendingTraffic(state) ?? oversizedCanary(state);
}

/** A Rollout with no `replicas` has stable's size, so a canary sheds extra pods first. */
function oversizedCanary({ rollout, release, snapshot, goal }: ReleaseState): string | undefined {
  if (!release.cleared || goal.canary === goal.stable) return undefined;
  const set = replicaSetOf(snapshot, goal.canary);
  if (!set || replicasOf(set) <= rollout.spec.replicas) return undefined;
  return `ReplicaSet ${set.metadata.name} to scale down`;
}

/** What still keeps the cluster from matching the goal, apart from old pods. */
export function goalWaitsFor(state: ReleaseState): string | undefined {
  const { goal, snapshot } = state;
  return (
    stepWaitsFor(state) ??
    pendingPods(state, "stable", podCountsAt(state, goal.weight).stable) ??
    pendingSelector(snapshot.stableService, goal.serving) ??
    pendingSelector(snapshot.canaryService, goal.canary)
  );
}

/** Names a ReplicaSet that has more replicas than the goal wants. */
export function pendingScaleDown(state: ReleaseState): string | undefined {
  const set = state.snapshot.replicaSets.find((each) => replicasOf(each) > wantedPods(state, each));
  return set && `ReplicaSet ${set.metadata.name} to scale down`;
}

/** No revision but stable gets any traffic, and the router has had time to see that. */
export function isAllOnStable(state: ReleaseState): boolean {
  const { rollout, snapshot, goal, checkpoint } = state;
  const others = snapshot.replicaSets.filter(
    (set) => hashOf(set) !== goal.stable && (replicasOf(set) > 0 || set.status?.readyReplicas),
  );
  if (!isRouted(rollout.spec)) return others.length === 0;
  return (
    snapshot.hasAllSplits &&
    snapshot.splits.every((split) => split.hasWeight(0)) &&
    others.every((set) => podShare(state, hashOf(set)) === 0) &&
    hasRouterSeen(state, checkpoint.trafficChangedAt)
  );
}

/** The step lacks something that only a closed gate keeps Slipway from writing. */
export function isWaitingAtGate(state: ReleaseState): boolean {
  const { rollout, goal } = state;
  const hasPods = availablePods(state, goal.canary) >= goal.canaryPods;
  const mayGrow = isRouted(rollout.spec) && !hasPods;
  return goal.isGateClosed && !mayGrow && stepWaitsFor(state) !== undefined;
}

function pendingTraffic(state: ReleaseState): string | undefined {
  const { rollout, goal, snapshot } = state;
  const stable = pendingPods(state, "stable", podCountsAt(state, goal.weight).stable);
  if (!isRouted(rollout.spec)) {
    if (goal.isGateClosed && goal.weight > goal.heldWeight) return "the analysis";
    // With no router, pods that should have gone still take their share.
    const surplus = pendingScaleDown(state);
    return surplus && (stable ?? surplus);
  }
  const split = snapshot.splits.find((each) => !each.hasWeight(goal.weight));
  if (!split) return undefined;
  const weights = `${split.label} to give the canary ${goal.weight}%`;
  return stable ? `${stable}, and so for ${weights}` : weights;
}

function pendingPods(
  state: ReleaseState,
  side: "stable" | "canary",
  wanted: number,
): string | undefined {
  const available = availablePods(state, state.goal[side]);
  if (available >= wanted) return undefined;
  const set = replicaSetOf(state.snapshot, state.goal[side]);
  const failure = set?.status?.conditions?.find(({ type }) => type === "ReplicaFailure")?.message;
  const cause = set ? failure?.slice(0, 500) : "their ReplicaSet is gone";
  return `${side} pods (${available} of ${wanted} available${cause ? `: ${cause}` : ""})`;
}

function pendingSelector(service: Service | undefined, hash: string): string | undefined {
  if (!service || selectedBy(service) === hash) return undefined;
  return `Service ${service.metadata.name} to select ${hash}`;
}
