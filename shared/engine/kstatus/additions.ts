import { HOLD_REASONS } from "../../model/cluster-api/enrolment.ts";
import { conditionsOf, KSTATUS_CONDITIONS, type Condition } from "../../model/condition.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { isJsonObject } from "../../model/json/merge-patch.ts";
import type { StoredObject } from "../../model/object.ts";
import { statusOf } from "../../model/reported-status.ts";
import type { ManagedKind } from "../pipeline.ts";
import { ownsStatus, type Verdict } from "./verdict.ts";

/** The object as it is served. What is added here is never stored. */
export function withVerdict(object: StoredObject, verdict: Verdict | undefined): StoredObject {
  if (!verdict) return object;
  const status = statusOf(object);
  if (verdict.type === "Unobserved") {
    return { ...object, status: { ...status, observedGeneration: 0 } };
  }
  const { generation, creationTimestamp } = object.metadata;
  const others = conditionsOf(object).filter(({ type }) => type !== verdict.type);
  const added: Condition = {
    ...verdict,
    status: "True",
    observedGeneration: generation,
    // Taken from what is stored, so that two reads give the same answer.
    lastTransitionTime: others[0]?.lastTransitionTime ?? creationTimestamp,
  };
  return { ...object, status: { ...status, conditions: [...others, added] } };
}

/** A status that a client has read, changed and sent back, less what `withVerdict` had added. */
export function withoutVerdict(
  kind: ManagedKind<unknown>,
  written: unknown,
  live: StoredObject,
): unknown {
  if (!kind.job || !isJsonObject(written)) return written;
  const stored = conditionsOf(live).map(({ type }) => type);
  const isAdded = (condition: Partial<Condition> | null): boolean => {
    const { type = "", reason = "" } = condition ?? {};
    if (condition?.status !== "True" || !KSTATUS_CONDITIONS.includes(type) || stored.includes(type))
      return false;
    return ownsStatus(kind, live) || HOLD_REASONS.includes(reason);
  };

  const status = { ...written };
  if (status["observedGeneration"] === 0 && valueAt(live, "status.observedGeneration") !== 0) {
    delete status["observedGeneration"];
  }
  const conditions = conditionsOf({ status });
  if (conditions.some(isAdded)) {
    const kept = conditions.filter((condition) => !isAdded(condition));
    if (kept.length > 0) status["conditions"] = kept;
    else delete status["conditions"];
  }
  const wasAllAdded = Object.keys(status).length === 0 && Object.keys(written).length > 0;
  return wasAllAdded && live["status"] === undefined ? undefined : status;
}
