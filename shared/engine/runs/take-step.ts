import { parseMessage, phaseMessage } from "../../bus/messages.ts";
import { ConflictError } from "../../store/errors.ts";
import type { RunRow, WakeRow } from "../../store/rows.ts";
import { closeRun } from "./close-run.ts";
import { workFor, type Environment } from "../environment.ts";
import { fieldsOf, inStepSpan } from "./observability.ts";
import { UPDATE_STATUS } from "../pipeline.ts";
import { moveDueEntry, sendPosition } from "./positions.ts";
import { runPhase } from "./run-phase.ts";
import { nextResync } from "./schedule.ts";
import { startRunIfDue } from "./start-run.ts";
import type { Step } from "./step.ts";
import { supersedeRun } from "./supersede-run.ts";

/** Handles a phase's message: saves the result, sends the next message, and returns to settle it. */
export async function takeStep(environment: Environment, body: unknown): Promise<void> {
  const { store, clock, log } = environment;
  const { key, uid, position } = parseMessage(phaseMessage, body);
  const saved = await store.runs.read(key);
  if (!saved?.value.run || saved.value.uid !== uid) return;
  const { value: row, etag } = saved;
  const run = saved.value.run;

  // One position behind: the worker that took this step may have crashed before sending the next.
  if (position === row.position - 1) return sendPosition(environment, key, row);
  if (position !== row.position) return;
  if (clock.now() < (run.leasedUntil ?? 0)) return sendPosition(environment, key, row);

  // The wake-up is read before the object, so that a change in between is seen as a new one.
  const startsFullRun = run.startedAt === undefined && run.trigger !== "FollowUp";
  const wakeRow = startsFullRun ? await store.wakes.read(key) : undefined;
  const { value: object, etag: objectEtag = "" } = (await store.objects.read(key)) ?? {};
  const work = object?.metadata.uid === uid ? workFor(environment, object) : undefined;
  if (!object || !work) return startRunIfDue(environment, key);

  const step: Step = { key, object, objectEtag, work, row, run, etag };
  const isCurrent = run.pipeline === work.pipeline.name;
  if (startsFullRun && isCurrent) startFullRun(environment, step, wakeRow?.value);
  run.startedAt ??= clock.now();
  try {
    const stale = !isCurrent || run.generation !== object.metadata.generation;
    await inStepSpan(environment, step, async () => {
      const next = await (stale ? supersedeRun : runCurrentPhase)(environment, step);
      await Promise.all([
        sendPosition(environment, key, next),
        moveDueEntry(environment, step, next),
      ]);
    });
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    // Someone else wrote the run row. If that was the timer or a wake-up, the step is still open.
    log.info("step was overtaken", fieldsOf(step));
    const current = await store.runs.read(key);
    if (current?.value.position === position) await sendPosition(environment, key, current.value);
  }
}

/** A full run covers every change made before its first message is taken from the queue. */
function startFullRun({ clock, timing }: Environment, step: Step, wake: WakeRow | undefined): void {
  const { key, object, work, row, run } = step;
  const isWoken = wake?.token !== row.wakeToken;
  if (isWoken) run.trigger = "Change";
  run.generation = object.metadata.generation;
  row.wakeToken = wake?.token;
  row.hops = isWoken ? wake?.hops : undefined;
  row.refreshedAt = clock.now();
  row.resyncAt = nextResync(key, clock.now(), timing.resync);
  // Only running a phase clears its failure, and the object may have moved to a pipeline without it.
  for (const phase of Object.keys(row.setbacks)) {
    if (!work.pipeline.phases.some(({ name }) => name === phase)) delete row.setbacks[phase];
  }
  work.pipeline.refresh(row.memory, { isRequested: isWoken && wake?.isRequested === true });
}

function runCurrentPhase(environment: Environment, step: Step): Promise<RunRow> {
  if (step.run.phase === UPDATE_STATUS) return closeRun(environment, step);
  const phase = step.work.pipeline.phases.find(({ name }) => name === step.run.phase);
  // An upgrade may have removed the phase that the run was saved at.
  return phase ? runPhase(environment, step, phase) : supersedeRun(environment, step);
}
