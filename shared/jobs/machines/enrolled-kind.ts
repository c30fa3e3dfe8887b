import type { Job, ManagedKind } from "../../engine/pipeline.ts";
import { MACHINES_FINALIZER } from "../../model/cluster-api/enrolment.ts";
import type { AzureServices } from "../../azure/reconcile/scope.ts";
import type { ClusterServices } from "../../kube/managed-cluster.ts";
import type { Kind } from "../../model/kind.ts";

export type MachineServices = AzureServices & ClusterServices;

/** A machine kind's row in the table of kinds. Its job acts only on objects that are enrolled. */
export function enrolledKind<Checkpoint>(
  kind: Kind,
  job: Job<MachineServices, Checkpoint>,
): ManagedKind<MachineServices> {
  return { ...kind, finalizer: MACHINES_FINALIZER, needsEnrolment: true, job };
}
