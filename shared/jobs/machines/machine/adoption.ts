import pLimit from "p-limit";
import { Blocked } from "../../../engine/blocked.ts";
import type { PhaseContext } from "../../../engine/pipeline.ts";
import { asEnrolled } from "../../../engine/writes/enrol.ts";
import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import {
  DELETION_POLICY,
  isImported,
  isOrphaning,
  withAnnotation,
} from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { isObservedCopy } from "../../../model/import/machine-marks.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { firstFew } from "../../../runtime/first-few.ts";
import type { Machine } from "./model.ts";
import { requireOwnControlPlane } from "./own-control-plane.ts";
import { WAITING_FOR_BOOTSTRAP_DATA, WAITING_FOR_INFRASTRUCTURE } from "./reasons.ts";
import { editObject } from "./update.ts";

// Imported objects are stored without the finalizer, so that nothing acts on them while they are
// only observed. Once their Cluster is active, each owner enrols its own.

/** A Machine says these until it has heard from its VM. */
const NOT_HEARD = ["Pending", WAITING_FOR_BOOTSTRAP_DATA, WAITING_FOR_INFRASTRUCTURE];

const CONCURRENCY = 16;

type Context = PhaseContext<unknown, unknown>;

/** Enrols those of an owner's children that were imported. Returns whether there were any to enrol. */
export async function enrolImported(
  context: Context,
  cluster: Cluster,
  children: readonly StoredObject[],
): Promise<boolean> {
  const due = children.filter(
    (child) => isImported(child) && !isEnrolled(child) && !child.metadata.deletionTimestamp,
  );
  if (due.length === 0) return false;
  await requireOwnControlPlane(context.objects, cluster);
  await context.saveCheckpoint();
  await pLimit(CONCURRENCY).map(due, (child) =>
    editObject(context.objects, keyOf(child), (live) => asEnrolled(live, cluster.metadata.name)),
  );
  return true;
}

/** Throws Blocked while an imported Machine has no status yet, and so would pass for a failed one. */
export function requireAdopted(machines: readonly Machine[]): void {
  const names = machines
    .filter(({ object, isDeleting }) => isImported(object) && !isDeleting)
    .filter(({ ready }) => !ready || NOT_HEARD.includes(ready.reason))
    .map(({ name }) => name);
  if (names.length === 0) return;
  const message = `it waits for the imported Machine ${firstFew(names, 3).join(", ")} to find its VM and its Node`;
  throw new Blocked("Adopting", message, { severity: "Info", retries: true });
}

/**
 * A management cluster runs the machines of an observed Cluster, so deleting a copy orphans them.
 * That is stored, and so holds even if the Cluster is taken over meanwhile. Throws Blocked.
 */
export async function orphanIfObserved(context: Context): Promise<void> {
  const { object, objects } = context;
  if (isOrphaning(object) || !isObservedCopy(await objects.get(clusterKeyOf(object)))) return;
  await context.saveCheckpoint();
  await editObject(objects, keyOf(object), (live) =>
    withAnnotation(live, DELETION_POLICY, "orphan"),
  );
  const message = "its Cluster is only observed, so its machines stay";
  throw new Blocked("Deleting", message, { severity: "Info", retries: true });
}
