import { kinds } from "../../shared/kinds.ts";
import { ownersOf } from "../../shared/engine/dependents/references.ts";
import { clusterSecretKey } from "../../shared/kube/managed-cluster.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import { kindOf } from "../apply/standalone.ts";
import type { Client } from "../client/client.ts";
import { leavesClusterStanding } from "./decide.ts";
import { idOf } from "./inventory.ts";

const CLUSTER_KINDS = kinds.filter(
  ({ kind, namespaced }) =>
    namespaced &&
    /(Cluster|ControlPlane|^Infrastructure)$/.test(kind) &&
    kind !== "WorkloadCluster",
);
const SECRETS = ["ca", "etcd", "proxy", "sa", "kubeconfig"] as const;

/**
 * Finds what looks harmless and is not: a cluster's authorities, and anything that owns a cluster or
 * a network, however remotely. Gives the name of that cluster or network, by the object's id.
 */
export async function clusterDependencies(
  client: Client,
  dropped: StoredObject[],
): Promise<Map<string, string>> {
  const namespaces = dropped
    .filter(({ kind }) => leavesClusterStanding(kind))
    .map((object) => keyOf(object).namespace);
  const lists = [...new Set(namespaces)].flatMap((namespace) =>
    CLUSTER_KINDS.map((kind) => client.list({ kind, namespace })),
  );
  const clusters = (await Promise.all(lists)).flat();

  const found = new Map<string, string>();
  const queue = new Map(
    clusters.map((object) => [idOf(keyOf(object)), { object, name: describeKey(keyOf(object)) }]),
  );
  // A map's iterator also visits what is added on the way, and each key only once.
  for (const { object, name } of queue.values()) {
    if (isCluster(object)) {
      for (const purpose of SECRETS) found.set(idOf(clusterSecretKey(object, purpose)), name);
    }
    for (const { target, ownerUid } of ownersOf({ kinds }, object)) {
      if (queue.has(idOf(target))) continue;
      const owner = await client.find({ ...target, kind: kindOf(target) });
      if (!owner || owner.metadata.uid !== ownerUid) continue;
      found.set(idOf(target), name);
      queue.set(idOf(target), { object: owner, name });
    }
  }
  return found;
}
