import { DELETION_POLICY, isProtected } from "../../model/annotations.ts";
import { controlPlaneKey, infrastructureKey, isCluster } from "../../model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../model/cluster-membership.ts";
import { textAt } from "../../model/json/json-values.ts";
import { describeKey, keyOf, sameKey, type StoredObject } from "../../model/object.ts";
import type { ObjectReader } from "../pipeline.ts";

const CLUSTER_API = "cluster.x-k8s.io";
const WORKERS = [
  { group: CLUSTER_API, kind: "MachineDeployment" },
  { group: CLUSTER_API, kind: "MachinePool" },
];
const CONTROL_PLANE = { group: `controlplane.${CLUSTER_API}`, kind: "KubeadmControlPlane" };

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
  objects: ObjectReader,
  object: StoredObject,
): Promise<string | undefined> {
  const hasOwnPolicy = object.metadata.annotations?.[DELETION_POLICY] !== undefined;
  if (hasOwnPolicy || !keyOf(object).group.endsWith(CLUSTER_API)) return undefined;
  for await (const cluster of clustersMadeOf(objects, object)) {
    if (!isProtected(cluster)) continue;
    return `${describeKey(keyOf(object))} is part of ${describeKey(keyOf(cluster))}, which is protected by the annotation ${DELETION_POLICY}: protect; remove that, or annotate this part ${DELETION_POLICY}: delete to delete it alone`;
  }
  return undefined;
}

async function* clustersMadeOf(
  objects: ObjectReader,
  part: StoredObject,
): AsyncGenerator<StoredObject> {
  const key = keyOf(part);
  const { group, kind, namespace } = key;
  if (group === CLUSTER_API) {
    const name = WORKERS.some((type) => type.kind === kind) && clusterNameOf(part);
    const cluster = name && (await objects.get({ group, kind: "Cluster", namespace, name }));
    if (cluster) yield cluster;
  } else if (/(Machine|Config)Template$|MachinePool$/.test(kind)) {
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

function isMadeFrom(user: StoredObject, { kind, metadata: { name } }: StoredObject): boolean {
  if (user.metadata.deletionTimestamp) return false;
  return SOURCES.some(
    (path) => textAt(user, `${path}.kind`) === kind && textAt(user, `${path}.name`) === name,
  );
}
