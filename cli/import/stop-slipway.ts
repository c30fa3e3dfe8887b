import pLimit from "p-limit";
import { kinds } from "../../shared/kinds.ts";
import { OBSERVE_ONLY } from "../../shared/model/annotations.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import type { RunRecord } from "../../shared/model/history.ts";
import { isObservedKind } from "../../shared/model/import/copy.ts";
import { findKind, isReconciled } from "../../shared/model/kind.ts";
import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import { unlessNotFound } from "../client/transport.ts";
import type { Api } from "./api.ts";
import { AT_ONCE } from "./discovery.ts";
import { nameOf } from "./names.ts";
import { readGraph } from "./observe.ts";
import { waitUntilNone, type Sides } from "./sides.ts";
import type { Turn } from "./turn.ts";

/** Makes the write a change even where the object is observed already. See `Turn`. */
const STOPPED_IN = "import.slipway.dev/stopped-in-turn";

/**
 * Marks the rest of a Cluster that has just been made observe-only, and waits until Slipway has
 * stopped. Every phase begins by reading those marks, and an object runs one phase at a time. So
 * once a run of each object has ended since, no phase that began before the marks is left.
 */
export async function stopSlipway(sides: Sides, cluster: StoredObject, turn: Turn): Promise<void> {
  const { slipway } = sides;
  const members = async (): Promise<StoredObject[]> =>
    (await readGraph(slipway, keyOf(cluster))).own;
  const parts = (await members()).filter((each) => isObservedKind(each) && !isCluster(each));
  await turn.confirm();
  const annotations = { [OBSERVE_ONLY]: "true", [STOPPED_IN]: String(turn.holder.turn) };
  for (const part of parts) await turn.edit(slipway, part, () => ({ metadata: { annotations } }));

  sides.progress("waiting for Slipway to stop");
  const asked = new Map<string, string | undefined>();
  const stopped = new Set<string>();
  const isRunning = async (object: StoredObject): Promise<boolean> => {
    const { uid } = object.metadata;
    const latest = await latestRun(slipway, object);
    if (!asked.has(uid)) {
      asked.set(uid, latest);
      await unlessNotFound(slipway.send("POST", `${slipway.pathOf(object)}/reconcile`));
    }
    if (latest !== asked.get(uid)) stopped.add(uid);
    return !stopped.has(uid);
  };
  // The members are read again each time, since a last phase may have made one.
  await waitUntilNone(sides, "Slipway did not stop", async () => {
    const open = (await members()).filter(
      (each) => hasRuns(each) && !stopped.has(each.metadata.uid),
    );
    const running = await pLimit(AT_ONCE).map(open, isRunning);
    return open
      .filter((_, index) => running[index])
      .map((each) => `${nameOf(each)} has yet to end a run`);
  });
}

function hasRuns(object: StoredObject): boolean {
  const kind = findKind(kinds, keyOf(object));
  return kind?.job?.reconcile !== undefined && isReconciled(kind, object);
}

async function latestRun(slipway: Api, object: StoredObject): Promise<string | undefined> {
  const runs = await unlessNotFound(
    slipway.read<{ items: RunRecord[] }>(`${slipway.pathOf(object)}/runs`),
  );
  return runs?.items[0]?.id;
}
