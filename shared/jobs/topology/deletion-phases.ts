import { Blocked } from "../../engine/blocked.ts";
import type {
  ObjectAccess,
  ObjectReader,
  Outcome,
  Phase,
  PhaseContext,
} from "../../engine/pipeline.ts";
import { protectedCondition } from "../../engine/dependents/protection.ts";
import { CLUSTER_NAME, clusterNameOf } from "../../model/cluster-membership.ts";
import {
  describeKey,
  keyOf,
  sameKey,
  type ObjectKey,
  type StoredObject,
} from "../../model/object.ts";
import { isProviderGroup } from "../../model/provider-kinds.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { CONTROL_PLANE, INFRASTRUCTURE, PAUSED_FINDING, waiting, WORKERS } from "./checkpoint.ts";
import type { Finding, Stage, TopologyCheckpoint } from "./checkpoint.ts";
import { belongsTo, deploymentOf, isAccessory, isPaused, readFamily } from "./reconcile/family.ts";
import { isNamedForAnother, isUsedByAnother, type Cluster } from "./reconcile/family.ts";
import { isMachineObject, listWorkers } from "./reconcile/machine-objects.ts";

type Context = PhaseContext<unknown, TopologyCheckpoint>;

const ORDER = [WORKERS, CONTROL_PLANE, INFRASTRUCTURE] as const;

/** Each of the others wakes the Cluster when it goes, so nothing here needs to be polled. */
export const deletionPhases: Phase<unknown, TopologyCheckpoint>[] = ORDER.map((stage) => ({
  name: stage,
  isNeeded: ({ pending }) => stage === WORKERS || pending.includes(stage),
  dueAt: ({ pending }) => (pending[0] === stage ? 0 : undefined),
  run: (context) =>
    deleteStage(context, stage).catch((error: unknown) => {
      if (!(error instanceof Blocked)) throw error;
      const { severity, reason, message } = error;
      return waitFor(context.checkpoint, { status: "False", severity, reason, message });
    }),
}));

async function deleteStage(context: Context, stage: Stage): Promise<Outcome> {
  const { object, objects, checkpoint } = context;
  if (isPaused(object as Cluster)) return waitFor(checkpoint, PAUSED_FINDING);

  const kept = await objects.protectedInCascade(object);
  if (kept.length > 0) return waitFor(checkpoint, protectedCondition(kept));

  const remains = await remainsOf(object, objects);
  const first = ORDER.find((other) => remains[other].flat().length > 0);
  // An earlier phase that is sitting out a backoff must not be overtaken.
  if (first !== stage) {
    checkpoint.pending = first ? ORDER.slice(ORDER.indexOf(first)) : [];
    return { outcome: "Done" };
  }
  for (const batch of remains[stage]) {
    for (const key of batch) {
      await context.saveCheckpoint();
      if (stage === WORKERS) await labelAsMember(context, key);
      await objects.delete(key, object);
    }
    const left = await Promise.all(batch.map((key) => objects.get(key)));
    const names = left.flatMap((other) => (other ? describeKey(keyOf(other)) : []));
    if (names.length === 0) continue;
    return waitFor(
      checkpoint,
      waiting("Deleting", `it waits for the deletion of ${names.join(", ")}`),
    );
  }
  checkpoint.pending = ORDER.slice(ORDER.indexOf(stage) + 1);
  return { outcome: "Done" };
}

/** All that the phases would delete. */
export async function deletedWith(
  object: StoredObject,
  objects: ObjectAccess,
): Promise<ObjectKey[]> {
  return Object.values(await remainsOf(object, objects)).flat(2);
}

/** For each phase, what it deletes: first the objects, and once those have gone their templates. */
async function remainsOf(
  object: StoredObject,
  objects: ObjectAccess,
): Promise<Record<Stage, ObjectKey[][]>> {
  const cluster = object as Cluster;
  const [family, owned, listed] = await Promise.all([
    readFamily(cluster, objects),
    objects.owned(cluster),
    listWorkers(cluster, objects),
  ]);
  const { controlPlane } = family;
  const children = [...family.children, ...family.labelled.filter(isAccessory)];
  const machines = [...listed, ...family.labelled, ...family.others].filter(
    (each) => listed.includes(each) || (isMachineObject(each) && !isNamedForAnother(cluster, each)),
  );
  const workers = children.filter((child) => deploymentOf(child) !== undefined);
  const others = children.filter((child) => !workers.includes(child));
  const isControlPlane = (key: ObjectKey): boolean =>
    key.group.includes("controlplane.") ||
    (controlPlane !== undefined && sameKey(key, keyOf(controlPlane)));
  const referenced =
    controlPlane && (await goesWith(cluster, controlPlane, objects)) ? [controlPlane] : [];
  const main = [...others.filter((child) => !isAccessory(child)), ...referenced].map(keyOf);
  return {
    [WORKERS]: [
      distinct([...machines, ...workers.filter((child) => !isAccessory(child))].map(keyOf)),
      workers.filter(isAccessory).map(keyOf),
    ],
    [CONTROL_PLANE]: [distinct(main.filter(isControlPlane)), others.filter(isAccessory).map(keyOf)],
    [INFRASTRUCTURE]: [distinct([...main.filter((key) => !isControlPlane(key)), ...owned])],
  };
}

/** A topology makes its own control plane, so one that it was given instead is the user's to keep. */
async function goesWith(
  cluster: Cluster,
  controlPlane: StoredObject,
  objects: ObjectReader,
): Promise<boolean> {
  if (cluster.spec.topology) return belongsTo(cluster, controlPlane);
  // A reference can name anything, and its author may have no right to delete an identity.
  if (!isProviderGroup(keyOf(controlPlane).group) || controlPlane.kind.endsWith("Identity"))
    return false;
  if (isNamedForAnother(cluster, controlPlane)) return false;
  return !(await isUsedByAnother(cluster, controlPlane, objects));
}

/** With Cluster API's label, a pool's parts are still found, and waited for, once the pool has gone. */
async function labelAsMember({ object, objects }: Context, key: ObjectKey): Promise<void> {
  await retryOnConflict(async () => {
    const live = await objects.get(key);
    if (!live || clusterNameOf(live) !== undefined) return;
    const labels = { ...live.metadata.labels, [CLUSTER_NAME]: object.metadata.name };
    const labelled = { ...live, metadata: { ...live.metadata, labels } };
    // A Cluster's name can be too long for a label, and that must not stop the deletion.
    if (objects.admission.revise(labelled, live).ok) await objects.apply(labelled, live);
  });
}

function distinct(keys: ObjectKey[]): ObjectKey[] {
  return [
    ...new Map(keys.map((key) => [JSON.stringify([key.group, key.kind, key.name]), key])).values(),
  ];
}

function waitFor(checkpoint: TopologyCheckpoint, obstacle: Finding): Outcome {
  checkpoint.pending = [];
  checkpoint.obstacle = obstacle;
  return { outcome: "Waiting", message: obstacle.message, halt: true };
}
