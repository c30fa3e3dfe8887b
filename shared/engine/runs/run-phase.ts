import type { PhaseRecord } from "../../model/history.ts";
import { messageOf } from "../../runtime/log.ts";
import { excerpt } from "../../runtime/text.ts";
import { TimeoutError, withTimeout } from "../../runtime/timeout.ts";
import type { RunRow } from "../../store/rows.ts";
import { onBehalfOf } from "../writes/object-writer.ts";
import type { Environment } from "../environment.ts";
import { MAX_MESSAGE_LENGTH } from "./journal.ts";
import { startRunIfDue } from "./start-run.ts";
import { yieldsToWake } from "./urgency.ts";
import { Lease } from "./lease.ts";
import { Superseded, updateStatusMidRun } from "./mid-run-status.ts";
import { hasNewState } from "./notable.ts";
import { fieldsOf, markNotable, phaseEnded } from "./observability.ts";
import { UPDATE_STATUS, type Outcome, type Phase } from "../pipeline.ts";
import { withNextPosition } from "./positions.ts";
import { nextRetry } from "../retry.ts";
import { timeUsed } from "./run-time.ts";
import { nextPhase } from "./schedule.ts";
import type { Step } from "./step.ts";
import { demandOfPhase } from "../warming/demand.ts";

type AnyPhase = Phase<unknown, unknown>;
type PhaseResult = Pick<PhaseRecord, "outcome" | "message"> & Pick<Outcome, "halt">;

/** Leases the run, runs one phase within its timeout, and saves the position after it. */
export async function runPhase(
  environment: Environment,
  step: Step,
  phase: AnyPhase,
): Promise<RunRow> {
  const { store, clock, timing } = environment;
  const { key, row, run, work } = step;
  const began = clock.now();
  const lease = new Lease(store.runs, key, step.etag);
  if (run.leasedUntil !== undefined) run.lostLeases = (run.lostLeases ?? 0) + 1;
  const runEnds = began + timing.run - timeUsed(run, timing.phase);
  run.leasedUntil = began + timing.phase;
  row.dueAt = began + timing.overdue;
  await lease.save(row);

  let ended: PhaseResult;
  try {
    ended = await runWithinTimeouts(environment, step, phase, { lease, runEnds });
    delete row.setbacks[phase.name];
  } catch (error) {
    ended =
      error instanceof Superseded
        ? { outcome: "Waiting", message: error.message, halt: true }
        : recordInterruption(environment, step, error);
  }

  const now = clock.now();
  const { halt, ...result } = ended;
  if (result.message) result.message = excerpt(result.message, MAX_MESSAGE_LENGTH);
  const startedAt = new Date(began).toISOString();
  const record = { name: phase.name, startedAt, ...result, durationMs: now - began };
  run.phases.push(record);
  const following = halt
    ? UPDATE_STATUS
    : nextPhase(work.pipeline, row, { trigger: run.trigger, after: phase.name, now });
  const next = withNextPosition(environment, row, { ...run, phase: following, notBefore: now });
  await lease.save(next);
  phaseEnded(environment, step, record);
  // A wake-up that came during the phase found the run leased, and could start nothing.
  if (await yieldsToWake(environment, step, next)) await startRunIfDue(environment, key);
  environment.warmer.keepWarm(demandOfPhase(step, now));
  return next;
}

function runWithinTimeouts(
  environment: Environment,
  step: Step,
  phase: AnyPhase,
  { lease, runEnds }: { lease: Lease; runEnds: number },
): Promise<Outcome> {
  const { clock, timing, services } = environment;
  const { object, row, run } = step;
  const runLeft = runEnds - clock.now();
  const leaseLeft = (run.leasedUntil ?? 0) - clock.now();
  return withTimeout(clock, { scope: "run", limit: timing.run, remaining: runLeft }, (within) =>
    withTimeout(
      clock,
      { scope: "phase", limit: timing.phase, remaining: leaseLeft, within },
      (signal) =>
        phase.run({
          object,
          checkpoint: row.memory,
          run: { id: run.id, trigger: run.trigger },
          services,
          objects: onBehalfOf(environment, object, "isHosted" in phase ? phase.name : undefined),
          clock,
          timing,
          signal,
          async saveCheckpoint() {
            signal.throwIfAborted();
            await lease.save(row);
            signal.throwIfAborted();
          },
          async updateStatus(statusOf) {
            const updated = await updateStatusMidRun(environment, object, statusOf);
            // `update-status` will find this stored already, and take it for no news.
            if (hasNewState(object, updated)) markNotable(environment, step);
            return updated;
          },
          record(event) {
            const message = excerpt(event.message, MAX_MESSAGE_LENGTH);
            row.events.push({ ...event, message, at: clock.now() });
          },
        }),
    ),
  );
}

/** Keeps all progress and skips to `update-status`. The next run resumes at this phase. */
function recordInterruption(
  environment: Environment,
  { key, row, run }: Step,
  error: unknown,
): PhaseResult {
  const { clock, log } = environment;
  const message = excerpt(messageOf(error), MAX_MESSAGE_LENGTH);
  const timedOut = error instanceof TimeoutError;
  run.interruptedAt = run.phase;

  // The run's timeout is not this phase's failure, and starts no backoff.
  const isCounted = !(timedOut && error.scope === "run");
  const { count, at } = nextRetry(environment, row.setbacks[run.phase]?.count, { isCounted });
  const until = count > 1 && isCounted ? at : clock.now();
  const reason = timedOut ? "TimedOut" : "InternalError";
  row.setbacks[run.phase] = { count, until, reason, message };
  row.events.push({
    type: "Warning",
    reason,
    message: `${run.phase}: ${message}`,
    at: clock.now(),
  });

  const stack = error instanceof Error && !timedOut ? error.stack : undefined;
  log.warn("phase was interrupted", { ...fieldsOf({ key, run }), error: message, stack });
  return { outcome: timedOut ? "TimedOut" : "Failed", message, halt: true };
}
