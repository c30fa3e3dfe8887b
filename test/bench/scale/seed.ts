// Building 10,000 networks would take over an hour, so one is built and the others are copies of it.
import { randomUUID } from "node:crypto";
import type { Change } from "../../../infra/local/arm/state/state.ts";
import { followPlan } from "../../../shared/azure/reconcile/ledger/follow-plan.ts";
import {
  entriesOf,
  entryOf,
  newLedger,
  type Ledger,
} from "../../../shared/azure/reconcile/ledger/ledger.ts";
import { nextResync } from "../../../shared/engine/runs/schedule.ts";
import { planFor } from "../../../shared/jobs/azure-cluster/source.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../../../shared/model/object.ts";
import type { Cipher } from "../../../shared/store/cipher.ts";
import { partitionOf } from "../../../shared/store/keys.ts";
import { encodeRow } from "../../../shared/store/row-format.ts";
import type { RunRow } from "../../../shared/store/rows.ts";
import { Store } from "../../../shared/store/store.ts";
import type { Row, Write } from "../../../shared/store/table.ts";
import { azureCluster, SUBSCRIPTION } from "../../support/manifests.ts";
import { MemoryTable } from "../../support/memory-table.ts";
import { subscriptionNumber } from "../arm-calls.ts";
import { buildOriginal, ORIGINAL, type Contents } from "./original.ts";

/** As in the part `fleet`. */
const PER_SUBSCRIPTION = 50;

/** An installation at rest, and the Azure that matches it. */
export interface Seed {
  now: number;
  objects: Row[];
  index: Row[];
  azure: Change[];
}

function networkNumber(number: number) {
  const subscriptionID = subscriptionNumber(1 + Math.floor(number / PER_SUBSCRIPTION));
  return azureCluster(`net-${String(number).padStart(5, "0")}`, { subscriptionID });
}

/** Copying takes most of the time, so the parts of the benchmark share it. */
const copiesBySize = new Map<number, ReturnType<typeof copyOriginal>>();

/** Ready default networks as they stand now, each with its next resync at its own time. */
export async function seedNetworks(count: number, interval: number): Promise<Seed> {
  copiesBySize.set(count, copiesBySize.get(count) ?? copyOriginal(count));
  const { objects, index, runs, azure, cipher } = await copiesBySize.get(count)!;

  const now = Date.now();
  const { store, tables } = newStore(cipher);
  for (const { key, json } of runs) {
    const resyncAt = nextResync(key, now, interval);
    await store.runs.save(key, { ...JSON.parse(json), resyncAt, dueAt: resyncAt }, undefined);
  }
  return {
    now,
    objects: inKeyOrder([...objects, ...tables.objects.rows()]),
    index: inKeyOrder([...index, ...tables.index.rows()]),
    azure,
  };
}

/** The run rows are kept apart, since they hold the due times. */
async function copyOriginal(count: number) {
  const original = await buildOriginal(Date.now());
  const { cipher, shared } = original;
  const { store, tables } = newStore(cipher);
  const runs: { key: ObjectKey; json: string }[] = [];
  const azure: Change[] = [];
  for (let number = 0; number < count; number += 1) {
    const network = networkNumber(number);
    const key = keyOf(network);
    const copy = JSON.parse(
      original.json
        .replaceAll(ORIGINAL, key.name)
        .replaceAll(SUBSCRIPTION, network.spec.subscriptionID)
        .replaceAll(original.uid, randomUUID()),
    ) as Contents;

    const { run, ...others } = copy.rows;
    redigest((run as RunRow).memory as Checkpoint, others["object"] as StoredObject);
    runs.push({ key, json: JSON.stringify(run) });
    for (const [row, value] of Object.entries(others)) {
      await tables.objects.put(partitionOf(key), {
        action: "insert",
        row,
        fields: encodeRow(value),
      });
    }
    for (const claim of copy.claims) await store.claims.acquire(claim);
    for (const { partition, fields } of original.references) {
      await tables.index.put(partition, { action: "insert", row: partitionOf(key), fields });
    }
    azure.push(...copy.azure);
  }
  const objects = [...shared.objects, ...tables.objects.rows()];
  return { objects, index: [...shared.index, ...tables.index.rows()], runs, azure, cipher };
}

function newStore(cipher: Cipher) {
  const tables = { objects: new CompactTable(), index: new CompactTable() };
  return { tables, store: new Store(tables, cipher, () => false) };
}

/** zlib returns each body as a part of a 16 KB buffer. Kept, those would add up to gigabytes. */
class CompactTable extends MemoryTable {
  override put(partition: string, write: Exclude<Write, { action: "delete" }>) {
    const fields = Object.entries(write.fields).map(([name, value]) => {
      return [name, value instanceof Uint8Array ? Buffer.from(value) : value] as const;
    });
    return super.put(partition, { ...write, fields: Object.fromEntries(fields) });
  }
}

function inKeyOrder(rows: Row[]) {
  return rows.sort((a, b) => {
    const [one, other] = a.partition === b.partition ? [a.row, b.row] : [a.partition, b.partition];
    return one < other ? -1 : 1;
  });
}

/** The ledger keeps a digest of each desired body. With the original's, a copy would seem edited. */
function redigest({ network: ledger }: Checkpoint, object: StoredObject) {
  const planned = newLedger();
  const owner = { name: object.metadata.name, apiPort: 6443 };
  followPlan(planned, planFor(object, owner, ["1", "2", "3"], ledger), object.metadata.uid);
  for (const entry of entriesOf(ledger)) {
    const { wanted } = entryOf(planned, entry.id)!;
    Object.assign(entry, { wanted, agreed: wanted });
  }
}

interface Checkpoint {
  network: Ledger;
}
