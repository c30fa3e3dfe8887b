import { Blocked } from "../../engine/blocked.ts";
import type {
  ObjectAccess,
  ObjectReader,
  Outcome,
  Phase,
  PhaseContext,
} from "../../engine/pipeline.ts";
import { protectedCondition } from "../../engine/dependents/protection.ts";
import { isFailing, waiting } from "../../engine/conditions.ts";
import { DELETION_POLICY, isObserveOnly, withAnnotation } from "../../model/annotations.ts";
import {
  isEnrolled,
  MACHINES_OFF,
  WAITING_FOR_MACHINES,
} from "../../model/cluster-api/enrolment.ts";
import { conditionsOf } from "../../model/condition.ts";
import { clusterNameOf } from "../../model/cluster-membership.ts";
import {
  describeKey,
  keyOf,
  sameKey,
  type ObjectKey,
  type StoredObject,
} from "../../model/object.ts";
import { isProviderGroup } from "../../model/provider-kinds.ts";
import { firstFew } from "../../runtime/first-few.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { CLUSTER_NAME } from "../../model/cluster-api/labels.ts";
import { isPaused, type Cluster } from "../../model/cluster-api/cluster.ts";
import { CONTROL_PLANE, INFRASTRUCTURE, PAUSED_STATE, WORKERS } from "./checkpoint.ts";
import type { ConditionState, PhaseName, TopologyCheckpoint } from "./checkpoint.ts";
import {
  belongsTo,
  deploymentOf,
  isTemplateOrCheck,
  readClusterObjects,
  isNamedForAnother,
  isUsedByAnother,
} from "./reconcile/cluster-objects.ts";
import { departingWorkers } from "./departing-workers.ts";
import { isMachineObject, listWorkers } from "./reconcile/machine-objects.ts";

type Context = PhaseContext<unknown, TopologyCheckpoint>;

const MAX_NAMED = 5;
const ORDER = [WORKERS, CONTROL_PLANE, INFRASTRUCTURE] as const;

/** A deleted object wakes its Cluster when it is gone, so these phases never poll. */
export const deletionPhases: Phase<unknown, TopologyCheckpoint>[] = ORDER.map((phase) => ({
  name: phase,
  isNeeded: ({ pending }) => phase === WORKERS || pending.includes(phase),
  dueAt: ({ pending }) => (pending[0] === phase ? 0 : undefined),
  run: (context) =>
    runPhase(context, phase).catch((error: unknown) => {
      if (!(error instanceof Blocked)) throw error;
      const { severity, reason, message } = error;
      return waitFor(context.checkpoint, { status: "False", severity, reason, message });
    }),
}));

async function runPhase(context: Context, phase: PhaseName): Promise<Outcome> {
  const { object, objects, checkpoint } = context;
  if (isPaused(object as Cluster)) return waitFor(checkpoint, PAUSED_STATE);

  // Each Machine that goes wakes the Cluster, so reading them all here would cost their square.
  const departing = phase === WORKERS ? await departingWorkers(object, objects) : [];
  if (departing.length > 0) return waitFor(checkpoint, deletionWait(departing));

  const protectedKeys = await objects.protectedInCascade(object);
  if (protectedKeys.length > 0) return waitFor(checkpoint, protectedCondition(protectedKeys));

  const remaining = await listRemaining(object, objects);
  const first = ORDER.find((other) => remaining[other].flat().length > 0);
  // Keep the order: an earlier phase with objects left may be waiting for its retry.
  if (first !== phase) {
    checkpoint.pending = first ? ORDER.slice(ORDER.indexOf(first)) : [];
    return { outcome: "Done" };
  }
  // What Slipway only observes is someone else's to delete in Azure.
  const owner = isObserveOnly(object) ? withAnnotation(object, DELETION_POLICY, "orphan") : object;
  for (const batch of remaining[phase]) {
    for (const key of batch) {
      await context.saveCheckpoint();
      if (phase === WORKERS) await labelAsMember(context, key);
      await objects.delete(key, owner);
    }
    const left = await Promise.all(batch.map((key) => objects.get(key)));
    const staying = left.filter((other) => other !== undefined);
    // A network that was deleted along with its Cluster need not wait for its next retry.
    for (const other of staying.filter(waitsForMachines)) await objects.wake(keyOf(other));
    if (staying.length > 0) return waitFor(checkpoint, deletionWait(staying));
  }
  checkpoint.pending = ORDER.slice(ORDER.indexOf(phase) + 1);
  return { outcome: "Done" };
}

function waitsForMachines(object: StoredObject): boolean {
  return conditionsOf(object).some(({ reason }) => reason === WAITING_FOR_MACHINES);
}

/** Quotes what holds up an object whose deletion is Slipway's own work. */
function deletionWait(staying: StoredObject[]): ConditionState {
  const names = staying.map((other) => describeKey(keyOf(other)));
  const message = `it waits for the deletion of ${firstFew(names, MAX_NAMED).join(", ")}`;
  for (const other of staying.filter(isEnrolled)) {
    const ready = conditionsOf(other).find(({ type }) => type === "Ready");
    if (ready?.observedGeneration !== other.metadata.generation) continue;
    if (!isFailing(ready) && ready.reason !== MACHINES_OFF) continue;
    const { severity = "Info", reason } = ready;
    const cause = `${describeKey(keyOf(other))}: ${ready.message}`;
    return { status: "False", severity, reason, message: `${message}. ${cause}` };
  }
  return waiting("Deleting", message);
}

/** Every object that deleting the Cluster would delete. */
export async function deletedWith(
  object: StoredObject,
  objects: ObjectAccess,
): Promise<ObjectKey[]> {
  return Object.values(await listRemaining(object, objects)).flat(2);
}

/** For each phase, what it deletes: first the objects, and once those have gone their templates. */
async function listRemaining(
  object: StoredObject,
  objects: ObjectAccess,
): Promise<Record<PhaseName, ObjectKey[][]>> {
  const cluster = object as Cluster;
  const [related, owned, listed] = await Promise.all([
    readClusterObjects(cluster, objects),
    objects.owned(cluster),
    listWorkers(cluster, objects),
  ]);
  const { controlPlane } = related;
  const children = [...related.children, ...related.labelled.filter(isTemplateOrCheck)];
  const machines = [...listed, ...related.labelled, ...related.others].filter(
    (each) => listed.includes(each) || (isMachineObject(each) && !isNamedForAnother(cluster, each)),
  );
  const workers = children.filter((child) => deploymentOf(child) !== undefined);
  const others = children.filter((child) => !workers.includes(child));
  const isControlPlane = (key: ObjectKey): boolean =>
    key.group.includes("controlplane.") ||
    (controlPlane !== undefined && sameKey(key, keyOf(controlPlane)));
  const referenced =
    controlPlane && (await isDeletedWith(cluster, controlPlane, objects)) ? [controlPlane] : [];
  const main = [...others.filter((child) => !isTemplateOrCheck(child)), ...referenced].map(keyOf);
  return {
    [WORKERS]: [
      distinct([...machines, ...workers.filter((child) => !isTemplateOrCheck(child))].map(keyOf)),
      workers.filter(isTemplateOrCheck).map(keyOf),
    ],
    [CONTROL_PLANE]: [
      distinct(main.filter(isControlPlane)),
      others.filter(isTemplateOrCheck).map(keyOf),
    ],
    [INFRASTRUCTURE]: [distinct([...main.filter((key) => !isControlPlane(key)), ...owned])],
  };
}

/** Whether the control plane is deleted too. With a topology, one that the user supplied is kept. */
async function isDeletedWith(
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

/** Adds the cluster-name label, so that a pool's objects can still be found after the pool is gone. */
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

function waitFor(checkpoint: TopologyCheckpoint, obstacle: ConditionState): Outcome {
  checkpoint.pending = [];
  checkpoint.obstacle = obstacle;
  return { outcome: "Waiting", message: obstacle.message, halt: true };
}
