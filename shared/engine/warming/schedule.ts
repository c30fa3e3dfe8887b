import { MINUTE, SECOND } from "../../runtime/clock.ts";
import type { WarmUpSchedule } from "../../store/warm-up-store.ts";

/** Flex Consumption may take a function's instance away after 30 s without a call. */
export const WARM_UP_INTERVAL = 20 * SECOND;
/** The longest that users of Flex Consumption have reported. */
export const LONGEST_COLD_START = 2 * MINUTE;

/** These functions should each get a call in every interval between these times. */
export interface Demand {
  functions: readonly string[];
  from: number;
  until: number;
}

/**
 * The warm-ups that a demand needs beyond those scheduled. Each is for the start of an interval,
 * counted from the epoch, so every process arrives at the same times.
 */
export function missingWarmUps(schedule: WarmUpSchedule, demand: Demand): WarmUpSchedule {
  const first = intervalStart(demand.from);
  const mayBeCold = (name: string): boolean =>
    !schedule[name]?.some((time) => time === first || time === first - WARM_UP_INTERVAL);
  // While the job waits for one function to start, the others must not go cold.
  const until = demand.functions.some(mayBeCold)
    ? Math.max(demand.until, demand.from + LONGEST_COLD_START)
    : demand.until;
  const length = (intervalStart(until) - first) / WARM_UP_INTERVAL + 1;
  const times = Array.from({ length }, (_, index) => first + index * WARM_UP_INTERVAL);
  const missing = demand.functions.map(
    (name) => [name, times.filter((time) => !schedule[name]?.includes(time))] as const,
  );
  return Object.fromEntries(missing.filter(([, each]) => each.length > 0));
}

/** Both schedules in one, less the warm-ups that no longer keep anything warm. */
export function merged(first: WarmUpSchedule, second: WarmUpSchedule, now: number): WarmUpSchedule {
  const oldest = intervalStart(now) - WARM_UP_INTERVAL;
  const entries = Object.keys({ ...first, ...second }).map((name): [string, number[]] => {
    const times = new Set([...(first[name] ?? []), ...(second[name] ?? [])]);
    return [name, [...times].filter((time) => time >= oldest)];
  });
  return Object.fromEntries(entries.filter(([, times]) => times.length > 0));
}

export function isEmpty(schedule: WarmUpSchedule): boolean {
  return Object.keys(schedule).length === 0;
}

function intervalStart(time: number): number {
  return time - (time % WARM_UP_INTERVAL);
}
