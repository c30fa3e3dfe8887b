import { conditionsOf } from "../../model/condition.ts";
import type { StoredObject } from "../../model/object.ts";
import { isFailing } from "../conditions.ts";
import type { RunState } from "./step.ts";

// Which runs an operator needs to see. The rest are routine, and cost nothing to log.

/** A repeat is one more failure of an object that is already known to fail. */
export type Significance = "Notable" | "Repeat" | "Routine";

export function isNotable({ run }: Pick<RunState, "run">): boolean {
  return run.trigger === "Change" || run.isNotable === true;
}

export function isFailure(outcome: string): boolean {
  return outcome === "Failed" || outcome === "TimedOut";
}

/** Ready only: another condition, such as for drift that is merely observed, may fail for good. */
export function wasFailing({ object }: Pick<RunState, "object">): boolean {
  return conditionsOf(object).some((each) => each.type === "Ready" && isFailing(each));
}

/** Of a run that has ended, leaving the object as `reported`. */
export function significanceOf(
  step: RunState,
  outcome: string,
  reported: StoredObject,
): Significance {
  const { object, row, run } = step;
  const hasChanged =
    outcome === "Superseded" ||
    hasNewState(object, reported) ||
    row.events.some(({ type }) => type === "Normal");
  if (isNotable(step) || hasChanged) return "Notable";
  const hasFailed =
    isFailure(outcome) ||
    run.phases.some((phase) => isFailure(phase.outcome)) ||
    row.events.length > 0;
  if (!hasFailed) return "Routine";
  return wasFailing(step) ? "Repeat" : "Notable";
}

export function hasNewState(before: StoredObject, after: StoredObject): boolean {
  return stateOf(before) !== stateOf(after);
}

/** Without the messages, since Azure's hold a new request id each time. */
function stateOf(object: StoredObject): string {
  const conditions = conditionsOf(object).map(({ type, status, reason }) => [type, status, reason]);
  return JSON.stringify([object.metadata.finalizers ?? [], conditions]);
}
