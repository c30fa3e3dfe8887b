import { BadContinuationError, ConflictError } from "../../shared/store/errors.ts";
import type { Page, Query, Row, Table, Write } from "../../shared/store/table.ts";

const KEY = /^[^/\\#?\p{Cc}]{0,512}$/u;

/** A table for tests on the virtual clock. It passes the same contract tests as Azurite. */
export class MemoryTable implements Table {
  /** Answers every other query with no rows and a continuation, as Table Storage may. */
  emptyPages = false;
  private readonly stored = new Map<string, Row>();
  private version = 0;

  rows() {
    return this.rowsWhere(() => true);
  }

  async get(partition: string, row: string) {
    return this.stored.get(idOf({ partition, row }));
  }

  async page(query: Query): Promise<Page> {
    const [mark, start = ""] = (query.from ?? "start:").split(/:(.*)/s);
    if (mark !== "start" && mark !== "rows") throw new BadContinuationError();
    if (this.emptyPages && mark === "start") return { rows: [], next: `rows:${start}` };

    const found = this.rowsWhere((row) => matches(row, query) && idOf(row) >= start);
    const rows = found.slice(0, query.limit);
    const following = found[query.limit];
    return {
      rows: query.keysOnly ? rows.map((row) => ({ ...row, fields: {} })) : rows,
      next: following && `start:${idOf(following)}`,
    };
  }

  async put(partition: string, write: Write) {
    this.apply(partition, [write]);
    return String(this.version);
  }

  async commit(partition: string, writes: Write[]) {
    this.apply(partition, writes);
  }

  async delete(partition: string, row: string, etag: string) {
    const id = idOf({ partition, row });
    if ((this.stored.get(id)?.etag ?? etag) !== etag) throw new ConflictError(partition);
    this.stored.delete(id);
  }

  private rowsWhere(isWanted: (row: Row) => boolean) {
    return [...this.stored.values()].filter(isWanted).sort((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
  }

  private apply(partition: string, writes: Write[]) {
    const illegal = [partition, ...writes.map(({ row }) => row)].find((key) => !KEY.test(key));
    if (illegal !== undefined) throw new Error(`Table Storage refuses the key ${illegal}`);
    if (new Set(writes.map(({ row }) => row)).size < writes.length) {
      throw new Error("a transaction may name each row only once");
    }
    for (const write of writes) {
      if (!holds(write, this.stored.get(idOf({ partition, row: write.row })))) {
        throw new ConflictError(partition);
      }
    }
    for (const write of writes) {
      const key = { partition, row: write.row };
      if (write.action === "delete") this.stored.delete(idOf(key));
      else
        this.stored.set(idOf(key), { ...key, etag: String(++this.version), fields: write.fields });
    }
  }
}

function idOf({ partition, row }: Pick<Row, "partition" | "row">) {
  return `${partition} ${row}`;
}

function holds(write: Write, current: Row | undefined) {
  switch (write.action) {
    case "insert":
      return !current;
    case "replace":
      return current?.etag === write.etag;
    case "delete":
      return current !== undefined;
    case "upsert":
      return true;
  }
}

function matches({ partition, row, fields }: Row, query: Query) {
  const { dueAt } = fields;
  return (
    partition === (query.partition ?? partition) &&
    partition.startsWith(query.partitionPrefix ?? "") &&
    row === (query.row ?? row) &&
    (query.dueBy === undefined || (typeof dueAt === "string" && dueAt <= query.dueBy))
  );
}
