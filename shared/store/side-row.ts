import type { ObjectKey } from "../model/object.ts";
import type { DueIndex, Reminder } from "./due-index.ts";
import { objectKeyOf, partitionOf, partitionPrefixOf } from "./keys.ts";
import type { ListQuery } from "./object-store.ts";
import { reminderFor } from "./reminders.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import type { Due } from "./rows.ts";
import type { Fields, Table, Write } from "./table.ts";

/** A write, with the entry that the due index needs before it is made. */
export type SideWrite = Write & { reminder?: Reminder | undefined };

/** A row as it was read. A writer that gives no `value` must not bring the due time forward. */
type Read = { etag: string; value?: Due } | undefined;

export interface SidePage<T> {
  rows: { key: ObjectKey; value: T }[];
  next: string | undefined;
}

/** A row that sits beside an object, in its partition, and so can share its transactions. */
export class SideRow<T extends Due> {
  constructor(
    private readonly table: Table,
    private readonly index: DueIndex,
    readonly name: string,
  ) {}

  async read(key: ObjectKey): Promise<Versioned<T> | undefined> {
    const row = await this.table.get(partitionOf(key), this.name);
    return row && decodeRow(row);
  }

  /** This row of each object of a kind that has one, by namespace and name. */
  async list({ limit, from, ...scope }: ListQuery): Promise<SidePage<T>> {
    const partitionPrefix = partitionPrefixOf(scope);
    const page = await this.table.page({ partitionPrefix, row: this.name, limit, from });
    const rows = page.rows.map((row) => ({
      key: objectKeyOf(row.partition),
      value: decodeRow<T>(row).value,
    }));
    return { rows, next: page.next };
  }

  /** Writes the row on its own, if it is still as it was read. */
  async save(key: ObjectKey, value: T, read: Read): Promise<Versioned<T>> {
    const write = conditionalWrite(this.name, this.encode(value), read);
    const reminder = this.reminder(value, read);
    const put = (): Promise<string> => this.table.put(partitionOf(key), write);
    return {
      value,
      etag: await (reminder ? this.index.ahead([{ ...reminder, key }], put) : put()),
    };
  }

  async delete(key: ObjectKey, read: { etag: string }): Promise<void> {
    await this.table.delete(partitionOf(key), this.name, read.etag);
  }

  write(value: T, read: Read): SideWrite {
    const reminder = this.reminder(value, read);
    return { ...conditionalWrite(this.name, this.encode(value), read), reminder };
  }

  overwrite(value: T): SideWrite {
    const reminder = this.reminder(value, undefined);
    return { action: "upsert", row: this.name, fields: this.encode(value), reminder };
  }

  /** A due time that only moves later needs no entry, since the timer moves the earlier one on. */
  private reminder(value: T, read: Read): Reminder | undefined {
    if (read && !read.value) return undefined;
    const isEarlier = (value.dueAt ?? Infinity) < (read?.value?.dueAt ?? Infinity);
    return isEarlier ? reminderFor(this.name, value) : undefined;
  }

  private encode(value: T): Fields {
    return encodeRow(value, { dueAt: value.dueAt });
  }
}
