import pLimit from "p-limit";
import { z } from "zod";
import type { ObjectKey } from "../model/object.ts";
import { DecryptionError, type Cipher } from "./cipher.ts";
import { DUE_PARTITION, PROGRESS_ROW } from "./due-index.ts";
import { BadContinuationError } from "./errors.ts";
import { INSTALLATION_PARTITION } from "./suspension.ts";
import { objectKeyOf } from "./keys.ts";
import { OBJECT_ROW } from "./object-store.ts";
import { decodeRow, encodeRow } from "./row-format.ts";
import type { Tables } from "./store.ts";
import { pagesOf, type Row } from "./table.ts";
import { TYPES_PARTITION } from "./type-index.ts";

const PAGE_ROWS = 200;
const PAGE_CHARACTERS = 4 * 2 ** 20;
const CONCURRENCY = 16;

/** Entries of the due index move while an export is read, so a restore has the index built again. */
const NEVER_EXPORTED = new Set([INSTALLATION_PARTITION, DUE_PARTITION]);

const key = z.string().regex(/^[\w.!-]{1,512}$/, "is not a key that Slipway writes");

/** A row as it is exported: not compressed, and not encrypted. */
export const archivedRow = z.object({
  table: z.enum(["objects", "index"]),
  partition: key.refine((text) => text !== INSTALLATION_PARTITION, "is never exported"),
  row: key,
  dueAt: z.iso.datetime().optional(),
  /** The value must not be written anywhere in clear. */
  secret: z.literal(true).optional(),
  value: z.record(z.string(), z.unknown()),
});
export type ArchivedRow = z.infer<typeof archivedRow>;
type TableName = ArchivedRow["table"];

export interface ArchivePage {
  rows: ArchivedRow[];
  /** The Secrets that none of the keys decrypts. */
  unreadable: ObjectKey[];
  next: string | undefined;
}

/** Exports and restores both tables, without interpreting their rows. */
export class Archive {
  constructor(
    private readonly tables: Tables,
    private readonly cipher: Cipher,
    private readonly isSecret: (key: ObjectKey) => boolean,
  ) {}

  /** Exports the index last: an entry is stored before its object, so no object lacks its entries. */
  async page(token = "objects:"): Promise<ArchivePage> {
    const [table, from] = token.split(/:(.*)/s);
    if (table !== "objects" && table !== "index") throw new BadContinuationError();
    for (let limit = PAGE_ROWS; ; limit = Math.ceil(limit / 4)) {
      const { rows, next } = await this.tables[table].page({ limit, from: from || undefined });
      const decoded = this.decode(table, rows);
      if (limit > 1 && JSON.stringify(decoded.rows).length > PAGE_CHARACTERS) continue;
      const following = table === "objects" ? "index:" : undefined;
      return { ...decoded, next: next === undefined ? following : `${table}:${next}` };
    }
  }

  /** Writing a row twice does no harm. */
  async write(rows: ArchivedRow[]): Promise<void> {
    // After a rollback, a release that knows nothing of the due index exports what is left of it.
    const kept = rows.filter(({ partition }) => !NEVER_EXPORTED.has(partition));
    const encoded = kept.map(({ table, partition, row, dueAt, value }) => {
      const isSealed = this.holdsSecret(table, { partition, row });
      const sealing = isSealed ? { cipher: this.cipher, place: partition } : undefined;
      const fields = encodeRow(value, { dueAt: dueAt ? Date.parse(dueAt) : undefined, sealing });
      return { table, partition, write: { action: "upsert", row, fields } as const };
    });
    await pLimit(CONCURRENCY).map(encoded, ({ table, partition, write }) =>
      this.tables[table].put(partition, write),
    );
  }

  /** Has the timer build the due index again, as it does after an upgrade. */
  async resetTimer(): Promise<void> {
    const progress = await this.tables.index.get(DUE_PARTITION, PROGRESS_ROW);
    if (progress) await this.tables.index.delete(DUE_PARTITION, PROGRESS_ROW, progress.etag);
  }

  async anyObject(): Promise<ObjectKey | undefined> {
    const query = { row: OBJECT_ROW, keysOnly: true, limit: 1 };
    for await (const [row] of pagesOf(this.tables.objects, query)) {
      if (row) return objectKeyOf(row.partition);
    }
    return undefined;
  }

  /** Deletes about a page of rows. False once there are none. Type rows stay, as workers cache them. */
  async eraseSome(): Promise<boolean> {
    for (const table of [this.tables.objects, this.tables.index]) {
      for await (const page of pagesOf(table, { limit: PAGE_ROWS })) {
        const rows = page.filter(
          ({ partition }) => partition !== INSTALLATION_PARTITION && partition !== TYPES_PARTITION,
        );
        await pLimit(CONCURRENCY).map(rows, (row) =>
          table.delete(row.partition, row.row, row.etag),
        );
        if (rows.length > 0) return true;
      }
    }
    return false;
  }

  private decode(table: TableName, stored: Row[]): Omit<ArchivePage, "next"> {
    const rows: ArchivedRow[] = [];
    const unreadable: ObjectKey[] = [];
    for (const each of stored) {
      const { partition, row, fields } = each;
      if (NEVER_EXPORTED.has(partition)) continue;
      const dueAt = typeof fields["dueAt"] === "string" ? fields["dueAt"] : undefined;
      const secret = this.holdsSecret(table, each) || undefined;
      try {
        const { value } = decodeRow<ArchivedRow["value"]>(each, this.cipher);
        rows.push({ table, partition, row, dueAt, secret, value });
      } catch (error) {
        if (!(error instanceof DecryptionError)) throw error;
        unreadable.push(objectKeyOf(partition));
      }
    }
    return { rows, unreadable };
  }

  private holdsSecret(
    table: TableName,
    { partition, row }: Pick<Row, "partition" | "row">,
  ): boolean {
    return table === "objects" && row === OBJECT_ROW && this.isSecret(objectKeyOf(partition));
  }
}
