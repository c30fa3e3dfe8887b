import { createHash } from "node:crypto";
import { canonicalJson } from "../../../model/json/canonical-json.ts";
import { millisecondsOf } from "../../../model/duration.ts";
import { SECOND } from "../../../runtime/clock.ts";
import type { Step } from "./step-schema.ts";

/** A weight lasts until a later step sets another. */
export function weightAt(steps: Step[], index: number): number {
  const taken = steps.slice(0, index + 1);
  return taken.findLast(({ setWeight }) => setWeight !== undefined)?.setWeight ?? 0;
}

export function scaleAt(steps: Step[], index: number): Step["setCanaryScale"] {
  const taken = steps.slice(0, index + 1);
  return taken.findLast(({ setCanaryScale }) => setCanaryScale)?.setCanaryScale;
}

/** In milliseconds. A bare number is seconds, and a pause with no duration is endless. */
export function pauseLength({ duration }: NonNullable<Step["pause"]>): number {
  if (duration === undefined) return Infinity;
  return isSeconds(duration) ? Number(duration) * SECOND : millisecondsOf(String(duration));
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
