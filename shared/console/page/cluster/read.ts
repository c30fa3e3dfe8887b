import type { EventRecord, RunRecord } from "../../../model/history.ts";
import type { StoredObject } from "../../../model/object.ts";
import { networkOf } from "../../model/fleet.ts";
import { isName, objectPath, type Target } from "../../model/kinds.ts";
import { asApiError, type Api } from "../api.ts";

export interface ObjectRecords {
  object: StoredObject;
  runs: RunRecord[];
  events: EventRecord[];
}

export interface ClusterRecords extends ObjectRecords {
  /** A Cluster's AzureCluster, once that exists. */
  network?: ObjectRecords | undefined;
}

export async function readCluster(
  api: Api,
  target: Target,
  signal: AbortSignal,
): Promise<ClusterRecords> {
  const own = await readRecords(api, target, signal);
  const network = networkOf(own.object);
  if (!network || !isName(network.name)) return own;
  try {
    return { ...own, network: await readRecords(api, network, signal) };
  } catch (error) {
    if (asApiError(error).code === 404) return own;
    throw error;
  }
}

async function readRecords(api: Api, target: Target, signal: AbortSignal): Promise<ObjectRecords> {
  const path = objectPath(target);
  const object = await api.get<StoredObject>(path, signal);
  const [runs, events] = await Promise.all([
    api.get<{ items: RunRecord[] }>(`${path}/runs`, signal),
    api.events(path, object.metadata.uid, signal),
  ]);
  return { object, runs: runs.items, events };
}
