import type { StoredObject } from "../../../model/object.ts";
import { clusterRow, fleetOf, tableRows, type Row, type Table } from "../../model/fleet.ts";
import { FLEET_KINDS, isName, listPath, type FleetKind } from "../../model/kinds.ts";
import { ApiError, AS_TABLE, type Api } from "../api.ts";

export async function readFleet(api: Api, namespace: string, signal: AbortSignal): Promise<Row[]> {
  if (namespace && !isName(namespace)) {
    throw new ApiError(400, `"${namespace}" is not the name of a namespace`);
  }
  const readKind = async (kind: FleetKind): Promise<Row[]> => {
    const path = listPath(kind, namespace);
    if (kind === "Cluster") {
      const pages = await api.pages<{ items: StoredObject[] }>(path, signal);
      return pages.flatMap(({ items }) => items.map(clusterRow));
    }
    const pages = await api.pages<Table>(path, signal, AS_TABLE);
    return pages.flatMap((table) => tableRows(kind, table));
  };
  return fleetOf((await Promise.all(FLEET_KINDS.map(readKind))).flat());
}
