import type { EventRecord, RunRecord } from "../../../model/history.ts";
import type { StoredObject } from "../../../model/object.ts";
import { networkOf } from "../../model/fleet.ts";
import { isName, objectPath, type Target } from "../../model/kinds.ts";
import { asApiError, type Api } from "../api.ts";

export interface Story {
  object: StoredObject;
  runs: RunRecord[];
  events: EventRecord[];
}

export interface ClusterStory extends Story {
  /** A Cluster's AzureCluster, once that exists. */
  network?: Story | undefined;
}

export async function readCluster(
  api: Api,
  target: Target,
  signal: AbortSignal,
): Promise<ClusterStory> {
  const own = await readStory(api, target, signal);
  const network = networkOf(own.object);
  if (!network || !isName(network.name)) return own;
  try {
    return { ...own, network: await readStory(api, network, signal) };
  } catch (error) {
    if (asApiError(error).code === 404) return own;
    throw error;
  }
}

async function readStory(api: Api, target: Target, signal: AbortSignal): Promise<Story> {
  const path = objectPath(target);
  const object = await api.get<StoredObject>(path, signal);
  const [runs, events] = await Promise.all([
    api.get<{ items: RunRecord[] }>(`${path}/runs`, signal),
    api.get<{ items: EventRecord[] }>(`${path}/events`, signal),
  ]);
  // An earlier object of the same name leaves its events behind for a while.
  const own = events.items.filter(({ uid }) => uid === object.metadata.uid);
  return { object, runs: runs.items, events: own };
}
