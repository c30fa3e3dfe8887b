import { versionOf } from "../model/kind.ts";
import type { ObjectKey } from "../model/object.ts";
import type { Cipher } from "./cipher.ts";
import { ClaimStore } from "./claim-store.ts";
import { objectKeyOf, partitionOf, partsOf, tableKey } from "./keys.ts";
import { ObjectStore } from "./object-store.ts";
import { ReferenceIndex } from "./reference-index.ts";
import type { CommandRow, JournalRow, NoticeRow, RunRow, WakeRow } from "./rows.ts";
import { SideRow } from "./side-row.ts";
import type { TABLE_NAMES } from "./table-names.ts";
import { pagesOf, type Table, type Write } from "./table.ts";
import { ThrottleStore } from "./throttle-store.ts";
import { TypeIndex } from "./type-index.ts";

export type Tables = Record<keyof typeof TABLE_NAMES, Table>;

export interface DueRow {
  key: ObjectKey;
  /** The name of a side row, such as `run`. */
  row: string;
  /** Which one, for a row that an object can have several of. */
  id: string;
}

/** Everything that Slipway keeps. */
export class Store {
  readonly objects: ObjectStore;
  readonly runs: SideRow<RunRow>;
  readonly wakes: SideRow<WakeRow>;
  readonly journals: SideRow<JournalRow>;
  readonly references: ReferenceIndex;
  readonly claims: ClaimStore;
  readonly throttles: ThrottleStore;
  readonly types: TypeIndex;

  constructor(
    private readonly tables: Tables,
    cipher: Cipher,
    isSecret: (key: ObjectKey) => boolean,
    /** Whether the table of kinds may lack the kind or version, so that `types` must record it. */
    private readonly isUnlisted: (key: ObjectKey) => boolean = () => false,
  ) {
    this.objects = new ObjectStore(tables.objects, cipher, isSecret);
    this.runs = new SideRow(tables.objects, "run");
    this.wakes = new SideRow(tables.objects, "wake");
    this.journals = new SideRow(tables.objects, "journal");
    this.references = new ReferenceIndex(tables.index);
    this.claims = new ClaimStore(tables.index, this.objects);
    this.throttles = new ThrottleStore(tables.index);
    this.types = new TypeIndex(tables.index);
  }

  notice(id: string): SideRow<NoticeRow> {
    return new SideRow(this.tables.objects, tableKey("notice", id));
  }

  /** Commands in different lanes are not ordered against each other. Applies and deletes have none. */
  commands(lane = ""): SideRow<CommandRow> {
    return new SideRow(this.tables.objects, lane ? tableKey("command", lane) : "command");
  }

  /** Writes several of one object's rows, all or none. */
  async commit(key: ObjectKey, writes: Write[]): Promise<void> {
    const object = this.isUnlisted(key) ? this.objects.writtenBy(key, writes) : undefined;
    // First, so that no crash leaves an object that cannot be reached by its plural.
    if (object) await this.types.record({ ...key, version: versionOf(object.apiVersion) });
    await this.tables.objects.commit(partitionOf(key), writes);
  }

  /** The keys of the rows that are due, page by page. No body is read. */
  async *due(now: number): AsyncGenerator<DueRow[]> {
    const query = { dueBy: new Date(now).toISOString(), keysOnly: true, limit: 1000 };
    for await (const rows of pagesOf(this.tables.objects, query)) {
      yield rows.map(({ partition, row }) => {
        const [name = "", id = ""] = partsOf(row);
        return { key: objectKeyOf(partition), row: name, id };
      });
    }
  }
}
