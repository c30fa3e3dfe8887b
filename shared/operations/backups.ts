import { describeKey } from "../model/object.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import type { Archive, ArchivedRow, ArchivePage } from "../store/archive.ts";
import { retryOnConflict } from "../store/errors.ts";
import { describeSuspension, isRestoring } from "../store/suspension.ts";
import type { Suspension, SuspensionStore } from "../store/suspension.ts";
import { ROW_FORMAT, type Versioned } from "../store/row-format.ts";

/** The installation's state does not allow the request. Nothing has changed. */
export class WrongStateError extends Error {
  override readonly name = "WrongStateError";
}

export interface ExportPage extends ArchivePage {
  rowFormat: number;
  /** When the suspension began, if nothing has been written since before this page was read. */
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
    private readonly store: SuspensionStore,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Resolves with how long it takes until every worker has stopped. */
  suspend(by: string): Promise<number> {
    return retryOnConflict(async () => {
      const row = await this.store.read();
      if (row) return this.store.timeUntilWritesStop(row.value);
      const { value } = await this.store.save({ since: this.clock.now(), by }, undefined);
      this.log.warn("suspended", { caller: by });
      return this.store.timeUntilWritesStop(value);
    });
  }

  /** Who suspended it and when, if it is suspended. */
  async suspension(): Promise<string | undefined> {
    const row = await this.store.read();
    return row && describeSuspension(row.value);
  }

  /** False if it was running already. The timer picks up the work, which is all still due. */
  resume(by: string): Promise<boolean> {
    return retryOnConflict(async () => {
      const row = await this.store.read();
      if (!row) return false;
      refuseHalfRestored(row.value);
      await this.archive.resetTimer();
      await this.store.release(row);
      this.log.warn("resumed", { caller: by });
      return true;
    });
  }

  async export(by: string, token: string | undefined): Promise<ExportPage> {
    const { value } = (await this.store.read()) ?? {};
    if (value) refuseHalfRestored(value);
    if (token === undefined) this.log.info("export begun", { caller: by });
    const isFrozen = value && this.store.timeUntilWritesStop(value) === 0;
    const frozenSince = isFrozen ? value.since : undefined;
    const page = await this.archive.page(token);
    // A caller may begin at any page.
    if (page.rows.some(({ secret }) => secret)) {
      this.log.info("secret read", { by, method: "GET", path: "/export" });
    }
    return { rowFormat: ROW_FORMAT, frozenSince, ...page };
  }

  /** Begins a restore, or says how far the same one has come. */
  beginRestore(by: string, file: { id: string; rows: number }): Promise<RestoreProgress> {
    return retryOnConflict(async () => {
      let row = await this.store.read();
      if (!row?.value.restore) {
        await this.requireEmpty();
        row = await this.store.save({ since: this.clock.now(), by, restore: file }, row);
        this.log.warn("restore begun", { caller: by, export: file.id, rows: file.rows });
      }
      const { done } = restoreIn(row.value, file.id);
      const wait = done === undefined ? this.store.timeUntilWritesStop(row.value) : 0;
      if (done !== undefined || wait > 0) return { done: done ?? 0, wait };

      // Only now can nobody else be creating an object.
      await this.requireEmpty(row);
      await this.store.save({ ...row.value, restore: { ...file, done: 0 } }, row);
      return { done: 0, wait: 0 };
    });
  }

  /** Stores the rows from number `from` on, and resolves with how many are stored in all. */
  restoreRows(id: string, from: number, rows: ArchivedRow[]): Promise<number> {
    return retryOnConflict(async () => {
      const row = await this.store.read();
      if (!row) throw new WrongStateError("no restore is under way");
      const restore = restoreIn(row.value, id);
      const end = from + rows.length;
      if (restore.done === undefined || from > restore.done || end > restore.rows) {
        const stored = `${restore.done ?? 0} of ${restore.rows} are stored`;
        throw new WrongStateError(`rows ${from} to ${end} are out of turn: ${stored}`);
      }
      if (end <= restore.done) return restore.done;
      await this.archive.write(rows);
      await this.store.save({ ...row.value, restore: { ...restore, done: end } }, row);
      return end;
    });
  }

  /** Erases some of a restore that was never resumed, and so never acted. True while more is left. */
  discardRestore(by: string): Promise<boolean> {
    return retryOnConflict(async () => {
      let row = await this.store.read();
      if (!row?.value.restore) return false;
      const { id, done } = row.value.restore;
      // Until the tables were found empty, what is in them is not the restore's.
      if (done !== undefined) {
        if (id !== DISCARDED.id) {
          row = await this.store.save({ ...row.value, restore: { ...DISCARDED, done: 0 } }, row);
          this.log.warn("restore discarded", { caller: by, export: id });
        }
        if (await this.archive.eraseSome()) return true;
      }
      await this.store.release(row);
      return false;
    });
  }

  private async requireEmpty(undo?: Versioned<Suspension>): Promise<void> {
    const key = await this.archive.anyObject();
    if (!key) return;
    if (undo) await this.store.release(undo);
    throw new WrongStateError(
      `this Slipway is not empty: it has ${describeKey(key)}; restore into one with new tables`,
    );
  }
}

function restoreIn(value: Suspension, id: string): NonNullable<Suspension["restore"]> {
  if (value.restore?.id === id) return value.restore;
  if (!value.restore) throw new WrongStateError("no restore is under way");
  throw new WrongStateError(
    `${describeSuspension(value)}, and that was of another export; use that file, or add --start-over`,
  );
}

function refuseHalfRestored(suspension: Suspension): void {
  if (!isRestoring(suspension)) return;
  throw new WrongStateError(`${describeSuspension(suspension)}; run "slipway restore" again`);
}
