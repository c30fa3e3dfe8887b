import type { ObjectKey } from "../model/object.ts";
import { objectKeyOf, partitionOf, partitionPrefixOf } from "./keys.ts";
import type { ListQuery } from "./object-store.ts";
import { conditionalWrite, decodeRow, encodeRow, type Versioned } from "./row-format.ts";
import type { Fields, Table, Write } from "./table.ts";

/** A value that the timer handles once `dueAt` has passed. */
export interface Due {
  dueAt?: number | undefined;
}

export interface SidePage<T> {
  rows: { key: ObjectKey; value: T }[];
  next: string | undefined;
}

/** A row that sits beside an object, in its partition, and so can share its transactions. */
export class SideRow<T extends Due> {
  constructor(
    private readonly table: Table,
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
  async save(key: ObjectKey, value: T, read: { etag: string } | undefined): Promise<Versioned<T>> {
    const write = conditionalWrite(this.name, this.encode(value), read);
    return { value, etag: await this.table.put(partitionOf(key), write) };
  }

  async delete(key: ObjectKey, read: { etag: string }): Promise<void> {
    await this.table.delete(partitionOf(key), this.name, read.etag);
  }

  write(value: T, read: { etag: string } | undefined): Write {
    return conditionalWrite(this.name, this.encode(value), read);
  }

  overwrite(value: T): Write {
    return { action: "upsert", row: this.name, fields: this.encode(value) };
  }

  private encode(value: T): Fields {
    return encodeRow(value, { dueAt: value.dueAt });
  }
}
