import { describeProtected } from "../../shared/engine/dependents/protection.ts";
import { isOrphaning, isProtected } from "../../shared/model/annotations.ts";
import { TOPOLOGY_OWNED } from "../../shared/model/cluster-api/labels.ts";
import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import { PART_OF } from "./apply-set.ts";

export type Decision =
  /** `danger` is set if it takes --prune-clusters. */
  | { action: "delete"; danger?: string }
  /** It stays, and leaves the set. */
  | { action: "release"; reason: string }
  /** It stays, and the next prune tries again. */
  | { action: "keep"; reason: string }
  /** Nothing is applied or pruned. Pruning the rest could take a cluster's workers or add-ons. */
  | { action: "block"; reason: string };

/** What is known of an object that the files no longer have. */
export interface Facts {
  object: StoredObject;
  /** An object in the files that refers to it. */
  user?: string | undefined;
  /** A cluster or a network that would go with it, or whose authority it holds. */
  cluster?: string | undefined;
  /** Why the server would not delete it. */
  refusal?: string | undefined;
}

/** A list of what is safe, so that a new kind, or another provider's, takes the flag. */
const LEAVES_CLUSTER_STANDING = [
  /Template$/,
  /^(Secret|ConfigMap|AzureClusterIdentity|ClusterClass)$/,
  /^Machine(Deployment|Set|HealthCheck|DrainRule)$|MachinePool$/,
  /^(ClusterResourceSet|WorkloadCluster|EtcdReadiness|Rollout|AnalysisRun)$/,
];

export function decide(facts: Facts, set: { id: string; prunesClusters: boolean }): Decision {
  const { object, user, refusal } = facts;
  const foreign = whyNotOurs(object, set.id);
  if (foreign) return { action: "release", reason: foreign };
  if (object.metadata.deletionTimestamp) return { action: "delete" };
  if (isProtected(object)) return { action: "block", reason: describeProtected([keyOf(object)]) };
  if (user) return { action: "block", reason: `${user} is in the files, and refers to it` };
  // Earlier machines may go on using a template that an edit has replaced.
  if (refusal) {
    return { action: object.kind.endsWith("Template") ? "keep" : "block", reason: refusal };
  }

  const danger = dangerOf(facts);
  if (!danger) return { action: "delete" };
  if (set.prunesClusters) return { action: "delete", danger };
  return { action: "block", reason: `${danger}, so deleting it takes --prune-clusters` };
}

/** Why this set may never delete the object. */
export function whyNotOurs({ kind, metadata }: StoredObject, id: string): string | undefined {
  const { labels = {}, ownerReferences = [] } = metadata;
  if (labels[PART_OF] === undefined) return "it no longer has the set's label";
  if (labels[PART_OF] !== id) return "it has moved to another set";
  const controller = ownerReferences.find((owner) => owner.controller);
  if (controller) return `it goes when ${controller.kind} ${controller.name} does`;
  if (TOPOLOGY_OWNED in labels) return "a Cluster's topology manages it";
  return kind === "Namespace" ? "a Namespace is never pruned" : undefined;
}

export function leavesClusterStanding(kind: string): boolean {
  return LEAVES_CLUSTER_STANDING.some((pattern) => pattern.test(kind));
}

function dangerOf({ object, cluster }: Facts): string | undefined {
  if (cluster) return `${cluster} depends on it`;
  if (/^Helm(Chart|Release)Proxy$/.test(object.kind)) {
    return isOrphaning(object) ? undefined : "it uninstalls a chart, which may be a cluster's CNI";
  }
  return leavesClusterStanding(object.kind) ? undefined : "it is a cluster, or a vital part of one";
}
