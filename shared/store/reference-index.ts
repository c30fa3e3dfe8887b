import type { ObjectKey } from "../model/object.ts";
import { MINUTE } from "../runtime/clock.ts";
import { ConflictError, SuspendedError } from "./errors.ts";
import { keyPrefix, objectKeyOf, partitionOf } from "./keys.ts";
import { decodeRow, encodeRow } from "./row-format.ts";
import type { Row, Table } from "./table.ts";

export const PAGE_SIZE = 25;
/** Far longer than any request can take between its index write and its object write. */
const UNCONFIRMED_FOR = 15 * MINUTE;

export interface IndexEntry {
  referrer: ObjectKey;
  addedAt: number;
  etag: string;
}

/**
 * Who refers to an object. The index cannot share a transaction with the referrer, so it is
 * written first and holds too much, never too little: a reader checks each entry.
 */
export class ReferenceIndex {
  constructor(private readonly table: Table) {}

  async add(target: ObjectKey, referrer: ObjectKey, now: number): Promise<void> {
    const fields = encodeRow({ addedAt: now });
    const row = partitionOf(referrer);
    await this.table.put(partitionFor(target), { action: "upsert", row, fields });
  }

  async page(
    target: ObjectKey,
    from?: string,
  ): Promise<{ entries: IndexEntry[]; next: string | undefined }> {
    const partition = partitionFor(target);
    const { rows, next } = await this.table.page({ partition, limit: PAGE_SIZE, from });
    return { entries: rows.map(entryOf), next };
  }

  async get(target: ObjectKey, referrer: ObjectKey): Promise<IndexEntry | undefined> {
    const row = await this.table.get(partitionFor(target), partitionOf(referrer));
    return row && entryOf(row);
  }

  /** Drops a stale entry, unless it is so new that the referrer's write may still be coming. */
  async prune(target: ObjectKey, entry: IndexEntry, now: number): Promise<void> {
    if (now - entry.addedAt < UNCONFIRMED_FOR) return;
    try {
      await this.table.delete(partitionFor(target), partitionOf(entry.referrer), entry.etag);
    } catch (error) {
      if (!(error instanceof ConflictError || error instanceof SuspendedError)) throw error;
    }
  }
}

function partitionFor(target: ObjectKey): string {
  return keyPrefix("references") + partitionOf(target);
}

function entryOf(row: Row): IndexEntry {
  const { value, etag } = decodeRow<{ addedAt: number }>(row);
  return { referrer: objectKeyOf(row.row), addedAt: value.addedAt, etag };
}
