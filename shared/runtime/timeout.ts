import { setMaxListeners } from "node:events";
import type { Clock } from "./clock.ts";

export type TimeoutScope = "run" | "phase" | "call";

export class TimeoutError extends Error {
  override readonly name = "TimeoutError";

  constructor(
    readonly scope: TimeoutScope,
    readonly limit: number,
  ) {
    super(`the ${scope} did not finish within ${limit / 1000} s`);
  }
}

export interface Timeout {
  scope: TimeoutScope;
  /** The whole allowance, in milliseconds. */
  limit: number;
  /** What is left of the allowance, when it began earlier. */
  remaining?: number;
  /** The enclosing timeout. Its reason passes through, so callers can tell which one fired. */
  within?: AbortSignal | undefined;
}

/** Each call in flight listens to its phase's signal, and Node warns of a leak beyond ten. */
const MAX_LISTENERS = 200;

/** Runs work under an abort signal, and rejects when that fires even if the work ignores it. */
export async function withTimeout<T>(
  clock: Clock,
  { scope, limit, remaining = limit, within }: Timeout,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  within?.throwIfAborted();
  if (remaining <= 0) throw new TimeoutError(scope, limit);

  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(MAX_LISTENERS, signal);
  const aborted = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
  });
  const inherit = (): void => controller.abort(within?.reason);
  within?.addEventListener("abort", inherit, { once: true });
  const cancel = clock.after(remaining, () => controller.abort(new TimeoutError(scope, limit)));
  try {
    return await Promise.race([aborted, work(signal)]);
  } finally {
    cancel();
    within?.removeEventListener("abort", inherit);
  }
}
