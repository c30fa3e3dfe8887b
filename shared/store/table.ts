export type Fields = Record<string, string | number | boolean | Uint8Array>;

export interface Row {
  partition: string;
  row: string;
  etag: string;
  fields: Fields;
}

export type Write =
  | { action: "insert"; row: string; fields: Fields }
  | { action: "replace"; row: string; fields: Fields; etag: string }
  | { action: "upsert"; row: string; fields: Fields }
  /** The SDK cannot make a delete conditional inside a transaction; guard it with a replace. */
  | { action: "delete"; row: string };

export interface Query {
  partition?: string;
  partitionPrefix?: string;
  row?: string;
  /** Needs a partition. */
  rowRange?: { from: string; before: string };
  /** Only rows whose `dueAt` field is set, and not after this ISO 8601 time. This scans. */
  dueBy?: string;
  /** Leaves out every field, and so every body. */
  keysOnly?: boolean;
  limit: number;
  from?: string | undefined;
}

export interface Page {
  /** In key order. Table Storage may answer with no rows and still give a `next`. */
  rows: Row[];
  next: string | undefined;
}

/** The part of Table Storage that Slipway uses. A failed ETag check throws ConflictError. */
export interface Table {
  get(partition: string, row: string): Promise<Row | undefined>;
  page(query: Query): Promise<Page>;
  /** Makes one write and returns the row's new ETag. */
  put(partition: string, write: Exclude<Write, { action: "delete" }>): Promise<string>;
  /** Makes all of the writes or none. */
  commit(partition: string, writes: Write[]): Promise<void>;
  /** A row that has already gone counts as deleted. */
  delete(partition: string, row: string, etag: string): Promise<void>;
}

export async function* pagesOf(table: Table, query: Query): AsyncGenerator<Row[]> {
  let from = query.from;
  do {
    const page = await table.page({ ...query, from });
    yield page.rows;
    from = page.next;
  } while (from !== undefined);
}

export async function* allRows(table: Table, query: Query): AsyncGenerator<Row> {
  for await (const rows of pagesOf(table, query)) yield* rows;
}
