import { z } from "zod";
import { HOUR, MINUTE, SECOND } from "../runtime/clock.ts";

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const PART = /(\d{1,12}(?:\.\d{1,9})?)(ms|s|m|h)/g;
const DURATION = new RegExp(`^(?:0|(?:${PART.source}){1,4})$`);

export const NOT_A_DURATION = "must be a duration such as 30s, 5m or 1h30m";

/** A duration as Go writes it, and so as Kubernetes objects do. */
export function isDuration(text: string): boolean {
  return DURATION.test(text);
}

export const durationText = z.string(NOT_A_DURATION).regex(DURATION, NOT_A_DURATION);

export function millisecondsOf(duration: string): number {
  const parts = [...duration.matchAll(PART)];
  return Math.round(
    parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0),
  );
}
