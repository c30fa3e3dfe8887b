import { holdOn } from "../../shared/model/cluster-api/cluster-hold.ts";
import type { ObjectKey } from "../../shared/model/object.ts";
import type { ExportPage } from "../../shared/operations/backups.ts";
import type { ArchivedRow } from "../../shared/store/archive.ts";
import { objectKeyOf, partitionOf } from "../../shared/store/keys.ts";
import { OBJECT_ROW } from "../../shared/store/object-store.ts";
import { pickCluster } from "./cluster-rows.ts";
import { ask, type Server } from "./server.ts";

/** Reads the whole installation, and gives one cluster's rows as if they were its only page. */
export async function clusterPage(server: Server, cluster: ObjectKey): Promise<ExportPage> {
  const first = await ask<ExportPage>(server, "GET", "/export");
  let { frozenSince } = first;
  const standIns = new Set<ArchivedRow>();
  async function* allRows(): AsyncGenerator<ArchivedRow> {
    for (let page = first; ;) {
      if (page.frozenSince !== frozenSince) frozenSince = undefined;
      const unreadable = page.unreadable.map(standInFor);
      for (const row of unreadable) standIns.add(row);
      yield* [...page.rows, ...unreadable];
      if (!page.next) return;
      page = await ask(server, "GET", `/export?continue=${encodeURIComponent(page.next)}`);
    }
  }

  const picked = await pickCluster(allRows(), cluster, "this Slipway");
  const rows = picked.rows();
  return {
    rowFormat: first.rowFormat,
    frozenSince: frozenSince ?? (holdOn(picked.cluster) && Date.now()),
    rows: rows.filter((row) => !standIns.has(row)),
    unreadable: rows.filter((row) => standIns.has(row)).map((row) => objectKeyOf(row.partition)),
    next: undefined,
  };
}

/** A Secret that the server cannot decrypt matters only if the cluster turns out to name it. */
function standInFor(key: ObjectKey): ArchivedRow {
  const { kind, namespace, name } = key;
  const value = { apiVersion: "v1", kind, metadata: { namespace, name } };
  return { table: "objects", partition: partitionOf(key), row: OBJECT_ROW, value };
}
