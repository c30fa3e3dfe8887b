import type { AzureContext } from "../../azure/reconcile/scope.ts";
import { listNames } from "../../azure/reconcile/status/list-names.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { controlPlaneKey, type Cluster } from "../../model/cluster-api/cluster.ts";
import { isEnrolled, WAITING_FOR_MACHINES } from "../../model/cluster-api/enrolment.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import type { ClusterCheckpoint } from "./checkpoint.ts";

const WORKER_KINDS = new Set(["MachineDeployment", "MachineSet", "Machine", "AzureMachine"]);

/**
 * Notes whether Slipway has made the Cluster's machines, and holds a deletion back while it has any.
 * They sign in through this object, so it must outlive them even if its network is orphaned.
 */
export async function waitForOwnMachines(
  context: AzureContext<ClusterCheckpoint>,
  deletedFirst: string[] = [],
): Promise<void> {
  const { object, objects, checkpoint } = context;
  const { owner, network } = checkpoint;
  const isDeleting = object.metadata.deletionTimestamp !== undefined;
  const isKnown = isDeleting ? network.vacated : checkpoint.machinesOf === owner?.name;
  if (!owner?.key || (network.current && isKnown)) return;

  const found = await startedControlPlane(objects, owner.key);
  if (isDeleting) found.push(...(await enrolledWorkers(objects, owner.key)));
  if (found.length > 0) checkpoint.machinesOf = owner.name;
  const holders = found.filter(({ metadata }) => !deletedFirst.includes(metadata.uid));
  if (!isDeleting || holders.length === 0) return;

  network.vacated = undefined;
  const names = listNames(holders.map((holder) => describeKey(keyOf(holder))));
  const waits = `the network is not deleted before the machines of ${names}`;
  const isUnderWay = holders.every(({ metadata }) => metadata.deletionTimestamp);
  const message = isUnderWay ? waits : `${waits}; delete ${describeKey(owner.key)}`;
  throw new Blocked(WAITING_FOR_MACHINES, message, { severity: "Info", retries: true });
}

async function startedControlPlane(objects: ObjectReader, key: ObjectKey): Promise<StoredObject[]> {
  const cluster = (await objects.get(key)) as Cluster | undefined;
  const reference = cluster && controlPlaneKey(cluster);
  const controlPlane = reference && (await objects.get(reference));
  if (!controlPlane || !isEnrolled(controlPlane)) return [];
  const hasStarted = ["status.initializer", "status.replicas"].some((path) =>
    valueAt(controlPlane, path),
  );
  return hasStarted ? [controlPlane] : [];
}

/** Only the topmost objects refer to their Cluster, and each stays until its machines have gone. */
async function enrolledWorkers(objects: ObjectReader, key: ObjectKey): Promise<StoredObject[]> {
  const workers: StoredObject[] = [];
  for await (const other of objects.referrers(key)) {
    if (WORKER_KINDS.has(other.kind) && isEnrolled(other)) workers.push(other);
  }
  return workers;
}
