import { createHash } from "node:crypto";
import { canonicalJson } from "../../../model/json/canonical-json.ts";
import { millisecondsOf } from "../../../model/duration.ts";
import type { FieldPath } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { OPENSHIFT_PLUGIN, type RolloutAnalysis, type RolloutSpec, type Step } from "../schema.ts";

export const CANARY = ["spec", "strategy", "canary"] as const;

export function stepsOf(spec: RolloutSpec): Step[] {
  return spec.strategy.canary.steps ?? [];
}

export function isRouted(spec: RolloutSpec): boolean {
  return spec.strategy.canary.trafficRouting !== undefined;
}

/** Stable loses pods as the canary gains traffic. */
export function scalesStableDown(spec: RolloutSpec): boolean {
  return !isRouted(spec) || spec.strategy.canary.dynamicStableScale === true;
}

/** As they are written, which may be `namespace/name`. */
export function listedRoutes(spec: RolloutSpec): string[] {
  return spec.strategy.canary.trafficRouting?.plugins?.[OPENSHIFT_PLUGIN]?.routes ?? [];
}

export function routesOf(spec: RolloutSpec): string[] {
  return [...new Set(listedRoutes(spec).map((route) => route.slice(route.indexOf("/") + 1)))];
}

/** A weight lasts until a later step sets another. */
export function weightAt(spec: RolloutSpec, index: number): number {
  const taken = stepsOf(spec).slice(0, index + 1);
  return taken.findLast(({ setWeight }) => setWeight !== undefined)?.setWeight ?? 0;
}

export function scaleAt(spec: RolloutSpec, index: number): Step["setCanaryScale"] {
  const taken = stepsOf(spec).slice(0, index + 1);
  return taken.findLast(({ setCanaryScale }) => setCanaryScale)?.setCanaryScale;
}

/** In milliseconds. A bare number is seconds, and no duration is for ever. */
export function lengthOf({ duration }: NonNullable<Step["pause"]>): number {
  if (duration === undefined) return Infinity;
  return isSeconds(duration) ? Number(duration) * SECOND : millisecondsOf(String(duration));
}

export interface Gate {
  analysis: RolloutAnalysis;
  path: FieldPath;
  /** A step waits for its analysis to end, which the background's need never do. */
  mustEnd: boolean;
}

export function stepGate(spec: RolloutSpec, index: number): Gate | undefined {
  const analysis = stepsOf(spec)[index]?.analysis;
  return analysis && { analysis, path: [...CANARY, "steps", index, "analysis"], mustEnd: true };
}

export function backgroundGate({ strategy }: RolloutSpec): Gate | undefined {
  const { analysis } = strategy.canary;
  return analysis && { analysis, path: [...CANARY, "analysis"], mustEnd: false };
}

export function gatesOf(spec: RolloutSpec): Gate[] {
  const gates = [backgroundGate(spec), ...stepsOf(spec).map((_, index) => stepGate(spec, index))];
  return gates.filter((gate) => gate !== undefined);
}

export function describeStep({ setWeight, pause, analysis, setCanaryScale }: Step): string {
  if (analysis) return `analysis ${analysis.templates.map((each) => each.templateName).join(", ")}`;
  if (pause?.duration !== undefined) {
    return `pause ${pause.duration}${isSeconds(pause.duration) ? "s" : ""}`;
  }
  if (pause) return "pause until promoted";
  if (!setCanaryScale) return `setWeight ${setWeight}`;
  const { replicas, weight } = setCanaryScale;
  if (replicas !== undefined) return `setCanaryScale replicas ${replicas}`;
  return `setCanaryScale ${weight === undefined ? "matchTrafficWeight" : `weight ${weight}`}`;
}

/** Kubernetes' alphabet for generated names, which has no vowels and so spells nothing. */
const ALPHABET = "bcdfghjklmnpqrstvwxz2456789";

/** Ten characters that are equal for equal values, and fit in a label. */
export function digestOf(value: object): string {
  const bytes = createHash("sha256").update(canonicalJson(value)).digest().subarray(0, 10);
  return [...bytes].map((byte) => ALPHABET[byte % ALPHABET.length]).join("");
}

function isSeconds(duration: number | string): boolean {
  return /^\d+$/.test(String(duration));
}
