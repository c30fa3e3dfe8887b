import type { Release } from "../../checkpoint.ts";
import { scaleAt, weightAt } from "../../release/steps.ts";
import { routersIn } from "../../routers/traffic-routing.ts";
import type { Goal, Holds, Strategy, StrategyType } from "../strategy.ts";
import { podCounts, surgeLimits } from "./pod-counts.ts";
import { canarySchema, type Canary } from "./schema.ts";
import { validateCanary } from "./validate.ts";

const PATH = ["spec", "strategy", "canary"];
const DEFAULT_DELAY_SECONDS = 30;

export const canary: StrategyType<Canary> = {
  name: "canary",
  schema: canarySchema.describe("The one strategy."),
  validate: validateCanary,
  configure(config) {
    const { steps = [], analysis: background, trafficRouting } = config;
    return {
      steps,
      stableService: config.stableService,
      canaryService: config.canaryService,
      routers: routersIn(trafficRouting),
      scalesStableDown: !trafficRouting || config.dynamicStableScale === true,
      scaleDownDelays: trafficRouting ? scaleDownDelays(config) : {},
      backgroundGate: background && {
        analysis: background,
        path: [...PATH, "analysis"],
        mustEnd: false,
        startingStep: background.startingStep ?? 0,
      },
      stepGate(index) {
        const analysis = steps[index]?.analysis;
        return analysis && { analysis, path: [...PATH, "steps", index, "analysis"], mustEnd: true };
      },
      podCounts: (...args) => podCounts(config, ...args),
      surgeLimits: (replicas) => surgeLimits(config, replicas),
      goal: (...args) => goalOf(config, ...args),
    };
  },
};

function scaleDownDelays(config: Canary): Strategy["scaleDownDelays"] {
  // Whoever scales stable down during a release wants no spare pods kept.
  const usual = config.dynamicStableScale ? 0 : DEFAULT_DELAY_SECONDS;
  const { scaleDownDelaySeconds, abortScaleDownDelaySeconds } = config;
  return {
    afterPromotion: { seconds: scaleDownDelaySeconds ?? usual },
    afterAbort:
      abortScaleDownDelaySeconds === 0 ? {} : { seconds: abortScaleDownDelaySeconds ?? usual },
  };
}

function goalOf(
  config: Canary,
  replicas: number,
  release: Release,
  stable: string,
  { isHeld, isGateClosed }: Holds,
): Goal {
  const { steps = [], trafficRouting } = config;
  const atRest = {
    stable,
    serving: stable,
    canary: stable,
    canaryPods: 0,
    weight: 0,
    heldWeight: 0,
    isGateClosed: false,
  };
  if (release.hash === stable || release.aborted) return atRest;

  const { cleared, index, hash } = release;
  const wanted = cleared ? 100 : weightAt(steps, index);
  const heldWeight = Math.min(release.weight, wanted);
  const weight = isHeld ? heldWeight : wanted;
  const scale = cleared ? undefined : scaleAt(steps, isHeld ? index - 1 : index);
  const canaryPods = podCounts(config, replicas, weight, scale).canary;
  if (canaryPods === 0 && weight === 0) return atRest;
  // With no router to take its traffic, the stable Service must move before its last pod goes.
  const serving = cleared && weight === 100 && !trafficRouting ? hash : stable;
  return { stable, serving, canary: hash, canaryPods, weight, heldWeight, isGateClosed };
}
