import { Blocked } from "../../../engine/blocked.ts";
import type { Collection } from "../../../kube/client.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest, Stored } from "../../../model/object.ts";
import type { TrafficSplit } from "../routers/router.ts";

// The objects in a workload cluster, with the fields that a Rollout reads. Label names are Argo's.

export const HASH_LABEL = "rollouts-pod-template-hash";
export const REVISION = "rollout.argoproj.io/revision";
export const DESIRED_REPLICAS = "rollout.argoproj.io/desired-replicas";
export const SCALE_DOWN_DEADLINE = "scale-down-deadline";
export const MANAGED_BY = "argo-rollouts.argoproj.io/managed-by-rollouts";
/** In place of an owner reference, which the cluster's garbage collector would find dangling. */
export const OWNER = "slipway.dev/rollout";
/** The digest of the template as the Rollout has it, before the server's defaults. */
export const TEMPLATE = "slipway.dev/template";

export type ReplicaSet = Stored<{
  spec: {
    replicas?: number;
    minReadySeconds?: number;
    template: {
      metadata?: { labels?: Record<string, string> };
      spec?: { containers?: { image?: string }[] };
    };
  };
  status?: {
    replicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    conditions?: { type?: string; message?: string }[];
  };
}>;

export type Service = Stored<{ spec?: { selector?: Record<string, string> } }>;

const API_VERSIONS = { replicasets: "apps/v1", services: "v1" };

export type Plural = keyof typeof API_VERSIONS;

/** The workload cluster's namespace has the same name as the Rollout's. */
export function collectionOf({ metadata }: Manifest, plural: Plural): Collection {
  return { apiVersion: API_VERSIONS[plural], plural, namespace: metadata.namespace ?? "" };
}

/** One write to the workload cluster. */
export type Write = { summary: string } & (
  | { verb: "create"; plural: "replicasets"; object: Manifest }
  | { verb: "delete"; plural: "replicasets"; object: ReplicaSet }
  | { verb: "patch"; plural: Plural; object: ReplicaSet | Service; patch: JsonObject }
  | { verb: "setWeight"; object: TrafficSplit; weight: number }
);

export function hashOf({ metadata }: ReplicaSet): string {
  return metadata.labels?.[HASH_LABEL] ?? "";
}

export function roleOf(
  set: ReplicaSet,
  stable: string,
  latest: string,
): "stable" | "canary" | "old" {
  if (hashOf(set) === stable) return "stable";
  return hashOf(set) === latest ? "canary" : "old";
}

export function revisionOf({ metadata }: ReplicaSet): number {
  const text = metadata.annotations?.[REVISION] ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

export function replicasOf(set: ReplicaSet | undefined): number {
  return set ? (set.spec.replicas ?? 1) : 0;
}

/** Capped at `spec.replicas`, since the status may still count pods that are being removed. */
export function availableOf(set: ReplicaSet | undefined): number {
  return Math.min(set?.status?.availableReplicas ?? 0, replicasOf(set));
}

/** The pod template hash in the selector. Absent if the Service selects every revision. */
export function selectedBy(service: Service | undefined): string | undefined {
  return service?.spec?.selector?.[HASH_LABEL];
}

export function notFound(reason: string, subject: string): Blocked {
  return new Blocked(reason, `${subject} does not exist in the workload cluster; create it there`);
}
