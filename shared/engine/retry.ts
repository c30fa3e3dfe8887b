import type { Clock } from "../runtime/clock.ts";
import type { Timing } from "../runtime/settings.ts";

export interface Retry {
  /** Failures in a row. */
  count: number;
  /** When to try again. */
  at: number;
}

/**
 * Counts a failure and says when to try again. The delay doubles with each failure, from `retryMin`
 * to `retryMax`, and is spread over its upper half so that retries do not bunch.
 */
export function nextRetry(
  { clock, timing }: { clock: Clock; timing: Pick<Timing, "retryMin" | "retryMax"> },
  failuresSoFar = 0,
  { isCounted = true } = {},
): Retry {
  const count = failuresSoFar + (isCounted ? 1 : 0);
  const ceiling = Math.min(timing.retryMax, timing.retryMin * 2 ** Math.max(0, count - 1));
  return { count, at: clock.now() + Math.round(ceiling * (0.5 + Math.random() / 2)) };
}
