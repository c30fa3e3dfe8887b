import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import { capacityOf } from "../release/capacity.ts";
import type { Shares } from "../routers/router.ts";
import type { SizedRollout } from "../schema.ts";
import type { Goal, PodCounts, Strategy } from "../strategies/strategy.ts";
import { availableOf, selectedBy, type Service } from "./objects.ts";
import { replicaSetOf, type ClusterSnapshot } from "./snapshot.ts";

/** The observed and the desired state: everything from which the next write is chosen. */
export interface ReleaseState {
  rollout: SizedRollout;
  strategy: Strategy;
  checkpoint: RolloutCheckpoint;
  release: Release;
  snapshot: ClusterSnapshot;
  goal: Goal;
  now: number;
}

export function availablePods({ snapshot }: ReleaseState, hash: string | undefined): number {
  return availableOf(replicaSetOf(snapshot, hash));
}

/** The percentage of the traffic that a revision's available pods can carry. */
export function capacity(state: ReleaseState, hash: string | undefined): number {
  return capacityOf(state.rollout.spec.replicas, availablePods(state, hash));
}

/** The most that any split sends to one of the two Services. */
export function serviceShare(state: ReleaseState, side: keyof Shares): number {
  return Math.max(0, ...state.snapshot.splits.map(({ shares }) => shares[side]));
}

/** The most that any split sends to a revision's pods, through either Service. */
export function podShare(state: ReleaseState, hash: string): number {
  const { stableService, canaryService, splits } = state.snapshot;
  const through = (service: Service | undefined, share: number): number =>
    (selectedBy(service) ?? hash) === hash ? share : 0;
  const shares = splits.map(
    ({ shares: { stable, canary } }) =>
      through(stableService, stable) + through(canaryService, canary),
  );
  return Math.min(100, Math.max(0, ...shares));
}

export function podCountsAt({ rollout, strategy }: ReleaseState, weight: number): PodCounts {
  return strategy.podCounts(rollout.spec.replicas, weight);
}

/** How long traffic may still follow an old weight or selector, in milliseconds. */
export function routerLag({ strategy }: ReleaseState): number {
  return Math.max(0, ...strategy.routers.map(({ router }) => router.lag));
}

export function hasRouterSeen(state: ReleaseState, changedAt: number | undefined): boolean {
  return changedAt === undefined || state.now >= changedAt + routerLag(state);
}
