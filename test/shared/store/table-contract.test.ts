import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TableClient } from "@azure/data-tables";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { startTables, type Tables } from "../../../infra/local/tables/azurite.ts";
import { MINUTE, systemClock } from "../../../shared/runtime/clock.ts";
import { AzureTable } from "../../../shared/store/azure-table.ts";
import { BadContinuationError, ConflictError } from "../../../shared/store/errors.ts";
import { keyPrefix, partsOf, tableKey } from "../../../shared/store/keys.ts";
import { ReferenceIndex } from "../../../shared/store/reference-index.ts";
import { decodeRow, encodeRow } from "../../../shared/store/row-format.ts";
import {
  pagesOf,
  type Fields,
  type Query,
  type Row,
  type Table,
} from "../../../shared/store/table.ts";
import { MemoryTable } from "../../support/memory-table.ts";
import { HOSTILE_NAMES, largestValue } from "./samples.ts";

const dataDir = mkdtempSync(join(tmpdir(), "slipway-tables-"));
let azurite: Tables;

beforeAll(async () => {
  azurite = await startTables({ dataDir });
});

afterAll(async () => {
  await azurite.stop();
  rmSync(dataDir, { recursive: true });
});

async function azureTable({ exists } = { exists: true }) {
  const options = { allowInsecureConnection: true, retryOptions: { maxRetries: 0 } };
  const name = `T${randomBytes(8).toString("hex")}`;
  const client = TableClient.fromConnectionString(azurite.connectionString, name, options);
  if (exists) await client.createTable();
  return new AzureTable(client, systemClock, MINUTE);
}

const insert = (row: string, fields: Fields = {}) => ({ action: "insert", row, fields }) as const;
const upsert = (row: string, fields: Fields = {}) => ({ action: "upsert", row, fields }) as const;
const remove = (row: string) => ({ action: "delete", row }) as const;
const replace = (row: string, etag: string, fields: Fields = {}) =>
  ({ action: "replace", row, etag, fields }) as const;

describe.each<[string, () => Promise<Table>]>([
  ["MemoryTable", async () => new MemoryTable()],
  [
    "MemoryTable with empty pages",
    async () => Object.assign(new MemoryTable(), { emptyPages: true }),
  ],
  ["AzureTable on Azurite", () => azureTable()],
])("%s", (_, create) => {
  let table: Table;
  beforeEach(async () => {
    table = await create();
  });

  async function rowsOf(query: Partial<Query> = {}) {
    const rows: Row[] = [];
    for await (const page of pagesOf(table, { limit: 100, ...query })) rows.push(...page);
    return rows;
  }
  const keysOf = async (query?: Partial<Query>) =>
    (await rowsOf(query)).map(({ partition, row }) => `${partition} ${row}`);
  const fieldsOf = async (row: string) => (await table.get("p", row))?.fields;

  it("gives back each type of field, and nothing else, under the write's ETag", async () => {
    const fields = {
      text: "2030-01-01T00:00:00.000Z",
      count: 1,
      flag: false,
      bytes: Buffer.of(0, 255),
    };
    const etag = await table.put("p", insert("r", fields));
    const row = { partition: "p", row: "r", etag, fields };

    expect(await table.get("p", "r")).toEqual(row);
    expect(await rowsOf()).toEqual([row]);
    expect(await table.get("p", "other")).toBeUndefined();
  });

  it("lets one of several racing writers win", async () => {
    const winners = async (write: Parameters<Table["put"]>[1]) => {
      const results = await Promise.allSettled([1, 2, 3].map(() => table.put("p", write)));
      const losses = results.flatMap((result) => ("reason" in result ? [result.reason] : []));
      expect(losses).toEqual([expect.any(ConflictError), expect.any(ConflictError)]);
      return results.flatMap((result) => ("value" in result ? [result.value] : []));
    };
    const [first] = await winners(insert("r"));
    const [second] = await winners(replace("r", first!));

    expect(second).not.toBe(first);
  });

  it("replaces a row whole, keeping no earlier field", async () => {
    const etag = await table.put("p", insert("r", { a: 1 }));
    await table.put("p", replace("r", etag, { b: 2 }));
    expect(await fieldsOf("r")).toEqual({ b: 2 });
    await table.put("p", upsert("r", { c: 3 }));
    expect(await fieldsOf("r")).toEqual({ c: 3 });
    await table.commit("p", [upsert("r", { d: 4 })]);
    expect(await fieldsOf("r")).toEqual({ d: 4 });
  });

  it("does not let a replace bring back a deleted row", async () => {
    const etag = await table.put("p", insert("r"));
    await table.delete("p", "r", etag);

    await expect(table.put("p", replace("r", etag))).rejects.toThrow(ConflictError);
    expect(await keysOf()).toEqual([]);
  });

  it("deletes only the version that was read, and counts a row that has gone as deleted", async () => {
    const stale = await table.put("p", insert("r"));
    const current = await table.put("p", upsert("r"));

    await expect(table.delete("p", "r", stale)).rejects.toThrow(ConflictError);
    await table.delete("p", "r", current);
    await table.delete("p", "r", current);
    expect(await keysOf()).toEqual([]);
  });

  it("makes every write of a transaction", async () => {
    const etag = await table.put("p", insert("a", { old: true }));
    await table.put("p", insert("b"));
    await table.commit("p", [replace("a", etag, { n: 1 }), remove("b"), insert("c"), upsert("d")]);
    await table.commit("p", []);

    expect(await keysOf()).toEqual(["p a", "p c", "p d"]);
    expect(await fieldsOf("a")).toEqual({ n: 1 });
  });

  it.each([
    ["a stale ETag", (stale: string) => replace("guard", stale)],
    ["a row that exists", () => insert("guard")],
    ["a replace of a missing row", (stale: string) => replace("missing", stale)],
    ["a delete of a missing row", () => remove("missing")],
  ])("rolls a transaction back on %s", async (_name, loser) => {
    const stale = await table.put("p", insert("guard"));
    await table.put("p", upsert("guard"));
    await table.commit("p", [insert("changed", { n: 1 }), insert("deleted")]);
    const before = await rowsOf();
    const writes = [insert("new"), upsert("changed", { n: 2 }), remove("deleted"), loser(stale)];

    await expect(table.commit("p", writes)).rejects.toThrow(ConflictError);
    expect(await rowsOf()).toEqual(before);
  });

  it("pages in key order, and continues though the next row has been deleted", async () => {
    for (const partition of ["q", "p"]) {
      await table.commit(partition, [insert("c"), insert("a"), insert("b")]);
    }
    expect(await keysOf({ limit: 2 })).toEqual(["p a", "p b", "p c", "q a", "q b", "q c"]);

    let page = await table.page({ limit: 2 });
    if (page.rows.length === 0) page = await table.page({ limit: 2, from: page.next });
    expect(page.rows).toHaveLength(2);
    await table.commit("p", [remove("c")]);
    expect(await keysOf({ limit: 2, from: page.next })).toEqual(["q a", "q b", "q c"]);
  });

  it.each(["", "nonsense", btoa("{}"), btoa("null"), btoa('{"nextPartitionKey":"a\\nb"}')])(
    "refuses the continuation token %j",
    async (from) => {
      await expect(table.page({ limit: 1, from })).rejects.toThrow(BadContinuationError);
    },
  );

  it("finds what is due, without bodies, and passes over rows with no due time", async () => {
    const due = (row: string, dueAt?: number) => insert(row, encodeRow({}, { dueAt }));
    await table.commit("p", [due("early", 0), due("exact", 5000), due("late", 5001), due("never")]);
    const rows = await rowsOf({ dueBy: new Date(5000).toISOString(), keysOnly: true, limit: 1 });

    expect(rows.map(({ row, fields }) => [row, fields])).toEqual([
      ["early", {}],
      ["exact", {}],
    ]);
  });

  it("finds a range of a partition's rows, from its start and short of its end", async () => {
    await table.commit(
      "p",
      ["a", "b!1", "c", "d!1", "d!2"].map((row) => insert(row, {})),
    );
    await table.commit("q", [insert("c", {})]);
    const rowRange = { from: "b", before: "d!2" };

    expect(await keysOf({ partition: "p", rowRange, limit: 2 })).toEqual(["p b!1", "p c", "p d!1"]);
  });

  it("keeps a prefix apart from its longer neighbours, in the order of the parts", async () => {
    for (const parts of [
      ["a-b", "x"],
      ["a", "z"],
      ["a", "é"],
      ["a", "y"],
      ["ab", "x"],
    ]) {
      await table.commit(tableKey("kind", ...parts), [insert("object"), insert("run")]);
    }
    const names = async (...prefix: string[]) =>
      (await rowsOf({ partitionPrefix: keyPrefix(...prefix), row: "object", limit: 2 })).map(
        ({ partition }) => partsOf(partition).slice(1).join("/"),
      );

    expect(await names("kind", "a")).toEqual(["a/é", "a/y", "a/z"]);
    expect(await names("kind")).toEqual(["a/é", "a/y", "a/z", "a-b/x", "ab/x"]);
    expect(await keysOf({ partition: "" })).toEqual([]);
  });

  it("keeps hostile names apart, in reads, queries and transactions", async () => {
    for (const [index, name] of HOSTILE_NAMES.entries()) {
      await table.commit(tableKey("k", name), [upsert(tableKey("r", name), { index })]);
    }
    for (const [index, name] of HOSTILE_NAMES.entries()) {
      const [partition, row] = [tableKey("k", name), tableKey("r", name)];
      expect((await table.get(partition, row))?.fields).toEqual({ index });
      expect(await keysOf({ partition })).toEqual([`${partition} ${row}`]);
    }
    expect(await keysOf({ limit: 1 })).toHaveLength(HOSTILE_NAMES.length);
  });

  it("refuses a key that was not encoded", async () => {
    await expect(table.put("a/b", insert("r"))).rejects.toThrow(Error);
    await expect(table.put("p", insert("r".repeat(513)))).rejects.toThrow(Error);
    expect(await keysOf()).toEqual([]);
  });

  it.each([470, 475, 505])("indexes a reference to a name of %i characters", async (length) => {
    const index = new ReferenceIndex(table);
    const referrer = { group: "g", kind: "K", namespace: "n", name: "referrer" };
    const target = { group: "", kind: "K", namespace: "", name: "x".repeat(length) };
    await index.add(target, referrer, 0);

    expect(await rowsOf()).toHaveLength(1);
  });

  it("holds the largest body that the row format allows", async () => {
    const value = largestValue();
    await table.commit("p", [insert("r", encodeRow(value))]);

    expect(decodeRow((await table.get("p", "r"))!).value === value).toBe(true);
  });
});

describe("a table that does not exist", () => {
  const etag = `W/"datetime'2030-01-01T00%3A00%3A00.0000000Z'"`;

  it.each<[string, (table: Table) => Promise<unknown>]>([
    ["read", (table) => table.get("p", "r")],
    ["query", (table) => table.page({ limit: 1 })],
    ["insert", (table) => table.put("p", insert("r"))],
    ["replace", (table) => table.put("p", replace("r", etag))],
    ["transaction", (table) => table.commit("p", [replace("r", etag)])],
    ["delete", (table) => table.delete("p", "r", etag)],
  ])("fails a %s, and not as a missing row or a conflict", async (_, call) => {
    await expect(call(await azureTable({ exists: false }))).rejects.toMatchObject({
      name: "RestError",
    });
  });
});
