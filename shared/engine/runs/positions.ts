import { randomUUID } from "node:crypto";
import { MESSAGE_FORMAT, type PhaseMessage } from "../../bus/messages.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { nextPhase } from "./schedule.ts";
import type { Step } from "./step.ts";

/** The row at its next position. The timer resends that position if no worker takes the step. */
export function withNextPosition({ timing }: Environment, row: RunRow, run: Run): RunRow {
  return {
    ...row,
    position: row.position + 1,
    run: { ...run, leasedUntil: undefined },
    dueAt: run.notBefore + timing.overdue,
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
    notBefore: now,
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
