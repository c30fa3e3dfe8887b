import { versionOf } from "../model/kind.ts";
import type { ObjectKey } from "../model/object.ts";
import { systemClock, type Clock } from "../runtime/clock.ts";
import type { Cipher } from "./cipher.ts";
import { ClaimStore } from "./claim-store.ts";
import { DueIndex, type DueEntry } from "./due-index.ts";
import { partitionOf, tableKey } from "./keys.ts";
import { ObjectStore } from "./object-store.ts";
import { ReferenceIndex } from "./reference-index.ts";
import { entryForStored } from "./reminders.ts";
import type { CommandRow, Due, JournalRow, NoticeRow, RunRow, WakeRow } from "./rows.ts";
import { SideRow, type SideWrite } from "./side-row.ts";
import type { TABLE_NAMES } from "./table-names.ts";
import type { Table } from "./table.ts";
import { ThrottleStore } from "./throttle-store.ts";
import { TypeIndex } from "./type-index.ts";

export type Tables = Record<keyof typeof TABLE_NAMES, Table>;

const SCAN_PAGE_SIZE = 500;
const END_OF_TIME = Date.UTC(9999, 0);

/** Everything that Slipway keeps. */
export class Store {
  readonly objects: ObjectStore;
  readonly runs: SideRow<RunRow>;
  readonly wakes: SideRow<WakeRow>;
  readonly journals: SideRow<JournalRow>;
  readonly references: ReferenceIndex;
  readonly due: DueIndex;
  readonly claims: ClaimStore;
  readonly throttles: ThrottleStore;
  readonly types: TypeIndex;

  constructor(
    private readonly tables: Tables,
    cipher: Cipher,
    isSecret: (key: ObjectKey) => boolean,
    /** Whether the table of kinds may lack the kind or version, so that `types` must record it. */
    private readonly isUnlisted: (key: ObjectKey) => boolean = () => false,
    clock: Clock = systemClock,
  ) {
    this.due = new DueIndex(tables.index, clock);
    this.objects = new ObjectStore(tables.objects, cipher, isSecret);
    this.runs = this.sideRow("run");
    this.wakes = this.sideRow("wake");
    this.journals = this.sideRow("journal");
    this.references = new ReferenceIndex(tables.index);
    this.claims = new ClaimStore(tables.index, this.objects);
    this.throttles = new ThrottleStore(tables.index);
    this.types = new TypeIndex(tables.index);
  }

  sideRow<T extends Due>(name: string): SideRow<T> {
    return new SideRow(this.tables.objects, this.due, name);
  }

  notice(id: string): SideRow<NoticeRow> {
    return this.sideRow(tableKey("notice", id));
  }

  /** Whether a change to the object has yet to wake the objects that are related to it. */
  async hasNotices(key: ObjectKey): Promise<boolean> {
    const rowRange = { from: "notice", before: "notice~" };
    const query = { partition: partitionOf(key), rowRange, keysOnly: true, limit: 1 };
    return (await this.tables.objects.page(query)).rows.length > 0;
  }

  /** Commands in different lanes are not ordered against each other. Applies and deletes have none. */
  commands(lane = ""): SideRow<CommandRow> {
    return this.sideRow(lane ? tableKey("command", lane) : "command");
  }

  /** Writes several of one object's rows, all or none. */
  async commit(key: ObjectKey, writes: SideWrite[]): Promise<void> {
    const object = this.isUnlisted(key) ? this.objects.writtenBy(key, writes) : undefined;
    // First, so that no crash leaves an object that cannot be reached by its plural.
    if (object) await this.types.record({ ...key, version: versionOf(object.apiVersion) });
    const entries = writes.flatMap(({ reminder }) => (reminder ? { ...reminder, key } : []));
    await this.due.ahead(entries, () => this.tables.objects.commit(partitionOf(key), writes));
  }

  /** A page of the due times in the rows themselves. This scans the table, which `due` does not. */
  async scanDueTimes({
    by = END_OF_TIME,
    from,
  }: {
    by?: number;
    from?: string | undefined;
  }): Promise<{ entries: DueEntry[]; next: string | undefined }> {
    const query = { dueBy: new Date(by).toISOString(), limit: SCAN_PAGE_SIZE, from };
    const { rows, next } = await this.tables.objects.page(query);
    return { entries: rows.flatMap((row) => entryForStored(row) ?? []), next };
  }
}
