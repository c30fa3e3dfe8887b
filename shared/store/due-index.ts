import type { ObjectKey } from "../model/object.ts";
import { HOUR, MINUTE, SECOND, type Clock } from "../runtime/clock.ts";
import { ConflictError } from "./errors.ts";
import { digest, partitionOf, tableKey } from "./keys.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import { pagesOf, type Row, type Table, type Write } from "./table.ts";

/**
 * One partition, so that a tick is one query and an entry moves in one transaction. It cannot run
 * hot: a run writes about four entries, and the bus carries far fewer than 500 runs a second.
 */
export const DUE_PARTITION = "due";
/** Sorts between the two lanes, so every tick reads it for free. */
export const PROGRESS_ROW = "progress";

const PAGE_SIZE = 500;
/** A transaction holds 100 writes, and a move takes two. */
const MOVES_AT_ONCE = 50;
const LAST_TIME = 999_999_999_999_999;
/** How far the timer's clock may be ahead of a writer's. */
const CLOCK_SKEW = 5 * SECOND;
/** Table Storage gives up on a request after 30 s. */
const LANDS_WITHIN = 2 * MINUTE;
/** No backlog of resyncs is this long. */
const MAX_BOOKED_AHEAD = HOUR;

/** When the timer is to look at one of an object's rows. A stored format. */
export interface Reminder {
  row: string;
  at: number;
  /** `overdue` is work that a message should have done by then, and goes before `routine`. */
  lane: "overdue" | "routine";
  /** Keeps one run from removing the entry of the next. */
  runId?: string | undefined;
}

export interface DueEntry extends Reminder {
  key: ObjectKey;
}

/** Adds an entry, removes one, or does both at once. */
export interface Move {
  from?: DueEntry | undefined;
  to?: DueEntry | undefined;
}

/** What one tick leaves for the next. A stored format. */
export interface TimerProgress {
  /** Resyncs have been given start times up to here. */
  bookedUntil?: number | undefined;
  /** When the objects are next scanned for due times. Absent until the first scan is complete. */
  auditAt?: number | undefined;
  /** Where the scan that is under way goes on. */
  auditFrom?: string | undefined;
}

export interface DuePage {
  entries: DueEntry[];
  progress: Versioned<TimerProgress> | undefined;
}

/**
 * The due times of the rows beside the objects, in time order. Each row that has a due time has an
 * entry at that time or before it. An entry too many costs the timer one read.
 */
export class DueIndex {
  constructor(
    private readonly table: Table,
    private readonly clock: Clock,
  ) {}

  /** The overdue lane, latest first; the timer's progress; then the routine lane, earliest first. */
  async *pages(now: number): AsyncGenerator<DuePage> {
    const rowRange = { from: placeOf("overdue", now), before: placeOf("routine", now + 1) };
    const query = { partition: DUE_PARTITION, rowRange, limit: PAGE_SIZE };
    for await (const rows of pagesOf(this.table, query)) {
      const progress = rows.find(({ row }) => row === PROGRESS_ROW);
      yield {
        entries: rows.filter((row) => row !== progress).flatMap(entryIn),
        progress: progress && progressIn(progress, now),
      };
    }
  }

  /** Files the entries, and only then makes the write that they stand for. */
  async ahead<T>(entries: DueEntry[], write: () => Promise<T>): Promise<T> {
    // If the timer gets to an entry before the write lands, it finds nothing and drops the entry.
    const fileAgain = (late: DueEntry[], delay: number): Promise<void> =>
      this.add(
        late.map((entry) => ({ ...entry, at: Math.max(entry.at, this.clock.now()) + delay })),
      );

    await this.add(entries);
    const result = await write().catch(async (error: unknown) => {
      if (!(error instanceof ConflictError)) await fileAgain(entries, LANDS_WITHIN).catch(() => {});
      throw error;
    });
    const missed = entries.filter(({ at }) => at <= this.clock.now() + CLOCK_SKEW);
    await fileAgain(missed, 1).catch(() => {});
    return result;
  }

  add(entries: DueEntry[]): Promise<void> {
    return this.move(entries.map((to) => ({ to })));
  }

  async move(moves: Move[]): Promise<void> {
    for (let first = 0; first < moves.length; first += MOVES_AT_ONCE) {
      const batch = moves.slice(first, first + MOVES_AT_ONCE);
      const added = new Map(batch.flatMap(({ to }) => (to ? [[rowKeyOf(to), to] as const] : [])));
      const upserts = [...added].map(([row, entry]): Write => {
        return { action: "upsert", row, fields: encodeRow(entry) };
      });
      const deletes = batch
        .flatMap(({ from }) => (from ? rowKeyOf(from) : []))
        .filter((row) => !added.has(row))
        .map((row): Write => ({ action: "delete", row }));
      await this.table.commit(DUE_PARTITION, [...upserts, ...deletes]).catch(async (error) => {
        if (!(error instanceof ConflictError)) throw error;
        // Someone else has moved one of them. The next tick removes any that are left.
        if (upserts.length > 0) await this.table.commit(DUE_PARTITION, upserts);
      });
    }
  }

  async readProgress(): Promise<TimerProgress> {
    const row = await this.table.get(DUE_PARTITION, PROGRESS_ROW);
    return row ? progressIn(row, this.clock.now()).value : {};
  }

  async saveProgress(value: TimerProgress, read: { etag: string } | undefined): Promise<void> {
    await this.table.put(DUE_PARTITION, conditionalWrite(PROGRESS_ROW, encodeRow(value), read));
  }
}

/** Time runs backwards in the overdue lane, so what is due in both lanes is one range of keys. */
function placeOf(lane: Reminder["lane"], at: number): string {
  const time = lane === "overdue" ? LAST_TIME - Math.ceil(at) : Math.ceil(at);
  return tableKey(lane, String(time).padStart(String(LAST_TIME).length, "0"));
}

/** An object's key may fill a row key by itself, so the body holds it. */
function rowKeyOf({ lane, at, key, row, runId = "" }: DueEntry): string {
  return `${placeOf(lane, at)}!${digest(`${partitionOf(key)} ${row} ${runId}`).slice(0, 24)}`;
}

/** The timer starts afresh if its progress cannot be read, or was saved by a clock far ahead. */
function progressIn(row: Row, now: number): Versioned<TimerProgress> {
  const afresh = { value: {}, etag: row.etag };
  try {
    const saved = decodeRow<TimerProgress>(row);
    return (saved.value.bookedUntil ?? 0) > now + MAX_BOOKED_AHEAD ? afresh : saved;
  } catch {
    return afresh;
  }
}

/** An entry that cannot be read must not stop the timer. The audit files its row again. */
function entryIn(row: Row): DueEntry[] {
  try {
    return [decodeRow<DueEntry>(row).value];
  } catch {
    return [];
  }
}
