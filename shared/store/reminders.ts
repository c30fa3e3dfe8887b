import type { ObjectKey } from "../model/object.ts";
import type { DueEntry, Reminder } from "./due-index.ts";
import { objectKeyOf, partsOf } from "./keys.ts";
import { decodeRow } from "./row-format.ts";
import type { Due, RunRow, WakeRow } from "./rows.ts";
import type { Row } from "./table.ts";

/** What the due index is to hold for a row beside an object. Nothing, if the row has no due time. */
export function reminderFor(row: string, value: Due): Reminder | undefined {
  const { dueAt: at, run, referred } = value as Due & Partial<RunRow & WakeRow>;
  if (at === undefined) return undefined;
  if (run) return { row, at, lane: "overdue", runId: run.id };
  const [name] = partsOf(row);
  const awaitsMessage = name === "notice" || (name === "wake" && !referred);
  return { row, at, lane: awaitsMessage ? "overdue" : "routine" };
}

export function entryFor(key: ObjectKey, row: string, value: Due): DueEntry | undefined {
  const reminder = reminderFor(row, value);
  return reminder && { ...reminder, key };
}

/** The entry for a row that a scan has found. One that cannot be decoded is left to the timer to report. */
export function entryForStored(stored: Row): DueEntry | undefined {
  const key = objectKeyOf(stored.partition);
  try {
    return entryFor(key, stored.row, decodeRow<Due>(stored).value);
  } catch {
    return entryFor(key, stored.row, { dueAt: Date.parse(String(stored.fields["dueAt"])) });
  }
}
