import { SECOND, timestamp, type Clock } from "../runtime/clock.ts";
import { HeldError } from "./errors.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import type { Table } from "./table.ts";

/** In either table, the rows about this installation itself. They are never exported. */
export const INSTALLATION_PARTITION = "installation";
const ROW = "hold";

/** How long a worker caches the absence of a hold. */
const FRESH_FOR = 2 * SECOND;

/** Suspends Slipway: while this row exists, only a restore writes to the tables. A stored format. */
export interface Hold {
  since: number;
  by: string;
  /** Set if a restore made the hold. `done` is absent until the tables are known to be empty. */
  restore?: { id: string; rows: number; done?: number | undefined } | undefined;
}

export function isRestoring({ restore }: Hold): boolean {
  return restore !== undefined && restore.done !== restore.rows;
}

export function describeHold(hold: Hold): string {
  const origin = `${hold.by} at ${timestamp(hold.since)}`;
  if (isRestoring(hold)) return `the restore begun by ${origin} has not finished`;
  return `Slipway was ${hold.restore ? "restored, and left suspended," : "suspended"} by ${origin}`;
}

/**
 * Stops every worker, by refusing its table writes. A phase saves its row before each side effect,
 * so that stops those too, and leaves the tables as a crash would: a state that every run resumes from.
 */
export class HoldStore {
  private lastSeenFreeAt = -Infinity;

  constructor(
    private readonly table: Table,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async read(): Promise<Versioned<Hold> | undefined> {
    const row = await this.table.get(INSTALLATION_PARTITION, ROW);
    return row && decodeRow(row);
  }

  async save(hold: Hold, read: { etag: string } | undefined): Promise<Versioned<Hold>> {
    const etag = await this.table.put(
      INSTALLATION_PARTITION,
      conditionalWrite(ROW, encodeRow(hold), read),
    );
    this.lastSeenFreeAt = -Infinity;
    return { value: hold, etag };
  }

  release({ etag }: { etag: string }): Promise<void> {
    return this.table.delete(INSTALLATION_PARTITION, ROW, etag);
  }

  /** How long until the last write of a worker that had not yet seen the hold has landed. */
  timeUntilWritesStop({ since }: Hold): number {
    const unseen = Math.max(FRESH_FOR, this.callTimeout);
    return Math.max(0, since + unseen + this.callTimeout - this.clock.now());
  }

  /** Throws HeldError if there is a hold. */
  async throwIfHeld(): Promise<void> {
    const now = this.clock.now();
    if (now - this.lastSeenFreeAt < FRESH_FOR) return;
    const hold = (await this.read())?.value;
    if (hold) {
      const remedy = isRestoring(hold) ? '"slipway restore" again' : '"slipway resume"';
      throw new HeldError(`${describeHold(hold)}, so nothing can change; run ${remedy}`);
    }
    this.lastSeenFreeAt = now;
  }

  /** Wraps a table so that, during a hold, writes and queries that find due rows throw HeldError. */
  fence(table: Table): Table {
    return {
      get: (...args) => table.get(...args),
      page: async (query) => {
        const page = await table.page(query);
        if (query.dueBy !== undefined && page.rows.length > 0) await this.throwIfHeld();
        return page;
      },
      put: (...args) => this.throwIfHeld().then(() => table.put(...args)),
      commit: (...args) => this.throwIfHeld().then(() => table.commit(...args)),
      delete: (...args) => this.throwIfHeld().then(() => table.delete(...args)),
    };
  }
}
