import pLimit from "p-limit";
import { clusterNameOf } from "../cluster-membership.ts";
import { textAt } from "../json/json-values.ts";
import { isReconciled, type Kind } from "../kind.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../object.ts";
import { withPauseShown } from "../pause.ts";
import { controlPlaneKey, isCluster } from "./cluster.ts";

const CONCURRENCY = 16;

export type Lookup = (key: ObjectKey) => Promise<StoredObject | undefined>;

/**
 * Copies of objects for a table or a description, with what their reader needs of other objects:
 * a member has its Cluster's pause, and a Cluster with no class its control plane's version.
 */
export function asShown(
  kind: Kind,
  objects: StoredObject[],
  lookUp: Lookup,
): Promise<StoredObject[]> {
  const known = new Map<string, ReturnType<Lookup>>();
  const once: Lookup = (key) => {
    const found = known.get(describeKey(key)) ?? lookUp(key);
    known.set(describeKey(key), found);
    return found;
  };
  return pLimit(CONCURRENCY).map(objects, async (object) => {
    if (!isReconciled(kind, object)) return object;
    if (isCluster(object)) return withPauseShown(await withVersion(object, once));
    const name = kind.needsEnrolment && clusterNameOf(object);
    const { namespace } = keyOf(object);
    const key = name && { group: "cluster.x-k8s.io", kind: "Cluster", namespace, name };
    return withPauseShown(object, key ? await once(key) : undefined);
  });
}

async function withVersion(cluster: StoredObject, lookUp: Lookup): Promise<StoredObject> {
  const key = isCluster(cluster) && !cluster.spec.topology && controlPlaneKey(cluster);
  const controlPlane = key && (await lookUp(key));
  const version = textAt(controlPlane, "spec.version") || textAt(controlPlane, "status.version");
  if (!version) return cluster;
  return { ...cluster, status: { ...(cluster["status"] as object | undefined), version } };
}
