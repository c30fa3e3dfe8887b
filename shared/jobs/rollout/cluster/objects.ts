import type { Collection } from "../../../kube/client.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { Manifest, Stored } from "../../../model/object.ts";

// The objects in a workload cluster, as far as a Rollout looks at them. The names are Argo's.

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

export interface Backend {
  kind?: string;
  name?: string;
  weight?: number;
}

export type Route = Stored<{ spec?: { to?: Backend; alternateBackends?: Backend[] } }>;

const API_VERSIONS = { replicasets: "apps/v1", services: "v1", routes: "route.openshift.io/v1" };

export type Plural = keyof typeof API_VERSIONS;

/** They are in the namespace that has the name of the Rollout's. */
export function collectionOf({ metadata }: Manifest, plural: Plural): Collection {
  return { apiVersion: API_VERSIONS[plural], plural, namespace: metadata.namespace ?? "" };
}

/** One write to the workload cluster. */
export type Move = { summary: string } & (
  | { verb: "create"; plural: "replicasets"; object: Manifest }
  | { verb: "delete"; plural: "replicasets"; object: ReplicaSet }
  | { verb: "patch"; plural: Plural; object: ReplicaSet | Service | Route; patch: JsonObject }
);

export function hashOf({ metadata }: ReplicaSet): string {
  return metadata.labels?.[HASH_LABEL] ?? "";
}

export function revisionOf({ metadata }: ReplicaSet): number {
  const text = metadata.annotations?.[REVISION] ?? "";
  return /^\d{1,9}$/.test(text) ? Number(text) : 0;
}

export function replicasOf(set: ReplicaSet | undefined): number {
  return set ? (set.spec.replicas ?? 1) : 0;
}

/** Its status may still count pods that it has been told to remove. */
export function availableOf(set: ReplicaSet | undefined): number {
  return Math.min(set?.status?.availableReplicas ?? 0, replicasOf(set));
}

/** Absent if it selects the pods of every revision. */
export function selectedBy(service: Service | undefined): string | undefined {
  return service?.spec?.selector?.[HASH_LABEL];
}

/** In percent. Whatever is left goes to backends that the Rollout does not know. */
export interface Shares {
  stable: number;
  canary: number;
}

export function sharesOf({ spec }: Route, canaryService: string | undefined): Shares {
  // OpenShift takes a weight that is left out for 100.
  const sum = (backends: Backend[]): number =>
    backends.reduce((all, { weight = 100 }) => all + weight, 0);
  const { to = {}, alternateBackends: others = [] } = spec ?? {};
  const total = sum([to, ...others]);
  const share = (backends: Backend[]): number => total && Math.round((100 * sum(backends)) / total);
  return {
    stable: share([to]),
    canary: share(others.filter(({ name }) => name === canaryService)),
  };
}
