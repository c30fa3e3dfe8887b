import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Agent, get } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { TableClient } from "@azure/data-tables";
import pLimit from "p-limit";
import { startStack, type Endpoints } from "../../infra/local/stack.ts";
import { startTables } from "../../infra/local/tables/azurite.ts";
import { keyOf } from "../../shared/model/object.ts";
import { HOUR, MINUTE, systemClock } from "../../shared/runtime/clock.ts";
import { AzureTable } from "../../shared/store/azure-table.ts";
import { partitionOf } from "../../shared/store/keys.ts";
import { decodeRow, encodeRow } from "../../shared/store/row-format.ts";
import { TABLE_NAMES } from "../../shared/store/table-names.ts";
import type { Row } from "../../shared/store/table.ts";
import { collectionOf, pathOf } from "../support/api-client.ts";
import { azureCluster, identity } from "../support/manifests.ts";
import { clientsFor } from "../support/stack-clients.ts";
import { atMost, median, say, type Result } from "./result.ts";
import { inFolder, poll } from "./stack.ts";

const [FEW, MANY] = [1000, 10_000];
const PAGE = 100;
const ROUNDS = 100;
const WARM_UP_ROUNDS = 20;
const ORIGINAL = azureCluster("original");

/** The last page's worth has a namespace of its own, which sorts after all the others. */
function copyOf(index: number, count: number) {
  const namespace = index < count - PAGE ? "default" : "last";
  return azureCluster(`copy-${String(index).padStart(5, "0")}`, {}, { namespace });
}

/** Each gives the path to read, in a given round, from a store of so many objects. */
const READS: Record<string, (round: number, count: number) => string> = {
  Get: (round, count) => pathOf(copyOf((round * 7919) % count, count)),
  [`First page of a list (${PAGE} objects)`]: (_, count) =>
    `${collectionOf(copyOf(0, count))}?limit=${PAGE}`,
  "The same, at the end of the key range": (_, count) =>
    `${collectionOf(copyOf(count - 1, count))}?limit=${PAGE}`,
};

export function measure(): Promise<Result[]> {
  return inFolder(async (folder) => {
    const rows = await rowsOfReadyCluster(join(folder, "original"));
    say(
      `each object is a Ready AzureCluster, with the rows ${rows.map(({ row }) => row).join(", ")}`,
    );
    await store(join(folder, "few"), FEW, rows);
    await store(join(folder, "many"), MANY, rows);
    return serving(join(folder, "few"), (few) =>
      serving(join(folder, "many"), (many) => compare(few, many)),
    );
  });
}

async function compare(few: Endpoints, many: Endpoints) {
  const agent = new Agent({ keepAlive: true });
  const results = [];
  for (const [name, pathFor] of Object.entries(READS)) {
    const times = { few: [] as number[], many: [] as number[] };
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round += 1) {
      times.few.push(await timeRead(few, pathFor(round, FEW), agent));
      times.many.push(await timeRead(many, pathFor(round, MANY), agent));
    }
    const [small, large] = [median(times.few.slice(-ROUNDS)), median(times.many.slice(-ROUNDS))];
    results.push(
      atMost(1.5, large / small, {
        measure: `${name}, with ${MANY.toLocaleString("en")} stored`,
        slipway: `${large.toFixed(1)} ms`,
        against: `${small.toFixed(1)} ms with ${FEW.toLocaleString("en")}`,
      }),
    );
  }
  agent.destroy();
  return results;
}

/** On a connection that stays open, so that no handshake hides a difference. */
async function timeRead({ api, token, ca }: Endpoints, path: string, agent: Agent) {
  const headers = { authorization: `Bearer ${token}` };
  const began = performance.now();
  const [response] = await once(get(api + path, { agent, ca, headers }), "response");
  const body = await text(response);
  const time = performance.now() - began;

  if (response.statusCode !== 200) throw new Error(`${path}: ${body}`);
  const { items } = JSON.parse(body);
  if (items && items.length !== PAGE) throw new Error(`${path} gave ${items.length} objects`);
  return time;
}

async function rowsOfReadyCluster(dataDir: string) {
  await serving(dataDir, async (endpoints) => {
    const { api } = clientsFor(endpoints);
    await api.apply(identity(), ORIGINAL);
    await poll(async () => (await api.isReady(ORIGINAL)) && (await api.runs(ORIGINAL)).length > 0);
  });
  const partition = partitionOf(keyOf(ORIGINAL));
  return inTable(dataDir, async (table) => (await table.page({ partition, limit: 100 })).rows);
}

/** Building so many networks would take hours, so these are copies, with nothing due meanwhile. */
async function store(dataDir: string, count: number, rows: Row[]) {
  say(`storing ${count} objects`);
  const later = Date.now() + HOUR;
  const originals = rows.map((row) => ({
    row: row.row,
    json: JSON.stringify(decodeRow(row).value),
    dueAt: row.fields["dueAt"] ? later : undefined,
  }));
  await serving(dataDir, async () => {});
  await inTable(dataDir, (table) =>
    pLimit(8).map(Array.from({ length: count }), (_, index) => {
      const key = keyOf(copyOf(index, count));
      const writes = originals.map(({ row, json, dueAt }) => {
        const value = JSON.parse(json.replaceAll(ORIGINAL.metadata.name, key.name));
        if (value.metadata)
          Object.assign(value.metadata, { namespace: key.namespace, uid: randomUUID() });
        return { action: "insert" as const, row, fields: encodeRow(value, { dueAt }) };
      });
      return table.commit(partitionOf(key), writes);
    }),
  );
}

async function serving<T>(dataDir: string, work: (endpoints: Endpoints) => Promise<T>) {
  const stack = await startStack({ dataDir, port: 0, arm: "simulator", speed: 20, workers: 2 });
  return work(stack.endpoints).finally(() => stack.stop());
}

async function inTable<T>(dataDir: string, work: (table: AzureTable) => Promise<T>) {
  const tables = await startTables({ dataDir: join(dataDir, "state") });
  const client = TableClient.fromConnectionString(tables.connectionString, TABLE_NAMES.objects, {
    allowInsecureConnection: true,
  });
  return work(new AzureTable(client, systemClock, MINUTE)).finally(() => tables.stop());
}
