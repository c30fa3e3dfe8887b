import { randomUUID } from "node:crypto";
import { MESSAGE_FORMAT, type PhaseMessage } from "../../bus/messages.ts";
import type { ObjectKey } from "../../model/object.ts";
import { messageOf } from "../../runtime/log.ts";
import { entryFor } from "../../store/reminders.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { fieldsOf } from "./observability.ts";
import { nextPhase } from "./schedule.ts";
import type { Step } from "./step.ts";

/** The row at its next position. The timer resends that position if no worker takes the step. */
export function withNextPosition({ timing }: Environment, row: RunRow, run: Run): RunRow {
  const dueAt = run.notBefore + timing.overdue;
  return {
    ...row,
    position: row.position + 1,
    run: {
      ...run,
      leasedUntil: undefined,
      lostLeases: undefined,
      firstDueAt: run.firstDueAt ?? dueAt,
    },
    dueAt,
  };
}

/** The row with no run, until the timer starts the next resync. */
export function withoutRun(row: RunRow, until: number | undefined): RunRow {
  return { ...row, position: row.position + 1, run: undefined, dueAt: until };
}

/** The row at the start of a full run. A recreated object (a new uid) keeps only the position. */
export function beginFullRun(
  environment: Environment,
  previous: RunRow | undefined,
  { object, work }: Pick<Step, "object" | "work">,
  trigger: "Change" | "Resync",
  notBefore = environment.clock.now(),
): RunRow {
  const now = environment.clock.now();
  const { uid, generation } = object.metadata;
  const fresh = { uid, position: previous?.position ?? 0, resyncAt: now, setbacks: {}, events: [] };
  const row: RunRow =
    previous?.uid === uid ? { ...previous } : { ...fresh, memory: work.job.newCheckpoint() };
  if (trigger === "Change") {
    const cutShort = Object.entries(row.setbacks).map(([phase, failure]) => {
      return [phase, { ...failure, until: 0 }] as const;
    });
    row.setbacks = Object.fromEntries(cutShort);
  }
  return withNextPosition(environment, row, {
    id: randomUUID(),
    pipeline: work.pipeline.name,
    trigger,
    generation,
    phase: nextPhase(work.pipeline, row, { trigger, now }),
    notBefore,
    phases: [],
  });
}

/** Sends the saved position. This is always safe to repeat. */
export async function sendPosition(
  { bus }: Environment,
  key: ObjectKey,
  { uid, position, run }: RunRow,
): Promise<void> {
  if (!run) return;
  const message: PhaseMessage = { format: MESSAGE_FORMAT, key, uid, runId: run.id, position };
  await bus.send(run.phase, message, { at: Math.max(run.notBefore, run.leasedUntil ?? 0) });
}

/** When a run has ended, moves its entry in the due index. That only saves the timer a look at it. */
export async function moveDueEntry(
  { store, log }: Environment,
  { key, run }: Pick<Step, "key" | "run">,
  next: RunRow,
): Promise<void> {
  if (next.run?.id === run.id) return;
  const { name } = store.runs;
  const first: RunRow = { ...next, run, dueAt: run.firstDueAt };
  const move = { from: entryFor(key, name, first), to: entryFor(key, name, next) };
  if (!move.from && !move.to) return;
  await store.due.move([move]).catch((error: unknown) => {
    log.warn("a due time was not filed", { ...fieldsOf({ key, run }), error: messageOf(error) });
  });
}
