import { Blocked } from "../../../engine/blocked.ts";
import { describeProtected } from "../../../engine/dependents/protection.ts";
import { CLUSTER_NOT_FOUND, clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { permittedCluster, type ManagedCluster } from "../../../kube/managed-cluster.ts";
import { DELETION_POLICY, isOrphaning } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { keyOf } from "../../../model/object.ts";
import { orphanIfObserved } from "../machine/adoption.ts";
import { EXCLUDE_DRAINING, EXCLUDE_VOLUME_WAIT } from "../machine/labels.ts";
import { keepClusterSecrets } from "../secrets/cluster-secrets.ts";
import { releaseMachine } from "./act.ts";
import { named } from "./decide/takeover.ts";
import { ALL_HOOKS, listMachines, ownMachines } from "./machines.ts";
import type { Result } from "./phase.ts";
import { isInitialized, type Context } from "./record.ts";

/** With every API server going at once, a drain could never end. */
const WITHOUT_DRAIN = { [EXCLUDE_DRAINING]: "", [EXCLUDE_VOLUME_WAIT]: "" };

/** Deletes all the Machines together, and leaves etcd alone. Each wakes this again as it goes. */
export async function deleteControlPlane(context: Context): Promise<Result> {
  const { object, objects, checkpoint } = context;
  await orphanIfObserved(context);
  const machines = await ownMachines(objects, object);
  if (isOrphaning(object)) {
    const cluster = await objects.get(clusterKeyOf(object));
    if (cluster) await keepClusterSecrets(context, cluster);
  } else if (machines.length > 0) {
    const managed = await permittedCluster(context).catch(ignoreMissingCluster);
    if (managed && isInitialized(object)) await requireNoWorkers(context, managed);
  }
  const kept = await objects.protectedInCascade(object);
  if (kept.length > 0) throw new Blocked("DeletionProtected", describeProtected(kept));

  for (const machine of machines) {
    await context.saveCheckpoint();
    await releaseMachine(context, machine.name, ALL_HOOKS, WITHOUT_DRAIN);
    await objects.delete(keyOf(machine.object), object);
  }
  checkpoint.isEmpty = machines.length === 0;
  if (checkpoint.isEmpty) return undefined;
  const message = `it waits for the deletion of Machine ${machines.map(({ name }) => name).join(", ")}`;
  return { obstacle: { severity: "Info", reason: "Deleting", message }, polls: false };
}

/** As upstream does. Without this, deleting this one object would take the cluster from under its workers. */
async function requireNoWorkers({ objects }: Context, { cluster }: ManagedCluster): Promise<void> {
  const workers = (await listMachines(objects, cluster)).filter(
    ({ object, isControlPlane }) => isEnrolled(object) && !isControlPlane,
  );
  if (workers.length === 0) return;
  const waits = `its VMs and the cluster's data go once the workers have: ${named(workers.map(({ name }) => name))}`;
  const isExpected = cluster.metadata.deletionTimestamp !== undefined;
  const advice = `. Delete the Cluster for that; to keep the VMs instead, annotate this object ${DELETION_POLICY}: orphan`;
  throw new Blocked("WaitingForWorkers", isExpected ? waits : waits + advice, {
    severity: isExpected ? "Info" : "Warning",
    retries: true,
  });
}

/** Each Machine knows whether it can go without its Cluster. */
function ignoreMissingCluster(error: unknown): undefined {
  if (error instanceof Blocked && error.reason === CLUSTER_NOT_FOUND) return undefined;
  throw error;
}
