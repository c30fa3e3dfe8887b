import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import { capacityOf } from "../release/replicas.ts";
import type { Shares } from "../routers/router.ts";
import type { SizedRollout } from "../schema.ts";
import type { Goal, PodCounts, Strategy } from "../strategies/strategy.ts";
import { availableOf, selectedBy, type Service } from "./objects.ts";
import { setOf, type Scene } from "./scene.ts";

/** What is, and what should be: all that a move is decided on. */
export interface Stage {
  rollout: SizedRollout;
  strategy: Strategy;
  checkpoint: RolloutCheckpoint;
  release: Release;
  scene: Scene;
  goal: Goal;
  now: number;
}

export function availablePods({ scene }: Stage, hash: string | undefined): number {
  return availableOf(setOf(scene, hash));
}

/** The percentage of the traffic that a revision's available pods can carry. */
export function capacity(stage: Stage, hash: string | undefined): number {
  return capacityOf(stage.rollout.spec.replicas, availablePods(stage, hash));
}

/** The most that any split sends to one of the two Services. */
export function serviceShare(stage: Stage, side: keyof Shares): number {
  return Math.max(0, ...stage.scene.splits.map(({ shares }) => shares[side]));
}

/** The most that any split sends to a revision's pods, through either Service. */
export function podShare(stage: Stage, hash: string): number {
  const { stableService, canaryService, splits } = stage.scene;
  const through = (service: Service | undefined, share: number): number =>
    (selectedBy(service) ?? hash) === hash ? share : 0;
  const shares = splits.map(
    ({ shares: { stable, canary } }) =>
      through(stableService, stable) + through(canaryService, canary),
  );
  return Math.min(100, Math.max(0, ...shares));
}

export function podCountsAt({ rollout, strategy }: Stage, weight: number): PodCounts {
  return strategy.podCounts(rollout.spec.replicas, weight);
}

/** How long traffic may still follow an old weight or selector, in milliseconds. */
export function routerLag({ strategy }: Stage): number {
  return Math.max(0, ...strategy.routers.map(({ router }) => router.lag));
}

export function hasRouterSeen(stage: Stage, changedAt: number | undefined): boolean {
  return changedAt === undefined || stage.now >= changedAt + routerLag(stage);
}
