import type { Findings } from "../../../model/kind.ts";
import type { FieldPath } from "../../../model/problem.ts";
import type { Release, ScaleDownDelay } from "../checkpoint.ts";
import type { Implementation } from "../implementations.ts";
import type { RolloutAnalysis, Step } from "../release/step-schema.ts";
import type { ConfiguredRouter } from "../routers/traffic-routing.ts";

/** One of the fields of `spec.strategy`. */
export interface StrategyType<Config = unknown> extends Implementation<Config> {
  /** Paths start at its config. */
  validate(config: Config, context: ValidationContext<Config>): Findings;
  configure(config: Config): Strategy;
}

export interface ValidationContext<Config> {
  namespace: string | undefined;
  replicas: number | undefined;
  /** The config that is being replaced, if the canary has traffic under it. */
  inUse: Config | undefined;
}

/**
 * What one Rollout's releases should do. It writes nothing: the job takes the steps, checks the gates
 * and moves the cluster safely towards the goal. "Canary" is the new revision, under any strategy.
 */
export interface Strategy {
  steps: Step[];
  stableService: string | undefined;
  canaryService: string | undefined;
  /** With none, traffic follows the pods. */
  routers: ConfiguredRouter[];
  /** Stable loses pods as the canary gains traffic. */
  scalesStableDown: boolean;
  /** For the pods that lose their traffic. With no delay they go at once. */
  scaleDownDelays: { afterPromotion?: ScaleDownDelay; afterAbort?: ScaleDownDelay };
  backgroundGate: (Gate & { startingStep: number }) | undefined;
  stepGate(index: number): Gate | undefined;
  podCounts(replicas: number, weight: number, scale?: Step["setCanaryScale"]): PodCounts;
  surgeLimits(replicas: number): SurgeLimits;
  goal(replicas: number, release: Release, stable: string, holds: Holds): Goal;
}

/** An analysis that a release has to pass. */
export interface Gate {
  analysis: RolloutAnalysis;
  path: FieldPath;
  /** A step waits for its analysis to end, which the background's need never do. */
  mustEnd: boolean;
}

export interface PodCounts {
  canary: number;
  stable: number;
}

/** Without a router: how many pods there may be above `replicas`, and unavailable below it. */
export interface SurgeLimits {
  maxSurge: number;
  maxUnavailable: number;
}

/** The desired state of the workload cluster. Revisions are named by their pod template hash. */
export interface Goal {
  stable: string;
  /** Equal to `stable` while no canary is wanted. */
  canary: string;
  canaryPods: number;
  weight: number;
  /** What the canary may keep, or get back, while it lacks the pods for `weight`. */
  heldWeight: number;
  /** What the stable Service should select. */
  serving: string;
  /** No write may give the canary more traffic than it has. */
  isGateClosed: boolean;
}

export interface Holds {
  /** The release stays at the weight that it last reached. */
  isHeld: boolean;
  isGateClosed: boolean;
}
