import { Blocked, waitingFor } from "../../../engine/blocked.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import {
  CLUSTER_NOT_FOUND,
  clusterKeyOf,
  permittedCluster,
  type GateContext,
} from "../../../kube/managed-cluster.ts";
import { isObserveOnly, isOrphaning } from "../../../model/annotations.ts";
import { aksControlPlaneKey } from "../../../model/cluster-api/aks.ts";
import { infrastructureKey, isCluster, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { MANAGED_BY, PAUSED } from "../../../model/cluster-api/labels.ts";
import { describeKey, keyOf, sameKey, type StoredObject } from "../../../model/object.ts";
import { OBSERVING } from "../../../azure/reconcile/observe-only.ts";
import type { AksContext } from "./checkpoint.ts";

// When the control plane's job may act. Every phase asks afresh.

export const WAITING_FOR_CLUSTER_DELETION = "WaitingForClusterDeletion";

/** Throws Blocked unless Azure may be read. In observe-only mode, the plan then stops any write. */
export async function permitReconcile(context: AksContext): Promise<void> {
  const refusal = await refusalOf(context);
  if (refusal && refusal.reason !== OBSERVING) throw refusal;
  const cluster = await clusterOf(context.object, context.objects);
  // The Cluster deletes its pools first, and none of them needs a DELETE of its own.
  if (cluster.metadata.deletionTimestamp)
    throw waitingFor("ClusterDeleting", `${describeKey(keyOf(cluster))} is being deleted`);
}

/** The Cluster that the control plane is labelled for, which may name another by now. */
export async function labelledCluster(
  controlPlane: StoredObject,
  objects: ObjectReader,
): Promise<Cluster | undefined> {
  const key = clusterKeyOf(controlPlane);
  return (key.name ? await objects.get(key) : undefined) as Cluster | undefined;
}

/** Whether the control plane's deletion leaves its resources in Azure. */
export function leavesResources({
  object,
  checkpoint,
}: Pick<AksContext, "object" | "checkpoint">): boolean {
  return isOrphaning(object) || isObserveOnly(object) || checkpoint.keepsResources === true;
}

/** The Cluster that enrolled the control plane. Throws Blocked unless that still names it. */
export async function clusterOf(
  controlPlane: StoredObject,
  objects: ObjectReader,
): Promise<Cluster> {
  const key = clusterKeyOf(controlPlane);
  const cluster = await labelledCluster(controlPlane, objects);
  if (!cluster) throw waitingFor(CLUSTER_NOT_FOUND, `${describeKey(key)} does not exist`);
  if (names(cluster, controlPlane)) return cluster;
  throw waitingFor(
    "WaitingForCluster",
    `${describeKey(key)} does not name it in spec.controlPlaneRef, so Slipway leaves it alone`,
  );
}

export async function isObserved(
  { object, objects }: { object: StoredObject; objects: ObjectReader },
  cluster: Cluster,
): Promise<boolean> {
  const key = infrastructureKey(cluster);
  return [object, cluster].some(isObserveOnly) || isObserveOnly(key && (await objects.get(key)));
}

/** Why nothing may be written for the control plane now, if that is so. */
export function refusalOf(context: GateContext): Promise<Blocked | undefined> {
  return permittedCluster(context).then(
    ({ infrastructure }) => suspensionBy(infrastructure),
    (error: unknown) => {
      if (error instanceof Blocked) return error;
      throw error;
    },
  );
}

/** One plan covers both objects, so whatever stops the infrastructure stops the control plane too. */
function suspensionBy(infrastructure: StoredObject | undefined): Blocked | undefined {
  if (!infrastructure) return undefined;
  const { annotations = {} } = infrastructure.metadata;
  const cause = [PAUSED, MANAGED_BY].find((name) => name in annotations);
  return cause
    ? waitingFor("Paused", `${describeKey(keyOf(infrastructure))} is annotated ${cause}`)
    : undefined;
}

export async function clustersNaming(
  controlPlane: StoredObject,
  objects: ObjectReader,
): Promise<Cluster[]> {
  const clusters: Cluster[] = [];
  for await (const other of objects.referrers(keyOf(controlPlane))) {
    if (isCluster(other) && names(other as Cluster, controlPlane)) clusters.push(other as Cluster);
  }
  return clusters;
}

export function names(cluster: Cluster, controlPlane: StoredObject): boolean {
  const key = aksControlPlaneKey(cluster);
  return key !== undefined && sameKey(key, keyOf(controlPlane));
}
