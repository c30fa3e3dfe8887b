import { CLUSTER_NAME, TOPOLOGY_OWNED } from "./cluster-api/labels.ts";
import { textAt } from "./json/json-values.ts";
import type { Reference } from "./kind.ts";
import { groupOf, type StoredObject, type Manifest } from "./object.ts";

const CLUSTER_API = "cluster.x-k8s.io";

/** The Cluster that an object says it is part of. A provider's `clusterName` may mean another thing. */
export function clusterNameOf(object: Manifest): string | undefined {
  const named = groupOf(object.apiVersion) === CLUSTER_API && textAt(object, "spec.clusterName");
  return named || object.metadata.labels?.[CLUSTER_NAME];
}

/**
 * Cluster API ties objects to a Cluster by name. The Cluster is woken by an object that its
 * topology could adopt, and by an object that is being deleted, since it may be waiting for that.
 */
export function membershipOf(object: StoredObject): Reference[] {
  const { namespace = "", labels = {}, ownerReferences = [], deletionTimestamp } = object.metadata;
  const name = clusterNameOf(object);
  if (!name || object.kind === "Cluster" || !groupOf(object.apiVersion).endsWith(CLUSTER_API)) {
    return [];
  }
  const controller = ownerReferences.find((owner) => owner.controller);
  if (controller?.kind === "Cluster") return [];
  if (!deletionTimestamp && (controller || !(TOPOLOGY_OWNED in labels))) return [];
  return [{ target: { group: CLUSTER_API, kind: "Cluster", namespace, name }, informs: true }];
}
