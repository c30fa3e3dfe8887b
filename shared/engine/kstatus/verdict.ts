import { HOLD_REASONS } from "../../model/cluster-api/enrolment.ts";
import { conditionsOf, type Condition } from "../../model/condition.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { isReconciled } from "../../model/kind.ts";
import type { StoredObject } from "../../model/object.ts";
import type { ManagedKind } from "../pipeline.ts";
import { MANAGED_ELSEWHERE } from "../writes/enrol.ts";

// Helm and Flux wait with kstatus. It reads status.observedGeneration, then the conditions
// Reconciling and Stalled, then Ready, and takes an object that has none of them for done.

export interface Cause {
  reason: string;
  message?: string | undefined;
}

/** What kstatus would miss in a stored status. */
export type Verdict = { type: "Unobserved" } | ({ type: "Reconciling" | "Stalled" } & Cause);

export const UNOBSERVED: Verdict = { type: "Unobserved" };

const OUT_OF_DATE: Verdict = {
  type: "Reconciling",
  reason: "Reconciling",
  message: "no run has reported on the latest edit yet",
};

/**
 * Failures that can end with no edit: what is missing may be the next object of the same apply,
 * and a health check replaces a machine that has lost a part or has not joined.
 */
const MAY_PASS = /NotFound$|Deleted$|^JoinTimedOut$/;

/** Whether the status is Slipway's to write, and is one that kstatus can read. */
export function ownsStatus(kind: ManagedKind<unknown>, object: StoredObject): boolean {
  if (kind.kstatus === false || pauseOf(object)?.reason === "ExternallyManaged") return false;
  if (conditionsOf(object).some(({ type }) => type === MANAGED_ELSEWHERE)) return false;
  if (kind.needsEnrolment) return isReconciled(kind, object);
  return (kind.job?.shorterPipeline?.(object) ?? kind.job?.reconcile) !== undefined;
}

/** For an object whose status Slipway owns. Undefined if kstatus reads it rightly as it is. */
export function verdictOf(
  kind: ManagedKind<unknown>,
  object: StoredObject,
  now: number,
): Verdict | undefined {
  const { condition = "Ready", deadEnd } = kind.kstatus || {};
  const { generation } = object.metadata;
  const observed = valueAt(object, "status.observedGeneration");
  if (observed !== undefined && observed !== generation) return undefined;

  const summary = conditionsOf(object).find(({ type }) => type === condition);
  if (summary?.observedGeneration !== generation) {
    // A paused network keeps the Ready of the generation that was last acted on.
    const pause = pauseOf(object);
    if (pause?.observedGeneration === generation) return verdict("Stalled", pause);
    return summary || observed ? OUT_OF_DATE : UNOBSERVED;
  }

  const completion = kind.completion?.(object);
  if (summary.status === "True") {
    return completion?.state === "waiting" ? verdict("Reconciling", completion) : undefined;
  }
  const hasFailed = completion ? completion.state === "failed" : summary.severity === "Error";
  const cause = hasFailed && completion ? completion : summary;
  const isStuck = hasFailed ? !MAY_PASS.test(cause.reason) : HOLD_REASONS.includes(cause.reason);
  const stall = isStuck ? cause : deadEnd?.(object, now);
  if (stall) return verdict("Stalled", stall);
  return condition === "Ready" ? undefined : verdict("Reconciling", summary);
}

function verdict(type: "Reconciling" | "Stalled", { reason, message }: Cause): Verdict {
  return { type, reason, message };
}

function pauseOf(object: StoredObject): Condition | undefined {
  return conditionsOf(object).find(({ type, status }) => type === "Paused" && status === "True");
}
