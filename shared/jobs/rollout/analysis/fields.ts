import { z } from "zod";
import { isDuration, millisecondsOf, NOT_A_DURATION } from "../../../model/duration.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { HOUR, SECOND } from "../../../runtime/clock.ts";
import { isResolved } from "./args.ts";
import { ExpressionError } from "./expression/parse.ts";

// A metric's fields may hold `{{args.NAME}}`, so the schema takes them as text and rules check them.

export const text = z.string().max(8000);
export const shortText = z.string().min(1).max(253);

/** Returns what is wrong with the value, if anything. */
export type Rule = (value: string) => string | undefined;

/** Skips a value that is absent, or still awaits an arg. */
export function check(path: FieldPath, value: string | number | undefined, rule: Rule): Problem[] {
  const message = value !== undefined && isResolved(value) ? rule(String(value)) : undefined;
  return message ? [{ path, message }] : [];
}

export function durationFrom(least: number): Rule {
  return (value) => {
    if (!isDuration(value)) return NOT_A_DURATION;
    const isInRange = millisecondsOf(value) >= least && millisecondsOf(value) <= 168 * HOUR;
    return isInRange ? undefined : `must be from ${least / SECOND}s to 168h`;
  };
}

export function readableBy(read: (value: string) => unknown): Rule {
  return (value) => {
    try {
      read(value);
      return undefined;
    } catch (error) {
      if (error instanceof ExpressionError) return `is not a valid expression: ${error.message}`;
      throw error;
    }
  };
}
