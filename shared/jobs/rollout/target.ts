import { workloadClusterKey } from "../../kube/workload-cluster-kind.ts";
import type { Manifest, ObjectKey } from "../../model/object.ts";

export const ARGO_GROUP = "argoproj.io";
export const ARGO_VERSION = "v1alpha1";

/** On a Rollout or an AnalysisRun: the WorkloadCluster that it belongs to. */
export const WORKLOAD_CLUSTER = "slipway.dev/workload-cluster";

/** With no annotation it is the namespace's default, so that Argo's manifests need no edit. */
export function clusterKeyOf(object: Manifest): ObjectKey {
  return workloadClusterKey(object, object.metadata.annotations?.[WORKLOAD_CLUSTER] ?? "default");
}
