// Azurite would take many minutes to accept a seed's rows, so they are written into its file.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FileJournal } from "../../../infra/local/arm/state/journal.ts";
import { startTables } from "../../../infra/local/tables/azurite.ts";
import { TABLE_NAMES } from "../../../shared/store/table-names.ts";
import type { Row } from "../../../shared/store/table.ts";
import type { Seed } from "./seed.ts";

const WRITTEN_AT = "2020-01-01T00:00:00.0000000Z";

/** Makes an empty folder one in which the local stack finds this installation and this Azure. */
export async function storeSeed(dataDir: string, seed: Seed) {
  const state = join(dataDir, "state");
  await (await startTables({ dataDir: state })).stop();
  const path = join(state, "tables", "tables.json");
  const database = JSON.parse(readFileSync(path, "utf8")) as { collections: { name: string }[] };
  for (const table of ["objects", "index"] as const) {
    const collection = database.collections.find(({ name }) => name.endsWith(TABLE_NAMES[table]))!;
    const data = seed[table].map(toEntity);
    Object.assign(collection, { data, maxId: data.length, binaryIndices: {} });
  }
  writeFileSync(path, JSON.stringify(database));

  const journal = new FileJournal(join(state, "arm.json"));
  journal.compact(seed.azure);
  journal.close();
}

function toEntity({ partition, row, fields }: Row, index: number) {
  const keys = { PartitionKey: partition, RowKey: row };
  const properties = Object.entries(fields).flatMap(([name, value]) =>
    value instanceof Uint8Array
      ? [
          [name, Buffer.from(value).toString("base64")],
          [`${name}@odata.type`, "Edm.Binary"],
        ]
      : [[name, value]],
  );
  const timestamp = { Timestamp: WRITTEN_AT, "Timestamp@odata.type": "Edm.DateTime" };
  return {
    ...keys,
    properties: { ...keys, ...Object.fromEntries(properties), ...timestamp },
    lastModifiedTime: WRITTEN_AT,
    eTag: `W/"datetime'${encodeURIComponent(WRITTEN_AT)}'"`,
    meta: { revision: 0, created: 0, version: 0 },
    $loki: index + 1,
  };
}
