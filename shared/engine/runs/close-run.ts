import { randomUUID } from "node:crypto";
import { isFinalized, withoutFinalizer } from "../../model/deletion.ts";
import { isAsStored } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import { sleep } from "../../runtime/clock.ts";
import { ConflictError } from "../../store/errors.ts";
import { withNextVersion } from "../../store/object-store.ts";
import type { Versioned } from "../../store/row-format.ts";
import type { RunRow } from "../../store/rows.ts";
import type { Write } from "../../store/table.ts";
import { indexReferences, noticeFor, noticeForReport, wakeFor } from "../writes/change.ts";
import { workFor, type Environment } from "../environment.ts";
import { withRun } from "./journal.ts";
import { managerOf, recordReport } from "../writes/job-fields.ts";
import { objectAccess } from "../writes/object-access.ts";
import { fieldsOf, runEnded } from "./observability.ts";
import { withNextPosition, beginFullRun, withoutRun } from "./positions.ts";
import { dueAt, nextPhase, nextWork } from "./schedule.ts";
import { sendNotice } from "../dependents/send-notice.ts";
import { startRunIfDue } from "./start-run.ts";
import { withPrintableStatus } from "./status-text.ts";
import type { Step } from "./step.ts";
import { supersedeRun } from "./supersede-run.ts";
import { stuckCauseOf, STUCK } from "./stuck.ts";
import { demandOfClose } from "../warming/demand.ts";

/** Milliseconds before each attempt, as in client-go. After the last, the message is sent again. */
const CONFLICT_BACKOFF = [0, 10, 50, 250];

/**
 * `update-status`. The status, the history and the next run go in one transaction, on condition
 * that neither the object nor its wake row has changed. Having no other effect, it needs no lease.
 */
export async function closeRun(environment: Environment, step: Step): Promise<RunRow> {
  const { store, clock } = environment;
  for (const pause of CONFLICT_BACKOFF) {
    if (pause > 0) {
      const jittered = pause * (1 + Math.random() / 10);
      await sleep(clock, jittered);
      if ((await store.runs.read(step.key))?.etag !== step.etag) break;
    }
    try {
      const next = await tryToClose(environment, step, pause > 0);
      if (!next) break;
      return next;
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
    }
  }
  throw new ConflictError(step.key.name);
}

async function tryToClose(
  environment: Environment,
  step: Step,
  isRetry: boolean,
): Promise<RunRow | undefined> {
  const { store, clock, timing, log } = environment;
  const { key, row, run, work } = step;
  const [wake, journal] = await Promise.all([store.wakes.read(key), store.journals.read(key)]);
  // Only the wake row guards an object's removal, so a deletion reads the object after that row.
  const asStepRead = { value: step.object, etag: step.objectEtag };
  const read = isRetry || work.finalizer ? await store.objects.read(key) : asStepRead;
  const current = read && workFor(environment, read.value);
  if (!wake || !current || read.value.metadata.uid !== row.uid) return undefined;
  const object = read.value;
  if (object.metadata.generation !== run.generation) {
    return supersedeRun(environment, { ...step, object, work: current });
  }

  await work.pipeline.observe?.(object, row.memory, objectAccess(environment));
  const now = clock.now();
  const { memory: checkpoint, setbacks: failedPhases } = row;
  const report = work.pipeline.report({ object, checkpoint, failedPhases, now });
  const outcome = run.phases.at(-1)?.outcome === "TimedOut" ? "TimedOut" : report.outcome;
  const woken = wake.value.token !== row.wakeToken;
  const finalizer = outcome === "Succeeded" ? work.finalizer : undefined;
  const printable = withPrintableStatus(report.object, object);
  const reported = finalizer ? withoutFinalizer(printable, finalizer) : printable;
  const closed = { ...step, object, row: { ...row, events: [] } };
  const lastWake = finalizer ? wakeFor(environment, reported) : undefined;
  const removedWith = isFinalized(reported) ? lastWake : undefined;
  const next = finalizer
    ? { ...withoutRun(closed.row, undefined), removedWith }
    : planNextRun(environment, closed, woken);
  const answered = woken ? wake.value : { token: wake.value.token };
  const notice = finalizer
    ? noticeFor(environment, object, reported)
    : noticeForReport(environment, object, reported, row.hops);

  await indexReferences(environment, object, reported);
  await store.commit(key, [
    store.runs.write(next, step),
    store.wakes.write(lastWake ?? answered, wake),
    store.journals.write(withRun(journal?.value, step, outcome, now), journal),
    ...objectWrites(environment, reported, read),
    ...(notice ? [notice.write] : []),
  ]);
  runEnded(environment, step, outcome, reported);
  if (!finalizer) environment.warmer.keepWarm(demandOfClose(step, report, next, now));
  const stuckCause = finalizer ? undefined : stuckCauseOf(reported, now, timing.stuck);
  if (stuckCause) log.warn(STUCK, { ...fieldsOf(step), ...stuckCause });
  if (notice && !notice.isDeferred) await sendNotice(environment, key, notice.id);
  // The object may have a second Slipway finalizer, with a separate pipeline.
  if (finalizer && workFor(environment, reported)) await startRunIfDue(environment, key);
  return next;
}

function objectWrites(
  environment: Environment,
  reported: StoredObject,
  read: Versioned<StoredObject>,
): Write[] {
  const { store, clock } = environment;
  if (isFinalized(reported)) return [store.objects.erase()];
  if (isAsStored(reported, read.value)) return [];
  const manager = managerOf(environment, reported);
  const recorded = recordReport(environment, { manager, live: read.value, next: reported });
  // What a run patches into the spec follows from this generation, so it does not raise it.
  return [store.objects.write(withNextVersion(recorded, clock.now()), read)];
}

function planNextRun(environment: Environment, step: Step, woken: boolean): RunRow {
  const { work, row, run } = step;
  const now = environment.clock.now();
  if (woken) return beginFullRun(environment, row, step, "Change");

  const notBefore = Math.max(now, nextWork(work.pipeline, row));
  const skipsResync = work.pipeline.skipsResync?.(row.memory) === true;
  if (skipsResync && notBefore === Infinity) return withoutRun(row, undefined);
  const interrupted = work.pipeline.phases.find(({ name }) => name === run.interruptedAt);
  const resumeAt = interrupted && dueAt(interrupted, row) <= notBefore ? interrupted : undefined;
  // A resync goes back to the first phase, so it waits for a run that has yet to reach the last.
  const resumesAtOnce = resumeAt !== undefined && notBefore === now;
  if (now >= row.resyncAt && !resumesAtOnce) {
    return beginFullRun(environment, row, step, "Resync");
  }
  // The timer is coarse, so work that is due just after the resync is not left to it.
  const timerWillDo = notBefore > Math.max(now, row.resyncAt) + environment.timing.overdue;
  if (timerWillDo) return withoutRun(row, row.resyncAt);

  const trigger = "FollowUp";
  // What a run finds after a wait does not follow from the wake-up before it.
  if (notBefore > now) row.hops = undefined;
  return withNextPosition(environment, row, {
    id: randomUUID(),
    pipeline: run.pipeline,
    trigger,
    generation: run.generation,
    phase: resumeAt?.name ?? nextPhase(work.pipeline, row, { trigger, now: notBefore }),
    notBefore,
    phases: [],
  });
}
