import { SECOND } from "../../../runtime/clock.ts";
import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import type { Goal } from "../release/goal.ts";
import { capacityOf } from "../release/replicas.ts";
import type { SizedRollout } from "../schema.ts";
import { availableOf, selectedBy, sharesOf, type Service, type Shares } from "./objects.ts";
import { setOf, type Scene } from "./scene.ts";

/** OpenShift's router reloads at most this often, so it may go on by what it last read. */
export const ROUTER_LAG = 5 * SECOND;

/** What is, and what should be: all that a move is decided on. */
export interface Stage {
  rollout: SizedRollout;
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
  return capacityOf(stage.rollout.spec, availablePods(stage, hash));
}

export function routeShares({ rollout, scene }: Stage): Shares[] {
  const { canaryService } = rollout.spec.strategy.canary;
  return scene.routes.map((route) => sharesOf(route, canaryService));
}

/** The most that any Route sends to one of the two Services. */
export function serviceShare(stage: Stage, side: keyof Shares): number {
  return Math.max(0, ...routeShares(stage).map((shares) => shares[side]));
}

/** The most that any Route sends to a revision's pods, through either Service. */
export function podShare(stage: Stage, hash: string): number {
  const { stableService, canaryService } = stage.scene;
  const through = (service: Service | undefined, share: number): number =>
    (selectedBy(service) ?? hash) === hash ? share : 0;
  const shares = routeShares(stage).map(
    ({ stable, canary }) => through(stableService, stable) + through(canaryService, canary),
  );
  return Math.min(100, Math.max(0, ...shares));
}

export function hasRouterSeen(changedAt: number | undefined, now: number): boolean {
  return changedAt === undefined || now >= changedAt + ROUTER_LAG;
}
