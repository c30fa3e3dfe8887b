import { SECOND, timestamp, type Clock } from "../runtime/clock.ts";
import { DUE_PARTITION, PROGRESS_ROW } from "./due-index.ts";
import { SuspendedError } from "./errors.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import type { Table } from "./table.ts";

/** In either table, the rows about this installation itself. They are never exported. */
export const INSTALLATION_PARTITION = "installation";
const ROW = "hold";

/** How long a worker caches the absence of a suspension. */
const FRESH_FOR = 2 * SECOND;

/** Suspends Slipway: while this row exists, only a restore writes to the tables. A stored format. */
export interface Suspension {
  since: number;
  by: string;
  /** Set if a restore began it. `done` is absent until the tables are known to be empty. */
  restore?: { id: string; rows: number; done?: number | undefined } | undefined;
}

export function isRestoring({ restore }: Suspension): boolean {
  return restore !== undefined && restore.done !== restore.rows;
}

export function describeSuspension(suspension: Suspension): string {
  const origin = `${suspension.by} at ${timestamp(suspension.since)}`;
  if (isRestoring(suspension)) return `the restore begun by ${origin} has not finished`;
  return `Slipway was ${suspension.restore ? "restored, and left suspended," : "suspended"} by ${origin}`;
}

/**
 * Stops every worker, by refusing its table writes. A phase saves its row before each side effect,
 * so that stops those too, and leaves the tables as a crash would: a state that every run resumes from.
 */
export class SuspensionStore {
  private lastSeenRunningAt = -Infinity;

  constructor(
    private readonly table: Table,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async read(): Promise<Versioned<Suspension> | undefined> {
    const row = await this.table.get(INSTALLATION_PARTITION, ROW);
    return row && decodeRow(row);
  }

  async save(
    value: Suspension,
    read: { etag: string } | undefined,
  ): Promise<Versioned<Suspension>> {
    const write = conditionalWrite(ROW, encodeRow(value), read);
    const etag = await this.table.put(INSTALLATION_PARTITION, write);
    this.lastSeenRunningAt = -Infinity;
    return { value, etag };
  }

  release({ etag }: { etag: string }): Promise<void> {
    return this.table.delete(INSTALLATION_PARTITION, ROW, etag);
  }

  /** How long until the last write of a worker that had not yet seen the suspension lands. */
  timeUntilWritesStop({ since }: Suspension): number {
    const unseen = Math.max(FRESH_FOR, this.callTimeout);
    return Math.max(0, since + unseen + this.callTimeout - this.clock.now());
  }

  /** Throws SuspendedError during a suspension. */
  async throwIfSuspended(): Promise<void> {
    const now = this.clock.now();
    if (now - this.lastSeenRunningAt < FRESH_FOR) return;
    const suspension = (await this.read())?.value;
    if (suspension) {
      const remedy = isRestoring(suspension) ? '"slipway restore" again' : '"slipway resume"';
      const cause = describeSuspension(suspension);
      throw new SuspendedError(`${cause}, so nothing can change; run ${remedy}`);
    }
    this.lastSeenRunningAt = now;
  }

  /** Wraps a table so that its writes, and queries that find due rows, throw while suspended. */
  fence(table: Table): Table {
    return {
      get: (...args) => table.get(...args),
      page: async (query) => {
        const page = await table.page(query);
        const isForTimer = query.partition === DUE_PARTITION;
        if (isForTimer && page.rows.some(({ row }) => row !== PROGRESS_ROW))
          await this.throwIfSuspended();
        return page;
      },
      put: (...args) => this.throwIfSuspended().then(() => table.put(...args)),
      commit: (...args) => this.throwIfSuspended().then(() => table.commit(...args)),
      delete: (...args) => this.throwIfSuspended().then(() => table.delete(...args)),
    };
  }
}
