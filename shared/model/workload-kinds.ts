import { groupOf } from "./object.ts";

/** These are listed, because treating any unknown kind as a workload's would hide a misspelt Rollout. */
const CORE_KINDS = new Set([
  "Endpoints",
  "LimitRange",
  "PersistentVolume",
  "PersistentVolumeClaim",
  "Pod",
  "ResourceQuota",
  "Service",
  "ServiceAccount",
]);
const GROUPS = new Set([
  "apps",
  "apps.openshift.io",
  "autoscaling",
  "batch",
  "druid.gardener.cloud",
  "extensions",
  "gateway.networking.k8s.io",
  "image.openshift.io",
  "monitoring.coreos.com",
  "networking.istio.io",
  "networking.k8s.io",
  "policy",
  "rbac.authorization.k8s.io",
  "route.openshift.io",
]);

/** Whether objects of this kind belong in a workload cluster, and never in Slipway. */
export function isWorkloadKind(apiVersion: string, kind: string): boolean {
  if (apiVersion === "v1") return CORE_KINDS.has(kind);
  return GROUPS.has(groupOf(apiVersion)) && kind !== "Rollout";
}
