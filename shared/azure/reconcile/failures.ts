import { ArmError } from "../client/arm-error.ts";
import { Blocked } from "../../engine/blocked.ts";
import { nextRetry } from "../../engine/retry.ts";
import type { Failing } from "./ledger/ledger.ts";
import type { NetworkContext } from "./visit.ts";

/** Something in Azure or the spec stands in the way. Any other error is Slipway's own. */
export function isExpected(error: unknown): error is ArmError | Blocked {
  return error instanceof ArmError || error instanceof Blocked;
}

/** For a shortcut: the resource's usual path will meet the same error, and report it. */
export function ignoreExpected(error: unknown): undefined {
  if (!isExpected(error)) throw error;
  return undefined;
}

/** For a look around: the identity may have rights on the cluster's resources and on no others. */
export function ignoreForbidden(error: unknown): undefined {
  if (error instanceof ArmError && error.fault.status === 403) return undefined;
  throw error;
}

/** Records an expected error where a condition will show it, and rethrows any other. */
export function recordFailure(
  context: NetworkContext,
  failing: Failing,
  error: unknown,
  subject?: string,
): void {
  if (!isExpected(error)) throw error;
  const message = subject ? `${subject}: ${error.message}` : error.message;
  const { reason, severity } = error instanceof Blocked ? error : judge(error);
  const retryAfter = error instanceof ArmError ? error.fault.retryAt : undefined;
  const isThrottle = error instanceof ArmError && error.isThrottle;

  // A throttle is the subscription's trouble, and says nothing against this resource.
  const retry = nextRetry(context, failing.failures, { isCounted: !isThrottle });
  failing.failures = retry.count;
  failing.notBefore = retryAfter;
  const retries = severity === "Warning" || (error instanceof Blocked && error.retries);
  failing.failure = { severity, reason, message, retryAt: retries ? retry.at : undefined };
  if (severity !== "Info" && !isThrottle) context.record({ type: "Warning", reason, message });
}

export function clearFailure(failing: Failing): void {
  failing.failure = undefined;
  failing.failures = undefined;
}

function judge(error: ArmError): Pick<Blocked, "reason" | "severity"> {
  if (error.isSevere) return { reason: "Failed", severity: "Error" };
  return { reason: error.isThrottle ? "Throttled" : "Retrying", severity: "Warning" };
}
