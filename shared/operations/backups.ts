import { describeKey } from "../model/object.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import type { Archive, ArchivedRow, ArchivePage } from "../store/archive.ts";
import { retryOnConflict } from "../store/errors.ts";
import { describeHold, isRestoring, type Hold, type HoldStore } from "../store/hold.ts";
import { ROW_FORMAT, type Versioned } from "../store/row-format.ts";

/** The installation's state does not allow the request. Nothing has changed. */
export class WrongStateError extends Error {
  override readonly name = "WrongStateError";
}

export interface ExportPage extends ArchivePage {
  rowFormat: number;
  /** When the hold began, if nothing has been written since before this page was read. */
  frozenSince: number | undefined;
}

export interface RestoreProgress {
  /** How many of the rows are stored. */
  done: number;
  /** In milliseconds. Unless it is 0, ask again after that long, before sending rows. */
  wait: number;
}

/** No export has this id, so a restore that is being discarded can never be carried on. */
const DISCARDED = { id: "", rows: 1 };

/** Suspends, exports, restores and resumes a whole installation. Each call is safe to repeat. */
export class Backups {
  constructor(
    private readonly archive: Archive,
    private readonly holds: HoldStore,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Resolves with how long it takes until every worker has stopped. */
  suspend(by: string): Promise<number> {
    return retryOnConflict(async () => {
      const held = await this.holds.read();
      if (held) return this.holds.timeUntilWritesStop(held.value);
      const { value } = await this.holds.save({ since: this.clock.now(), by }, undefined);
      this.log.warn("suspended", { caller: by });
      return this.holds.timeUntilWritesStop(value);
    });
  }

  /** Who suspended it and when, if it is suspended. */
  async suspension(): Promise<string | undefined> {
    const held = await this.holds.read();
    return held && describeHold(held.value);
  }

  /** False if it was running already. The timer picks up the work, which is all still due. */
  resume(by: string): Promise<boolean> {
    return retryOnConflict(async () => {
      const held = await this.holds.read();
      if (!held) return false;
      refuseHalfRestored(held.value);
      await this.holds.release(held);
      this.log.warn("resumed", { caller: by });
      return true;
    });
  }

  async export(by: string, token: string | undefined): Promise<ExportPage> {
    const hold = (await this.holds.read())?.value;
    if (hold) refuseHalfRestored(hold);
    if (token === undefined) this.log.info("export begun", { caller: by });
    const frozenSince = hold && this.holds.timeUntilWritesStop(hold) === 0 ? hold.since : undefined;
    return { rowFormat: ROW_FORMAT, frozenSince, ...(await this.archive.page(token)) };
  }

  /** Begins a restore, or says how far the same one has come. */
  beginRestore(by: string, file: { id: string; rows: number }): Promise<RestoreProgress> {
    return retryOnConflict(async () => {
      let held = await this.holds.read();
      if (!held?.value.restore) {
        await this.requireEmpty();
        held = await this.holds.save({ since: this.clock.now(), by, restore: file }, held);
        this.log.warn("restore begun", { caller: by, export: file.id, rows: file.rows });
      }
      const { done } = restoreIn(held, file.id);
      const wait = done === undefined ? this.holds.timeUntilWritesStop(held.value) : 0;
      if (done !== undefined || wait > 0) return { done: done ?? 0, wait };

      // Only now can nobody else be creating an object.
      await this.requireEmpty(held);
      await this.holds.save({ ...held.value, restore: { ...file, done: 0 } }, held);
      return { done: 0, wait: 0 };
    });
  }

  /** Stores the rows from number `from` on, and resolves with how many are stored in all. */
  restoreRows(id: string, from: number, rows: ArchivedRow[]): Promise<number> {
    return retryOnConflict(async () => {
      const held = await this.holds.read();
      if (!held) throw new WrongStateError("no restore is under way");
      const restore = restoreIn(held, id);
      const end = from + rows.length;
      if (restore.done === undefined || from > restore.done || end > restore.rows) {
        const stored = `${restore.done ?? 0} of ${restore.rows} are stored`;
        throw new WrongStateError(`rows ${from} to ${end} are out of turn: ${stored}`);
      }
      if (end <= restore.done) return restore.done;
      await this.archive.write(rows);
      await this.holds.save({ ...held.value, restore: { ...restore, done: end } }, held);
      return end;
    });
  }

  /** Erases some of a restore that was never resumed, and so never acted. True while more is left. */
  discardRestore(by: string): Promise<boolean> {
    return retryOnConflict(async () => {
      let held = await this.holds.read();
      if (!held?.value.restore) return false;
      const { id, done } = held.value.restore;
      // Until the tables were found empty, what is in them is not the restore's.
      if (done !== undefined) {
        if (id !== DISCARDED.id) {
          held = await this.holds.save({ ...held.value, restore: { ...DISCARDED, done: 0 } }, held);
          this.log.warn("restore discarded", { caller: by, export: id });
        }
        if (await this.archive.eraseSome()) return true;
      }
      await this.holds.release(held);
      return false;
    });
  }

  private async requireEmpty(undo?: Versioned<Hold>): Promise<void> {
    const key = await this.archive.anyObject();
    if (!key) return;
    if (undo) await this.holds.release(undo);
    throw new WrongStateError(
      `this Slipway is not empty: it has ${describeKey(key)}; restore into one with new tables`,
    );
  }
}

function restoreIn({ value }: Versioned<Hold>, id: string): NonNullable<Hold["restore"]> {
  if (value.restore?.id === id) return value.restore;
  if (!value.restore) throw new WrongStateError("no restore is under way");
  throw new WrongStateError(
    `${describeHold(value)}, and that was of another export; use that file, or add --start-over`,
  );
}

function refuseHalfRestored(hold: Hold): void {
  if (!isRestoring(hold)) return;
  throw new WrongStateError(`${describeHold(hold)}; run "slipway restore" again`);
}
