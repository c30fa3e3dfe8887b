import { BadContinuationError, ConflictError } from "../../shared/store/errors.ts";
import type { Page, Query, Row, Table, Write } from "../../shared/store/table.ts";
import { firstWhere } from "./binary-search.ts";

const KEY = /^[^/\\#?\p{Cc}]{0,512}$/u;

/** A table for tests on the virtual clock. It passes the same contract tests as Azurite. */
export class MemoryTable implements Table {
  /** Answers every other query with no rows and a continuation, as Table Storage may. */
  emptyPages = false;
  /** The rows that queries have looked at: all in their range of keys, whether they matched or not. */
  scanned = 0;
  private readonly stored = new Map<string, Row>();
  private readonly sortedIds: string[] = [];
  private version = 0;

  rows() {
    return this.sortedIds.map((id) => this.stored.get(id)!);
  }

  async get(partition: string, row: string) {
    return this.stored.get(idOf({ partition, row }));
  }

  async page(query: Query): Promise<Page> {
    const [mark, start = ""] = (query.from ?? "start:").split(/:(.*)/s);
    if (mark !== "start" && mark !== "rows") throw new BadContinuationError();
    if (this.emptyPages && mark === "start") return { rows: [], next: `rows:${start}` };

    const found = this.find(query, start);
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
    this.remove(id);
  }

  /** A page of matches and one more. It seeks by key, as Table Storage does. */
  private find(query: Query, start: string) {
    const { partition, partitionPrefix = "", rowRange } = query;
    const prefix = partition === undefined ? partitionPrefix : idOf({ partition, row: "" });
    const first = prefix + (rowRange?.from ?? "");
    const found: Row[] = [];
    for (let at = this.seek(start > first ? start : first); found.length <= query.limit; at += 1) {
      const id = this.sortedIds[at];
      if (!id?.startsWith(prefix) || (rowRange && id >= prefix + rowRange.before)) break;
      this.scanned += 1;
      const row = this.stored.get(id)!;
      if (matches(row, query)) found.push(row);
    }
    return found;
  }

  private seek(id: string) {
    return firstWhere(this.sortedIds, (other) => other >= id);
  }

  private store(row: Row) {
    const id = idOf(row);
    if (!this.stored.has(id)) this.sortedIds.splice(this.seek(id), 0, id);
    this.stored.set(id, row);
  }

  private remove(id: string) {
    if (this.stored.delete(id)) this.sortedIds.splice(this.seek(id), 1);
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
      if (write.action === "delete") this.remove(idOf(key));
      else this.store({ ...key, etag: String(++this.version), fields: write.fields });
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
