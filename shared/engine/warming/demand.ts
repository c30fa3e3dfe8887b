import { HOLD_REASONS } from "../../model/cluster-api/enrolment.ts";
import { PAUSED } from "../../model/cluster-api/labels.ts";
import { conditionsOf, type Condition } from "../../model/condition.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import { MINUTE } from "../../runtime/clock.ts";
import type { RunRow } from "../../store/rows.ts";
import { isFailing } from "../conditions.ts";
import { WAKE_DEPENDENTS } from "../dependents/send-notice.ts";
import { UPDATE_STATUS, type Report } from "../pipeline.ts";
import type { Step } from "../runs/step.ts";
import { LONGEST_COLD_START, WARM_UP_INTERVAL, type Demand } from "./schedule.ts";

// When a job's functions are worth keeping warm. Each function here is pure.

/** Enough for a step to be taken, which then asks again. */
const ONE_STEP = 2 * WARM_UP_INTERVAL;
/** An object that has waited this long with no condition changing is merely polling. */
const PATIENCE = 10 * MINUTE;
/** The same, while its job says that work is under way, such as an operation in Azure. */
const PATIENCE_WITH_WORK = 60 * MINUTE;
/** Bounds the warm-ups that one run schedules, however long the resync interval is. */
const LONGEST_HOLD = 30 * MINUTE;

type Subject = Pick<Step, "object" | "work">;

/** Someone has written the object, or asked for a run. Either may be the fix of a failure. */
export function demandOfChange(
  object: StoredObject,
  functions: readonly string[],
  now: number,
): Demand | undefined {
  if (functions.length === 0 || isPaused(object)) return undefined;
  const all = new Set([...functions, UPDATE_STATUS, WAKE_DEPENDENTS]);
  return { functions: [...all], from: now, until: now + ONE_STEP };
}

/** Something else has woken the object. One that is failing waits for a sign of progress. */
export function demandOfWake(subject: Subject, now: number): Demand | undefined {
  return isStopped(subject.object) ? undefined : around(subject, now, now);
}

/** A phase has ended, and the run goes on. */
export function demandOfPhase(step: Step, now: number): Demand | undefined {
  const { object, work, row, run } = step;
  const outcome = run.phases.at(-1)?.outcome;
  if (outcome === "Failed" || outcome === "TimedOut" || isPaused(object)) return undefined;
  const isWorking =
    work.job.warming?.hasWork?.(row.memory) ?? (run.trigger === "Change" && !isStopped(object));
  const isEndless = run.trigger === "FollowUp" && idleFor(object, now) > PATIENCE_WITH_WORK;
  return isWorking && !isEndless ? around(step, now, now) : undefined;
}

/** A run has closed with this report, and left this row. */
export function demandOfClose(
  { work, run }: Step,
  { object, outcome }: Report,
  next: RunRow,
  now: number,
): Demand | undefined {
  const { warming } = work.job;
  const subject = { object, work };
  const dueAt = next.run?.notBefore;
  if (warming?.staysWarm?.(object, next.memory)) {
    // The timer, and then the function of the next run, may each have to start first.
    const nextRun = Math.min(dueAt ?? next.resyncAt, now + LONGEST_HOLD);
    return { functions: functionsOf(subject), from: now, until: nextRun + LONGEST_COLD_START };
  }

  const hasWork = warming?.hasWork?.(next.memory);
  if (hasWork && dueAt !== undefined && idleFor(object, now) <= PATIENCE_WITH_WORK) {
    return around(subject, now, dueAt);
  }
  const isWaiting = outcome === "Waiting" && run.trigger !== "Resync" && !isStopped(object);
  if (!isWaiting || hasWork === false || idleFor(object, now) > PATIENCE) return undefined;
  if (warming?.waitsForOthers) {
    return { functions: functionsOf(subject), from: now, until: now + warming.waitsForOthers };
  }
  return dueAt === undefined ? undefined : around(subject, now, dueAt);
}

/** Warm at `dueAt`. Before a distant time, the functions may go cold and start again. */
function around(subject: Subject, now: number, dueAt: number): Demand {
  const from = Math.max(now, dueAt - LONGEST_COLD_START);
  return { functions: functionsOf(subject), from, until: dueAt + ONE_STEP };
}

export function functionsOf({ object, work: { job, pipeline } }: Subject): string[] {
  const phases = pipeline.phases.map(({ name }) => name);
  const others = job.warming?.alsoNeeds?.(object) ?? [];
  return [...new Set([...phases, UPDATE_STATUS, WAKE_DEPENDENTS, ...others])];
}

function isPaused(object: StoredObject): boolean {
  return (
    valueAt(object, "spec.paused") === true || object.metadata.annotations?.[PAUSED] !== undefined
  );
}

/** Paused, held back by its Cluster, or failing as it now is. */
function isStopped(object: StoredObject): boolean {
  if (isPaused(object)) return true;
  const ready = readyOf(object);
  if (ready?.observedGeneration !== object.metadata.generation) return false;
  return isFailing(ready) || HOLD_REASONS.includes(ready.reason);
}

/** The time since the object last showed progress. */
function idleFor(object: StoredObject, now: number): number {
  const { creationTimestamp, deletionTimestamp } = object.metadata;
  const transitions = conditionsOf(object).map((condition) => condition.lastTransitionTime);
  const times = [creationTimestamp, deletionTimestamp, ...transitions].map(
    (time) => Date.parse(time ?? "") || 0,
  );
  return now - Math.max(...times);
}

function readyOf(object: StoredObject): Condition | undefined {
  return conditionsOf(object).find(({ type }) => type === "Ready");
}
