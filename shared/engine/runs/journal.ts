import { randomUUID } from "node:crypto";
import type { EventRecord, RunRecord } from "../../model/history.ts";
import { timestamp } from "../../runtime/clock.ts";
import { excerpt } from "../../runtime/text.ts";
import type { JournalRow, NewEvent } from "../../store/rows.ts";
import type { Step } from "./step.ts";

export const MAX_RUNS = 30;
export const MAX_EVENTS = 100;
export const MAX_MESSAGE_LENGTH = 2048;

/** The journal with a finished run, and its events, added. */
export function withRun(
  journal: JournalRow | undefined,
  { row, run }: Pick<Step, "row" | "run">,
  outcome: RunRecord["outcome"],
  now: number,
): JournalRow {
  const record: RunRecord = {
    id: run.id,
    pipeline: run.pipeline,
    trigger: run.trigger,
    generation: run.generation,
    startedAt: new Date(run.startedAt ?? now).toISOString(),
    finishedAt: new Date(now).toISOString(),
    outcome,
    phases: run.phases,
  };
  const kept = journal?.uid === row.uid ? journal : { runs: [], events: [] };
  const events = row.events.reduce((all, event) => withEvent(all, event, row.uid), kept.events);
  return { uid: row.uid, runs: [record, ...kept.runs].slice(0, MAX_RUNS), events };
}

function withEvent(events: EventRecord[], event: NewEvent, uid: string): EventRecord[] {
  const { type, reason } = event;
  const message = excerpt(event.message, MAX_MESSAGE_LENGTH);
  const time = timestamp(event.at);
  const earlier = events.find((other) => other.reason === reason && other.message === message);
  const first = { id: randomUUID(), uid, type, reason, message, count: 0, firstTimestamp: time };
  const base = earlier ?? first;
  return [
    ...events.filter((other) => other !== earlier),
    { ...base, count: base.count + 1, lastTimestamp: time },
  ].slice(-MAX_EVENTS);
}
