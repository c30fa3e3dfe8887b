import { kinds } from "../../shared/kinds.ts";
import { ownersOf } from "../../shared/engine/dependents/references.ts";
import { clusterKeyOf, clusterSecretKey } from "../../shared/kube/managed-cluster.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { TOPOLOGY_OWNED } from "../../shared/model/cluster-api/labels.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import { declaredReferences } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type Manifest, type StoredObject } from "../../shared/model/object.ts";
import { kindOf } from "../apply/standalone.ts";
import type { Client } from "../client/client.ts";
import { ApiError } from "../client/transport.ts";
import { leavesClusterStanding } from "./decide.ts";
import { idOf } from "./inventory.ts";

const CLUSTER_KINDS = kinds.filter(
  ({ kind, namespaced }) =>
    namespaced &&
    /(Cluster|ControlPlane|^Infrastructure)$/.test(kind) &&
    kind !== "WorkloadCluster",
);
const WORKER_KINDS = ["MachineDeployment", "MachinePool"];
const SHARED_KINDS = ["ClusterClass", "AzureClusterIdentity"];
/** What else a cluster needs. */
const PART_KINDS = kinds.filter(({ kind }) =>
  [...WORKER_KINDS, ...SHARED_KINDS, "Secret", "HelmChartProxy"].includes(kind),
);
const SECRETS = ["ca", "etcd", "proxy", "sa", "kubeconfig"] as const;

/** An object's id, and the name of what needs it. */
type Need = [id: string, by: string];

/**
 * Finds what looks harmless and is not: a cluster's authorities, its last workers, what a cluster
 * outside the files uses, and whatever owns a cluster, a network or such a part, however remotely.
 */
export async function clusterDependencies(
  client: Client,
  dropped: StoredObject[],
  files: Manifest[],
): Promise<Map<string, string>> {
  const namespaces = dropped
    .filter(({ kind }) => leavesClusterStanding(kind))
    .map((object) => keyOf(object).namespace);
  const lists = [...new Set(namespaces)].flatMap((namespace) =>
    [...CLUSTER_KINDS, ...PART_KINDS].map((kind) => client.list({ kind, namespace })),
  );
  const stored = (await Promise.all(lists)).flat();
  const clusters = stored.filter((each) => isCluster(each));
  const going = new Set(dropped.map(idOfObject));

  const authorities = new Map(clusters.flatMap(authoritiesOf));
  const vital = stored.filter(
    (each) => each.kind !== "Secret" || authorities.has(idOfObject(each)),
  );
  const present = stored.filter(({ metadata }) => !metadata.deletionTimestamp);
  const isSharedWidely = dropped.some(({ kind }) => SHARED_KINDS.includes(kind));
  const users = [...present, ...(isSharedWidely ? await allClusters(client) : [])];
  return new Map([
    ...usedFromOutside(users, going, files),
    ...lastWorkers(clusters, [...present, ...files], going),
    ...(await ownersAbove(client, vital)),
    ...authorities,
  ]);
}

/** A class or an identity serves other namespaces too. None for a role that may not list those. */
async function allClusters(client: Client): Promise<StoredObject[]> {
  try {
    const lists = CLUSTER_KINDS.map((kind) => client.list({ kind, namespace: "" }));
    return (await Promise.all(lists)).flat().filter(({ metadata }) => !metadata.deletionTimestamp);
  } catch (error) {
    if (error instanceof ApiError && error.code === 403) return [];
    throw error;
  }
}

function authoritiesOf(cluster: StoredObject): Need[] {
  return SECRETS.map((purpose) => [idOf(clusterSecretKey(cluster, purpose)), nameOf(cluster)]);
}

function lastWorkers(clusters: StoredObject[], objects: Manifest[], going: Set<string>): Need[] {
  const workers = objects.filter(({ kind }) => WORKER_KINDS.includes(kind));
  const workersOf = groupBy(workers, (each) => describeKey(clusterKeyOf(each)));
  return clusters.flatMap((cluster) => {
    const ids = (workersOf.get(nameOf(cluster)) ?? []).map(idOfObject);
    if (!ids.every((id) => going.has(id))) return [];
    return ids.map((id): Need => [id, `${nameOf(cluster)}, which keeps no other workers,`]);
  });
}

/** The server would begin such a deletion, which cannot be undone, and end it when the user goes. */
function usedFromOutside(stored: StoredObject[], going: Set<string>, files: Manifest[]): Need[] {
  const inSet = new Set([...going, ...files.map(idOfObject)]);
  // What a topology has made follows its Cluster, whose new references the files show.
  const isInSet = (object: StoredObject): boolean =>
    inSet.has(idOfObject(object)) ||
    (TOPOLOGY_OWNED in (object.metadata.labels ?? {}) && inSet.has(idOf(clusterKeyOf(object))));
  return stored
    .filter((object) => !isInSet(object))
    .flatMap((user) =>
      declaredReferences(kinds, user).map(({ target }): Need => [idOf(target), nameOf(user)]),
    );
}

async function ownersAbove(client: Client, objects: StoredObject[]): Promise<Need[]> {
  const found: Need[] = [];
  const queue = new Map(
    objects.map((object) => [idOfObject(object), { object, name: nameOf(object) }]),
  );
  // A map's iterator also visits what is added on the way, and each key only once.
  for (const { object, name } of queue.values()) {
    for (const { target, ownerUid } of ownersOf({ kinds }, object)) {
      const id = idOf(target);
      const owner =
        queue.get(id)?.object ?? (await client.find({ ...target, kind: kindOf(target) }));
      if (!owner || owner.metadata.uid !== ownerUid) continue;
      if (leavesClusterStanding(owner.kind)) found.push([id, name]);
      if (!queue.has(id)) queue.set(id, { object: owner, name });
    }
  }
  return found;
}

function idOfObject(object: Manifest): string {
  return idOf(keyOf(object));
}

function nameOf(object: Manifest): string {
  return describeKey(keyOf(object));
}
