import { Blocked } from "../../engine/blocked.ts";
import { nextRetry } from "../../engine/retry.ts";
import { KubeError } from "../../kube/client.ts";
import { SECOND } from "../../runtime/clock.ts";
import { TimeoutError } from "../../runtime/timeout.ts";
import type { RolloutContext } from "./sync.ts";

/** Nothing tells Slipway of a change in a workload cluster, and a bad canary may have traffic. */
const LONGEST_RETRY = 30 * SECOND;

/** Puts what went wrong on record, and schedules another try. Anything unexpected is thrown. */
export function takeTrouble({ checkpoint, clock, timing }: RolloutContext, error: unknown): string {
  const isSlowSignIn = error instanceof TimeoutError && error.scope === "call";
  if (!(error instanceof Blocked || error instanceof KubeError || isSlowSignIn)) throw error;
  const { message } = error;
  checkpoint.trouble =
    error instanceof TimeoutError
      ? { reason: "TimedOut", message, severe: false }
      : { reason: error.reason, message, severe: error instanceof Blocked || error.isSevere };
  const retryMax = Math.min(timing.retryMax, LONGEST_RETRY);
  const retry = nextRetry({ clock, timing: { retryMin: SECOND, retryMax } }, checkpoint.failures);
  checkpoint.failures = retry.count;
  checkpoint.nextAt = retry.at;
  return message;
}
