import { Blocked } from "../../../engine/blocked.ts";
import { describeProtected } from "../../../engine/dependents/protection.ts";
import { CLUSTER_NOT_FOUND, clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { permittedCluster } from "../../../kube/managed-cluster.ts";
import { isOrphaning } from "../../../model/annotations.ts";
import { keyOf } from "../../../model/object.ts";
import { EXCLUDE_DRAINING, EXCLUDE_VOLUME_WAIT } from "../machine/labels.ts";
import { keepClusterSecrets } from "../secrets/cluster-secrets.ts";
import { releaseMachine } from "./act.ts";
import { ALL_HOOKS, ownMachines } from "./machines.ts";
import type { Result } from "./phase.ts";
import type { Context } from "./record.ts";

/** With every API server going at once, a drain could never end. */
const WITHOUT_DRAIN = { [EXCLUDE_DRAINING]: "", [EXCLUDE_VOLUME_WAIT]: "" };

/** Deletes all the Machines together, and leaves etcd alone. Each wakes this again as it goes. */
export async function deleteControlPlane(context: Context): Promise<Result> {
  const { object, objects, checkpoint } = context;
  const machines = await ownMachines(objects, object);
  if (isOrphaning(object)) {
    const cluster = await objects.get(clusterKeyOf(object));
    if (cluster) await keepClusterSecrets(context, cluster);
  } else if (machines.length > 0) {
    await permittedCluster(context).catch(ignoreMissingCluster);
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

/** Each Machine knows whether it can go without its Cluster. */
function ignoreMissingCluster(error: unknown): void {
  if (!(error instanceof Blocked && error.reason === CLUSTER_NOT_FOUND)) throw error;
}
