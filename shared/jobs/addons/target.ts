import { waiting } from "../../engine/conditions.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { permittedCluster, type ManagedCluster } from "../../kube/managed-cluster.ts";
import { controlPlaneKey } from "../../model/cluster-api/cluster.ts";
import { isEnrolled } from "../../model/cluster-api/enrolment.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";

/** A cluster that add-ons are installed in. */
export interface Target extends ManagedCluster {
  controlPlane: StoredObject | undefined;
}

export const NOT_INITIALIZED = waiting(
  "WaitingForControlPlane",
  "it is installed once Slipway has initialized the control plane",
);

/** Throws Blocked unless Slipway may install in the cluster of the run's object now. */
export async function permittedTarget(
  context: Parameters<typeof permittedCluster>[0] & { objects: Pick<ObjectReader, "get"> },
): Promise<Target> {
  const managed = await permittedCluster(context);
  if (managed.cluster.metadata.deletionTimestamp) {
    throw new Blocked("ClusterDeleting", "its Cluster is being deleted", { severity: "Info" });
  }
  const key = controlPlaneKey(managed.cluster);
  return { ...managed, controlPlane: key && (await context.objects.get(key)) };
}

/** False for a control plane that another provider runs. */
export function isInitialized({ controlPlane }: Target): boolean {
  if (!controlPlane || !isEnrolled(controlPlane)) return false;
  return ["status.initialized", "status.initialization.controlPlaneInitialized"].some(
    (path) => valueAt(controlPlane, path) === true,
  );
}

/** The port that each API server listens on, behind the load balancer. */
export function localApiPort({ cluster, controlPlane }: Target): number {
  const path = "spec.kubeadmConfigSpec.initConfiguration.localAPIEndpoint.bindPort";
  const port = valueAt(controlPlane, path);
  if (typeof port === "number" && port > 0) return port;
  return cluster.spec.clusterNetwork?.apiServerPort ?? 6443;
}
