import type { ObjectReader } from "../../engine/pipeline.ts";
import { isOrphaning } from "../../model/annotations.ts";
import { isEnrolled } from "../../model/cluster-api/enrolment.ts";
import { clusterNameOf } from "../../model/cluster-membership.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";

/**
 * The Cluster's enrolled MachineDeployments and lone MachineSets, if all of them are being deleted as
 * the Cluster asks, and otherwise none. It reads no Machine.
 */
export async function departingWorkers(
  cluster: StoredObject,
  objects: ObjectReader,
): Promise<StoredObject[]> {
  const { group, namespace, name } = keyOf(cluster);
  const workers: StoredObject[] = [];
  for (const kind of ["MachineDeployment", "MachineSet"]) {
    for await (const other of objects.list?.({ group, kind, namespace }) ?? []) {
      const owners = other.metadata.ownerReferences ?? [];
      if (owners.some((owner) => owner.controller && owner.kind !== "Cluster")) continue;
      if (isEnrolled(other) && clusterNameOf(other) === name) workers.push(other);
    }
  }
  const isDeparting = (worker: StoredObject): boolean =>
    worker.metadata.deletionTimestamp !== undefined &&
    (isOrphaning(worker) || !isOrphaning(cluster));
  return workers.every(isDeparting) ? workers : [];
}
