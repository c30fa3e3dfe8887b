import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { RestError, TableClient, type TransactionAction } from "@azure/data-tables";
import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import type { MetadataStore } from "../../../../infra/local/tables/azurite-internals.ts";
import { seekByKey } from "../../../../infra/local/tables/key-order.ts";
import { startTableServer } from "../../../../infra/local/tables/table-server.ts";
import { scratchFolder } from "../scratch.ts";

const KEY = randomBytes(32).toString("base64");
const STOCK: Parameters<typeof startTableServer>[1] = [];

beforeAll(() => {
  vi.stubEnv("AZURITE_ACCOUNTS", `test:${KEY}`);
  return () => void vi.unstubAllEnvs();
});

async function serve(additions?: typeof STOCK, path = join(scratchFolder(), "tables.json")) {
  const server = await startTableServer(path, additions);
  let closed: Promise<void> | undefined;
  const close = () => (closed ??= server.saveAndClose());
  onTestFinished(close);
  const address = `DefaultEndpointsProtocol=http;AccountName=test;AccountKey=${KEY};TableEndpoint=http://127.0.0.1:${server.port}/test`;
  const options = { allowInsecureConnection: true, retryOptions: { maxRetries: 0 } };
  return {
    close,
    table: (name: string) => TableClient.fromConnectionString(address, name, options),
  };
}

const partitionKey = fc.constantFrom("A", "a", "a!b", "a!c", "ab", "b");
const rowKey = fc.constantFrom("object", "run", "z");
const fields = fc.record({ n: fc.nat(3), m: fc.nat(3) }, { requiredKeys: [] });
const write = fc.record({
  verb: fc.constantFrom("create", "upsert", "upsert", "Replace", "Merge", "delete"),
  rowKey,
  fields,
  stale: fc.nat(3).map((n) => n === 0),
});
const operator = fc.constantFrom("eq", "ne", "ge", "gt", "le", "lt");
const bound = fc.oneof(partitionKey, fc.constantFrom("", "a!", "a!~", "~"));
const { filter } = fc.letrec<{ filter: string }>((tie) => ({
  filter: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(operator, bound).map(([op, key]) => `PartitionKey ${op} '${key}'`),
    fc.tuple(tie("filter"), tie("filter")).map(([a, b]) => `${a} and ${b}`),
    fc.tuple(tie("filter"), tie("filter")).map(([a, b]) => `(${a} or ${b})`),
    tie("filter").map((inner) => `not (${inner})`),
    fc.tuple(operator, bound).map(([op, key]) => `'${key}' ${op} PartitionKey`),
    fc.tuple(operator, rowKey).map(([op, key]) => `RowKey ${op} '${key}'`),
    fc.constantFrom("n ge 2", "PartitionKey ne 1", "PartitionKey eq"),
  ),
}));
const step = fc.record({
  partitionKey,
  writes: fc.uniqueArray(write, { minLength: 1, selector: (each) => each.rowKey }),
  filter,
  pageSize: fc.integer({ min: 2, max: 9 }),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

const STALE = `W/"datetime'2000-01-01T00%3A00%3A00.0000000Z'"`;

function refusal(error: unknown) {
  if (error instanceof RestError && error.statusCode) return error.statusCode;
  throw error;
}

async function pages(table: TableClient, filter?: string, maxPageSize?: number) {
  const seen = [];
  for await (const page of table
    .listEntities({ queryOptions: { filter } })
    .byPage({ maxPageSize })) {
    const rows = page.map((row) => ({ ...row, etag: "", timestamp: "" }));
    seen.push({ rows, next: page.continuationToken });
  }
  return seen;
}

/** A transaction and then a query, as a client sees them. */
async function take(table: TableClient, { partitionKey, writes, filter, pageSize }: Step) {
  const actions: TransactionAction[] = [];
  const found = [];
  for (const { verb, rowKey, fields, stale } of writes) {
    const entity = { partitionKey, rowKey, ...fields };
    const live = await table.getEntity(partitionKey, rowKey).catch(refusal);
    found.push(typeof live === "number" ? live : [live["n"], live["m"]]);
    const etag = stale || typeof live === "number" ? STALE : live.etag;
    const isUpdate = verb === "Replace" || verb === "Merge";
    actions.push(isUpdate ? ["update", entity, verb, { etag }] : [verb, entity]);
  }
  const written = await table
    .submitTransaction(actions)
    .then(({ subResponses }) => subResponses.map(({ status }) => status), refusal);
  return { found, written, listed: await pages(table, filter, pageSize).catch(refusal) };
}

async function fill(table: TableClient, partitions: string[]) {
  await table.createTable();
  for (const partitionKey of partitions) {
    await table.submitTransaction(
      ["run", "object"].map((rowKey, n) => ["create", { partitionKey, rowKey, n }]),
    );
  }
}

test("reads, transactions, filters and pages give what Azurite gives unaided", async () => {
  const servers = [await serve(STOCK), await serve()];
  let runs = 0;
  const agree = fc.asyncProperty(
    fc.array(step, { minLength: 12, maxLength: 12 }),
    async (steps) => {
      const name = `Run${(runs += 1)}`;
      const [stock, ours] = await Promise.all(
        servers.map(async (server) => {
          const table = server.table(name);
          await fill(table, ["b", "a!b", "a", "A"]);
          const seen = [];
          for (const each of steps) seen.push(await take(table, each));
          return { seen, left: await pages(table) };
        }),
      );
      expect(ours).toEqual(stock);
    },
  );
  await fc.assert(agree, { numRuns: 6 });
}, 120_000);

test("a query looks only at its own partitions, and only until its page is full", async () => {
  let store: MetadataStore | undefined;
  const server = await serve([seekByKey, (given) => (store = given)]);
  const table = server.table("Rows");
  await fill(table, ["a", "b", "c", "d", "e", "f"]);
  const examined = new Set<string>();
  for (const row of store!.getEntityCollection("test", "Rows", {}).data) {
    const { properties } = row as typeof row & { properties: object };
    const get = () => examined.add(row.PartitionKey).size;
    Object.defineProperty(properties, "watched", { get });
  }
  const firstPage = async (range: string, continuationToken?: string) => {
    examined.clear();
    const queryOptions = { filter: `watched gt 0 and ${range}` };
    const paging = { maxPageSize: 2, continuationToken };
    const { value } = await table.listEntities({ queryOptions }).byPage(paging).next();
    return { examined: [...examined], next: value.continuationToken };
  };

  expect((await firstPage("PartitionKey eq 'c'")).examined).toEqual(["c"]);
  const first = await firstPage("PartitionKey ge 'b'");
  expect(first.examined).toEqual(["b", "c"]);
  expect((await firstPage("PartitionKey ge 'b'", first.next)).examined).toEqual(["c", "d"]);
});

test("a file saved with or without the additions opens, and takes writes, either way", async () => {
  const path = join(scratchFolder(), "tables.json");
  const first = await serve(STOCK, path);
  await fill(first.table("Rows"), ["c", "a", "b"]);
  let left = await pages(first.table("Rows"));
  await first.close();
  for (const [turn, additions] of [undefined, undefined, STOCK, undefined].entries()) {
    const server = await serve(additions, path);
    const table = server.table("Rows");
    expect(await pages(table)).toEqual(left);

    const text = `"é\n😀 ${turn}`;
    await table.updateEntity(
      { partitionKey: "a", rowKey: "run", [`merged${turn}`]: text },
      "Merge",
    );
    await table.updateEntity({ partitionKey: "b", rowKey: "object", text }, "Replace");
    await table.createEntity({ partitionKey: "a", rowKey: `new${turn}`, body: randomBytes(9) });
    if (turn > 0) await table.deleteEntity("a", `new${turn - 1}`);
    left = await pages(table);
    expect(left[0]?.rows).toHaveLength(7);
    await server.close();
  }
});
