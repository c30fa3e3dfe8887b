import { isImported } from "../../model/annotations.ts";
import { Blocked } from "../blocked.ts";
import type { PhaseContext } from "../pipeline.ts";
import { isEnrolled, MACHINES, MACHINES_FINALIZER } from "../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../model/cluster-api/labels.ts";
import { withFinalizer } from "../../model/deletion.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";

export const MANAGED_ELSEWHERE = "ManagedElsewhere";

/** Any of these, set to more than zero or nothing, means that another provider has made machines. */
const SIGNS_OF_MACHINES = [
  "status.replicas",
  "status.ready",
  "status.initialized",
  "status.initialization.controlPlaneInitialized",
  "status.nodeRef",
  "spec.providerID",
  // CAPZ has begun an AKS cluster.
  "status.resources",
  "status.longRunningOperationStates",
];

type Context = Pick<
  PhaseContext<unknown, unknown>,
  "object" | "objects" | "saveCheckpoint" | "record"
>;

/**
 * Hands an object to its job, on behalf of the run's Cluster. Throws Blocked if it is
 * someone else's. `added` has annotations that the object must carry too.
 */
export async function enrol(
  context: Context,
  found: StoredObject,
  added: Record<string, string> = {},
): Promise<void> {
  const { object: cluster, objects } = context;
  const { name } = cluster.metadata;
  refuseForeign(name, found);
  if (isDone(name, found, added)) return;
  await context.saveCheckpoint();
  await retryOnConflict(async () => {
    const live = await objects.get(keyOf(found));
    if (!live || isDone(name, live, added)) return;
    refuseForeign(name, live);
    const { metadata } = asEnrolled(live, name);
    const annotations = { ...metadata.annotations, ...added };
    const marks = Object.keys(added).length > 0 && { annotations };
    await objects.apply({ ...live, metadata: { ...metadata, ...marks } }, live);
    context.record({ type: "Normal", reason: "Enrolled", message: describeKey(keyOf(live)) });
  });
}

export function asEnrolled(object: StoredObject, clusterName: string): StoredObject {
  const { metadata } = withFinalizer(object, MACHINES_FINALIZER);
  const labels = { ...metadata.labels, [CLUSTER_NAME]: clusterName };
  return { ...object, metadata: { ...metadata, labels } };
}

function isDone(clusterName: string, object: StoredObject, added: Record<string, string>): boolean {
  const { deletionTimestamp, labels, annotations } = object.metadata;
  if (deletionTimestamp) return true;
  const isAnnotated = Object.entries(added).every(([name, value]) => annotations?.[name] === value);
  return isEnrolled(object) && labels?.[CLUSTER_NAME] === clusterName && isAnnotated;
}

export function refuseForeign(clusterName: string, object: StoredObject): void {
  const refusal = refusalToEnrol(clusterName, object);
  if (refusal) throw refusal;
}

/** Why the object is not this Cluster's to enrol, if it is not. */
export function refusalToEnrol(clusterName: string, object: StoredObject): Blocked | undefined {
  const subject = describeKey(keyOf(object));
  const labelled = object.metadata.labels?.[CLUSTER_NAME];
  if (labelled !== undefined && labelled !== clusterName) {
    const message = `${subject} is labelled as part of Cluster "${labelled}"; give this Cluster an object of its own`;
    return new Blocked("NameTaken", message);
  }
  // An import hands over what another provider made.
  const sign =
    isEnrolled(object) || isImported(object)
      ? undefined
      : SIGNS_OF_MACHINES.find((path) => [valueAt(object, path)].flat().some(Boolean));
  if (!sign) return undefined;
  return new Blocked(
    MANAGED_ELSEWHERE,
    `${subject} has machines that Slipway did not make (${sign} is set), so it is left alone; annotate the Cluster ${MACHINES}: "false" to leave them to their provider`,
  );
}
