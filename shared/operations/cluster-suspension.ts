import { workFor, type Environment } from "../engine/environment.ts";
import { wake } from "../engine/runs/start-run.ts";
import { saveObject } from "../engine/writes/save-object.ts";
import { isOrphaning, OBSERVE_ONLY, withAnnotation } from "../model/annotations.ts";
import { holdOn, isLeaving, withHold, withoutHold } from "../model/cluster-api/cluster-hold.ts";
import type { ClusterHold } from "../model/cluster-api/cluster-hold.ts";
import { controlPlaneKey, infrastructureKey, isPaused } from "../model/cluster-api/cluster.ts";
import type { Cluster } from "../model/cluster-api/cluster.ts";
import { someOf } from "../model/doctor-check.ts";
import { describeKey, keyOf, type ObjectKey } from "../model/object.ts";
import { SECOND } from "../runtime/clock.ts";
import { retryOnConflict, SuspendedError } from "../store/errors.ts";
import { objectKeyOf } from "../store/keys.ts";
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
  const parts = partsOf(cluster);
  const seen = await Promise.all(parts.map((part) => hasRunSince(environment, part, since)));
  return seen.every(Boolean) ? 0 : CHECK_AGAIN_AFTER;
}

/** From now on another installation may run the cluster, so resuming it here takes `force`. */
export function markExported(environment: Environment, key: ObjectKey): Promise<void> {
  return retryOnConflict(async () => {
    const cluster = await clusterAt(environment, key);
    const hold = holdOn(cluster);
    if (!hold || hold.state === "restoring" || hold.state === "exported") return;
    await saveObject(environment, withHold(cluster, { ...hold, state: "exported" }));
  }).catch((error: unknown) => {
    // A suspended installation takes no write, and must still be able to export.
    if (!(error instanceof SuspendedError)) throw error;
  });
}

/** `force` overrides every doubt, but not an unfinished restore. */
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
    let next = withoutHold(cluster);
    if (isLeaving(cluster)) {
      // Its parts are deleted in turn, and meanwhile would carry out the edits made during the hold.
      next = withAnnotation(next, OBSERVE_ONLY, "true");
    } else if (hold.state === "restoring") {
      throw new WrongStateError(`${label} is only partly restored; run "slipway restore" again`);
    } else if (!force) {
      const doubt = await doubtAboutResuming(environment, cluster, hold);
      if (doubt) throw new WrongStateError(doubt);
    }
    await saveObject(environment, next);
    environment.log.warn("cluster resumed", { caller: by, object: label });
    return { resumed: true, isPaused: isPaused(next) };
  });
}

async function doubtAboutResuming(
  { store }: Environment,
  cluster: Cluster,
  { state, sharers = [] }: ClusterHold,
): Promise<string | undefined> {
  const key = keyOf(cluster);
  const label = describeKey(key);
  const orphan = `slipway delete cluster ${key.name} -n ${key.namespace} --orphan`;
  const ifMoved = `If it has moved to another installation, first run "${orphan}"; if not, add --force`;
  const parts = await Promise.all(partsOf(cluster).map((part) => store.objects.get(part)));
  const going = [cluster, ...parts].find(
    (each) => each?.metadata.deletionTimestamp && !isOrphaning(each),
  );
  if (going) {
    return `${describeKey(keyOf(going))} is being deleted, so resuming deletes it in Azure. ${ifMoved}`;
  }
  if (state === "exported") {
    return `${label} has been exported, so two installations could act on it. ${ifMoved}`;
  }
  const missing: string[] = [];
  for (const sharer of sharers.map(objectKeyOf)) {
    if (!(await store.objects.get(sharer))) missing.push(describeKey(sharer));
  }
  if (missing.length === 0) return undefined;
  return `${label} shares Azure resources with ${someOf(missing)}, and one installation could delete what the other uses. Restore those clusters here first, or add --force`;
}

function partsOf(cluster: Cluster): ObjectKey[] {
  return [infrastructureKey(cluster), controlPlaneKey(cluster)].flatMap((each) => each ?? []);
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
