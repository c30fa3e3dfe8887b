import { createHash } from "node:crypto";
import type { ObjectKey } from "../../model/object.ts";
import { partitionOf } from "../../store/keys.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import { UPDATE_STATUS, type Phase, type Pipeline } from "../pipeline.ts";

type AnyPipeline = Pipeline<unknown, unknown>;

/** Each object has its own fixed offset in the interval, however many were created together. */
export function nextResync(key: ObjectKey, now: number, interval: number): number {
  const hash = createHash("sha256").update(partitionOf(key)).digest();
  const offset = hash.readUIntBE(0, 6) % interval;
  return now + interval - ((now - offset) % interval);
}

/** The phase after `after`, or the first phase. A follow-up skips the phases with nothing due. */
export function nextPhase(
  pipeline: AnyPipeline,
  row: RunRow,
  { trigger, after, now }: { trigger: Run["trigger"]; after?: string; now: number },
): string {
  const start = pipeline.phases.findIndex(({ name }) => name === after) + 1;
  const next = pipeline.phases.slice(start).find((phase) => {
    if (trigger === "FollowUp") return dueAt(phase, row) <= now;
    // Only running a phase clears its failure, so such a phase runs once its backoff is over.
    const failure = row.setbacks[phase.name];
    return failure ? failure.until <= now : (phase.isNeeded?.(row.memory) ?? true);
  });
  return next?.name ?? UPDATE_STATUS;
}

/** When the pipeline next has something to do; infinite if it has nothing. */
export function nextWork(pipeline: AnyPipeline, row: RunRow): number {
  return Math.min(...pipeline.phases.map((phase) => dueAt(phase, row)));
}

export function dueAt(phase: Phase<unknown, unknown>, row: RunRow): number {
  const own = phase.dueAt(row.memory);
  const failure = row.setbacks[phase.name];
  return failure ? Math.max(failure.until, own ?? 0) : (own ?? Infinity);
}

/** How many messages a resync takes if it finds nothing new: its phases, and `update-status`. */
export function messagesOfResync(pipeline: AnyPipeline, { memory }: RunRow): number {
  return pipeline.phases.filter((phase) => phase.isNeeded?.(memory) ?? true).length + 1;
}
