import { conditionsOf, type Condition } from "../../model/condition.ts";
import type { StoredObject } from "../../model/object.ts";
import { isFailing } from "../conditions.ts";

/** The log message that the deployment's alert looks for. */
export const STUCK = "object is stuck";

export interface StuckCause {
  reason: string;
  detail: string | undefined;
  since: string;
}

/**
 * Why an object needs a person, if it has been failing or being deleted for longer than `limit`.
 * A wait that is nobody's fault, such as a pause, has the severity Info and never counts.
 */
export function stuckCauseOf(
  object: StoredObject,
  now: number,
  limit: number,
): StuckCause | undefined {
  const conditions = conditionsOf(object);
  const ready = conditions.find(({ type }) => type === "Ready");
  const since = object.metadata.deletionTimestamp ?? failingSince(ready, conditions);
  if (since === undefined || now - Date.parse(since) <= limit) return undefined;
  const cause = ready?.status === "True" ? undefined : ready;
  return { reason: cause?.reason ?? "Deleting", detail: cause?.message, since };
}

/** Ready may have long been False for a harmless reason, so count from the latest failure. */
function failingSince(ready: Condition | undefined, conditions: Condition[]): string | undefined {
  if (!ready || !isFailing(ready)) return undefined;
  return conditions
    .filter(isFailing)
    .map(({ lastTransitionTime }) => lastTransitionTime)
    .toSorted()
    .at(-1);
}
