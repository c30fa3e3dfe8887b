import type { ObjectReader } from "../../engine/pipeline.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import { readRuns } from "./analysis-runs.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import { failedRun } from "./release/inputs.ts";
import { isUnderWay } from "./release/state-machine.ts";
import type { Rollout } from "./schema.ts";

/** An abort may still come, or has yet to take effect. */
export function isLive({ metadata }: StoredObject, checkpoint: RolloutCheckpoint): boolean {
  const aborted = checkpoint.release?.aborted;
  if (metadata.deletionTimestamp) return false;
  return aborted ? !aborted.isDone : isUnderWay(checkpoint);
}

/** Someone has asked for an abort, or an analysis has failed, and no step has seen it. */
export async function isAbortWaiting(
  object: StoredObject,
  checkpoint: RolloutCheckpoint,
  objects: ObjectReader,
): Promise<boolean> {
  const { release, handled } = checkpoint;
  if (!release || !isUnderWay(checkpoint)) return false;
  const [stored, runs] = await Promise.all([
    objects.get(keyOf(object)) as Promise<Rollout | undefined>,
    readRuns({ object, objects }, release),
  ]);
  const requests = stored?.status?.requests ?? [];
  const isAsked = requests.some(({ id, action }) => action === "abort" && !handled.includes(id));
  return isAsked || failedRun(runs) !== undefined;
}
