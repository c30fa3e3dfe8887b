import { DELETION_POLICY, isProtected } from "../../model/annotations.ts";
import { controlPlaneKey, infrastructureKey, isCluster } from "../../model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../model/cluster-membership.ts";
import { textAt } from "../../model/json/json-values.ts";
import { describeKey, keyOf, sameKey, type StoredObject } from "../../model/object.ts";
import type { Environment } from "../environment.ts";
import type { ObjectReader } from "../pipeline.ts";
import { objectAccess } from "../writes/object-access.ts";
import { allReferrersOf } from "./references.ts";

const CLUSTER_API = "cluster.x-k8s.io";
const WORKERS = [
  { group: CLUSTER_API, kind: "MachineDeployment" },
  { group: CLUSTER_API, kind: "MachinePool" },
];
const CONTROL_PLANE = { group: `controlplane.${CLUSTER_API}`, kind: "KubeadmControlPlane" };

const NAMES_ITS_CLUSTER = [...WORKERS.map(({ kind }) => kind), "MachineHealthCheck"];
const AUTHORITY = /^(.+)-(?:ca|etcd|proxy|sa)$/;

/** Bounds the reads for an identity or a class that a whole fleet shares. */
const MOST_USERS = 200;

/** Where workers and control planes name what their machines are made from, in either version. */
const SOURCES = [
  "spec.template.spec.infrastructureRef",
  "spec.template.spec.bootstrap.configRef",
  "spec.machineTemplate.infrastructureRef",
  "spec.machineTemplate.spec.infrastructureRef",
];

/**
 * Helm, kubectl and the GitOps tools delete a cluster's objects one by one, and go on past a refusal.
 * A protected Cluster would be left with no machines, so its parts are refused too. Jobs are not
 * asked this: a topology may still remove the workers that its Cluster no longer lists.
 */
export async function refusalAsPart(
  environment: Environment,
  object: StoredObject,
): Promise<string | undefined> {
  if (object.metadata.annotations?.[DELETION_POLICY] !== undefined) return undefined;
  for await (const cluster of clustersNeeding(environment, object)) {
    if (!isProtected(cluster)) continue;
    return `${describeKey(keyOf(object))} is part of ${describeKey(keyOf(cluster))}, which is protected by the annotation ${DELETION_POLICY}: protect; remove that, or annotate this part ${DELETION_POLICY}: delete to delete it alone`;
  }
  return undefined;
}

/** What is in use, such as a class or an identity, would stay, but marked for deletion for good. */
async function* clustersNeeding(
  environment: Environment,
  object: StoredObject,
): AsyncGenerator<StoredObject> {
  const objects = objectAccess(environment);
  const needed = new Map([[object.metadata.uid, object]]);
  // A Map's iterator also visits what is added meanwhile.
  for (const each of needed.values()) {
    if (each !== object && isCluster(each)) {
      yield each;
      continue;
    }
    yield* clustersMadeOf(objects, each);
    if (needed.size > MOST_USERS) continue;
    for await (const { object: user, references } of allReferrersOf(environment, keyOf(each))) {
      const isUser =
        references.some(({ protects }) => protects) && !user.metadata.deletionTimestamp;
      if (isUser && !needed.has(user.metadata.uid)) needed.set(user.metadata.uid, user);
      if (needed.size > MOST_USERS) break;
    }
  }
}

async function* clustersMadeOf(
  objects: ObjectReader,
  part: StoredObject,
): AsyncGenerator<StoredObject> {
  const key = keyOf(part);
  const { group, kind, namespace } = key;
  const name = clusterNamedBy(part);
  if (name) {
    const cluster = await objects.get({ group: CLUSTER_API, kind: "Cluster", namespace, name });
    if (cluster) yield cluster;
  }
  if (!group.endsWith(`.${CLUSTER_API}`)) return;
  if (/(Machine|Config)Template$|MachinePool$/.test(kind)) {
    for (const type of [...WORKERS, CONTROL_PLANE]) {
      for await (const user of objects.list?.({ ...type, namespace }) ?? []) {
        if (isMadeFrom(user, part)) yield* clustersMadeOf(objects, user);
      }
    }
  } else if (/(Cluster|ControlPlane)$/.test(kind)) {
    for await (const cluster of objects.referrers(key)) {
      const named = isCluster(cluster)
        ? [infrastructureKey(cluster), controlPlaneKey(cluster)]
        : [];
      if (named.some((other) => other && sameKey(other, key))) yield cluster;
    }
  }
}

function clusterNamedBy(part: StoredObject): string | undefined {
  const { group, kind, name } = keyOf(part);
  if (group === "" && kind === "Secret") return AUTHORITY.exec(name)?.[1];
  return group === CLUSTER_API && NAMES_ITS_CLUSTER.includes(kind)
    ? clusterNameOf(part)
    : undefined;
}

function isMadeFrom(user: StoredObject, { kind, metadata: { name } }: StoredObject): boolean {
  if (user.metadata.deletionTimestamp) return false;
  return SOURCES.some(
    (path) => textAt(user, `${path}.kind`) === kind && textAt(user, `${path}.name`) === name,
  );
}
