import pLimit from "p-limit";
import { allReferrersOf } from "../engine/dependents/references.ts";
import type { Environment } from "../engine/environment.ts";
import { indexReferences, wakeFor } from "../engine/writes/change.ts";
import { saveObject } from "../engine/writes/save-object.ts";
import { holdOn, withHold } from "../model/cluster-api/cluster-hold.ts";
import { someOf } from "../model/doctor-check.ts";
import { findKind } from "../model/kind.ts";
import { describeKey, keyOf, sameKey, type ObjectKey, type StoredObject } from "../model/object.ts";
import type { Claim } from "../store/claim-store.ts";
import { retryOnConflict } from "../store/errors.ts";
import { partitionOf } from "../store/keys.ts";
import type { JournalRow, RunRow } from "../store/rows.ts";
import { WrongStateError } from "./backups.ts";

const CONCURRENCY = 8;

/** An object with the rows beside it that mean something in another installation. */
export interface RestoredObject {
  object: StoredObject;
  run?: RunRow | undefined;
  journal?: JournalRow | undefined;
  /** Other clusters may use it, as they may a class. One that is here already is kept. */
  isShared?: boolean | undefined;
}

/** Part of one cluster. The Cluster is in the first batch, and a claim comes after its holder. */
export interface ClusterBatch {
  /** The export's. */
  id: string;
  cluster: ObjectKey;
  /** Of every object in the restore. */
  uids: string[];
  objects: RestoredObject[];
  claims: Claim[];
  /** The objects that shared Azure resources with the cluster where it came from. */
  sharers: ObjectKey[];
  isLast: boolean;
}

/** Why the batch cannot be restored, for each object or resource that is in its way. */
export async function conflictsOf(
  environment: Environment,
  batch: ClusterBatch,
): Promise<string[]> {
  const limit = pLimit(CONCURRENCY);
  const conflicts = await Promise.all([
    limit.map(batch.objects, (each) => objectConflict(environment, batch, each)),
    limit.map(batch.claims, async (claim) => {
      const rival = await environment.store.claims.get(claim);
      return rival && rival.holder.uid !== claim.holder.uid ? heldBy(rival) : undefined;
    }),
  ]);
  return conflicts.flat().filter((conflict) => conflict !== undefined);
}

/** Adds what is missing and changes nothing that is there, so it is safe to repeat. */
export async function restoreBatch(
  environment: Environment,
  batch: ClusterBatch,
  by: string,
): Promise<void> {
  const { store, log } = environment;
  const conflicts = await conflictsOf(environment, batch);
  if (conflicts.length > 0) throw new WrongStateError(someOf(conflicts));

  // First, and already paused, so that there is no moment at which a part of it could act.
  const root = batch.objects.find(({ object }) => sameKey(keyOf(object), batch.cluster));
  const hold = {
    state: "restoring",
    mark: batch.id,
    sharers: batch.sharers.map(partitionOf),
  } as const;
  if (root) await insert(environment, { ...root, object: withHold(root.object, hold) });
  if ((await heldCluster(environment, batch)).isRestored) return;

  const limit = pLimit(CONCURRENCY);
  const others = batch.objects.filter((each) => each !== root);
  await limit.map(others, (each) => insert(environment, each));
  await limit.map(batch.claims, async (claim) => {
    const acquisition = await store.claims.acquire(claim);
    if (!acquisition.granted) throw new WrongStateError(heldBy(acquisition.rival));
  });
  if (!batch.isLast) return;
  await retryOnConflict(async () => {
    const { cluster } = await heldCluster(environment, batch);
    await saveObject(environment, withHold(cluster, { ...hold, state: "restored" }));
  });
  log.warn("cluster restored", {
    caller: by,
    object: describeKey(batch.cluster),
    export: batch.id,
  });
}

async function heldCluster(
  { store }: Environment,
  { id, cluster: key }: ClusterBatch,
): Promise<{ cluster: StoredObject; isRestored: boolean }> {
  const cluster = await store.objects.get(key);
  const hold = cluster && holdOn(cluster);
  if (cluster && hold?.mark === id) return { cluster, isRestored: hold.state === "restored" };
  throw new WrongStateError(`no restore of ${describeKey(key)} from this export is under way`);
}

async function objectConflict(
  environment: Environment,
  batch: ClusterBatch,
  { object, isShared }: RestoredObject,
): Promise<string | undefined> {
  const key = keyOf(object);
  const label = describeKey(key);
  if (!findKind(environment.kinds, key)) return `${label} is of a kind that this release lacks`;
  const live = await environment.store.objects.get(key);
  if (live && sameKey(key, batch.cluster)) {
    const hold = holdOn(live);
    if (hold?.mark === batch.id) return undefined;
    return hold?.state === "restoring"
      ? `${label} is partly restored from another export; use that file`
      : `${label} is here already`;
  }
  if (live) {
    const isSame = live.metadata.uid === object.metadata.uid;
    return isShared || isSame ? undefined : `another ${label} is here already`;
  }
  for await (const { object: user } of allReferrersOf(environment, key)) {
    if (batch.uids.includes(user.metadata.uid)) continue;
    const remedy = isShared ? "; apply it yourself first" : "";
    return `${describeKey(keyOf(user))} refers to ${label}, and would be affected by its arrival${remedy}`;
  }
  return undefined;
}

/** Rows that an earlier object of the name has left are replaced. */
function insert(environment: Environment, { object, run, journal }: RestoredObject): Promise<void> {
  const { store } = environment;
  const key = keyOf(object);
  return retryOnConflict(async () => {
    if (await store.objects.get(key)) return;
    const leftover = await store.runs.read(key);
    await indexReferences(environment, undefined, object);
    await store.commit(key, [
      store.objects.write(object, undefined),
      store.wakes.overwrite(wakeFor(environment, object)),
      ...(run ? [store.runs.write(betweenRuns(run, leftover?.value), leftover)] : []),
      ...(journal ? [store.journals.overwrite(journal)] : []),
    ]);
  });
}

/** The checkpoint stays. A run that was under way might not read the pause again, so it is dropped. */
function betweenRuns(row: RunRow, leftover: RunRow | undefined): RunRow {
  const position = Math.max(row.position, leftover?.position ?? 0) + 1;
  return { ...row, position, run: undefined, dueAt: undefined, wakeToken: undefined };
}

function heldBy({ id, holder }: Claim): string {
  return `${id} belongs to ${describeKey(holder.key)} here`;
}
