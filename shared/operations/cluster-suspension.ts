import { workFor, type Environment } from "../engine/environment.ts";
import { wake } from "../engine/runs/start-run.ts";
import { saveObject } from "../engine/writes/save-object.ts";
import { isOrphaning } from "../model/annotations.ts";
import { holdOn, withHold, withoutHold } from "../model/cluster-api/cluster-hold.ts";
import { controlPlaneKey, infrastructureKey, isPaused } from "../model/cluster-api/cluster.ts";
import type { Cluster } from "../model/cluster-api/cluster.ts";
import { describeKey, type ObjectKey } from "../model/object.ts";
import { SECOND } from "../runtime/clock.ts";
import { retryOnConflict } from "../store/errors.ts";
import { WrongStateError } from "./backups.ts";

const CHECK_AGAIN_AFTER = 2 * SECOND;

export interface Resumed {
  /** False if it was not held back. */
  resumed: boolean;
  /** Its user has paused it too, and that stays. */
  isPaused: boolean;
}

/** Holds one cluster back. Resolves with 0 once all work on it has stopped, or else with when to ask again. */
export async function suspendCluster(
  environment: Environment,
  key: ObjectKey,
  by: string,
): Promise<number> {
  const { clock, timing, log } = environment;
  const cluster = await retryOnConflict(async () => {
    const live = await clusterAt(environment, key);
    if (holdOn(live)) return live;
    const mark = new Date(clock.now()).toISOString();
    const saved = await saveObject(environment, withHold(live, { state: "suspended", mark }));
    log.warn("cluster suspended", { caller: by, object: describeKey(key) });
    return saved as Cluster;
  });
  const hold = holdOn(cluster);
  if (hold?.state !== "suspended") return 0;
  const since = Math.min(Date.parse(hold.mark) || 0, clock.now());

  // A phase for machines reads the pause as it begins. A network's run may read it only once.
  const untilPhasesEnd = since + timing.phase + timing.call - clock.now();
  if (untilPhasesEnd > 0) return untilPhasesEnd;
  const parts = [infrastructureKey(cluster), controlPlaneKey(cluster)].flatMap(
    (each) => each ?? [],
  );
  const seen = await Promise.all(parts.map((part) => hasRunSince(environment, part, since)));
  return seen.every(Boolean) ? 0 : CHECK_AGAIN_AFTER;
}

/** `force` lets a deletion that is not an orphaning go ahead. */
export function resumeCluster(
  environment: Environment,
  key: ObjectKey,
  { by, force }: { by: string; force: boolean },
): Promise<Resumed> {
  return retryOnConflict(async () => {
    const cluster = await clusterAt(environment, key);
    const hold = holdOn(cluster);
    if (!hold) return { resumed: false, isPaused: isPaused(cluster) };
    const label = describeKey(key);
    const isDeleting = cluster.metadata.deletionTimestamp !== undefined;
    const isLeaving = isDeleting && isOrphaning(cluster);
    if (hold.state === "restoring" && !isLeaving) {
      throw new WrongStateError(`${label} is only partly restored; run "slipway restore" again`);
    }
    if (isDeleting && !isLeaving && !force) {
      const orphan = `slipway delete cluster ${key.name} -n ${key.namespace} --orphan`;
      throw new WrongStateError(
        `${label} is being deleted, so resuming it deletes it in Azure. If it has moved to another installation, first run "${orphan}"; if not, add --force`,
      );
    }
    const next = withoutHold(cluster);
    await saveObject(environment, next);
    environment.log.warn("cluster resumed", { caller: by, object: label });
    return { resumed: true, isPaused: isPaused(next) };
  });
}

async function clusterAt({ store }: Environment, key: ObjectKey): Promise<Cluster> {
  const cluster = await store.objects.get(key);
  if (!cluster) throw new WrongStateError(`${describeKey(key)} does not exist`);
  return cluster as Cluster;
}

/** An object has one run at a time, so a full run that began after the hold ends all earlier ones. */
async function hasRunSince(
  environment: Environment,
  key: ObjectKey,
  since: number,
): Promise<boolean> {
  const { store } = environment;
  const object = await store.objects.get(key);
  if (!object || !workFor(environment, object)) return true;
  if (((await store.runs.read(key))?.value.refreshedAt ?? 0) > since) return true;
  await wake(environment, key);
  return false;
}
