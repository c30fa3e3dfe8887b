import type { ObjectReader } from "../../engine/pipeline.ts";
import type { ClusterServices } from "../../kube/managed-cluster.ts";
import type { Cluster } from "../../model/cluster-api/cluster.ts";
import { hasMachinesOn } from "../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../model/cluster-api/labels.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { isEmptySelector, matchesSelector, querySelector } from "../../model/label-selector.ts";
import { keyOf, type Manifest, type ObjectKey } from "../../model/object.ts";
import { listObjects } from "./objects.ts";
import type { Readiness } from "./readiness.ts";

/** How one add-on stands in one Cluster, as the Cluster's `status.addons` lists it. */
export interface AddonStatus extends Readiness {
  kind: string;
  name: string;
  /** The add-on's generation that this describes. */
  generation: number;
}

/** Whether a HelmChartProxy or ClusterResourceSet selects a Cluster. Undefined if its selector is faulty. */
export function selectsCluster(addon: Manifest, cluster: Manifest): boolean | undefined {
  const selector = querySelector.safeParse(valueAt(addon, "spec.clusterSelector")).data;
  if (!selector) return undefined;
  // An empty selector means every Cluster to a proxy, but upstream refuses one in a set.
  if (addon.kind === "ClusterResourceSet" && isEmptySelector(selector)) return undefined;
  const { name, labels } = cluster.metadata;
  // `slipway addons install` adds this label, and a replacement of the Cluster would drop it.
  const isOwn = addon.metadata.ownerReferences?.some(
    (owner) => owner.kind === "Cluster" && owner.name === name,
  );
  return matchesSelector(selector, { ...(isOwn && { [CLUSTER_NAME]: name }), ...labels });
}

export function addonStatusIn(
  cluster: Manifest,
  { kind, name }: Pick<ObjectKey, "kind" | "name">,
): AddonStatus | undefined {
  const listed = valueAt(cluster, "status.addons");
  const addons = Array.isArray(listed) ? (listed as (AddonStatus | null)[]) : [];
  return addons.find((addon) => addon?.kind === kind && addon.name === name) ?? undefined;
}

/** The Clusters of a namespace that can get add-ons. */
export async function clustersWithMachines(
  objects: ObjectReader,
  namespace: string,
  { machines }: { machines: Pick<ClusterServices["machines"], "onByDefault"> },
): Promise<Cluster[]> {
  const all = await listObjects(objects, { group: "cluster.x-k8s.io", kind: "Cluster", namespace });
  return (all as Cluster[]).filter(
    (cluster) => hasMachinesOn(cluster, machines) && !cluster.metadata.deletionTimestamp,
  );
}

/** The Clusters that a write to an add-on concerns: those that it may select, and those that it did. */
export async function concernedClusters(
  key: ObjectKey,
  objects: ObjectReader,
  services: ClusterServices,
): Promise<ObjectKey[]> {
  const addon = await objects.get(key);
  const clusters = await clustersWithMachines(objects, key.namespace, services);
  return clusters
    .filter((each) => addonStatusIn(each, key) ?? (addon && selectsCluster(addon, each) !== false))
    .map(keyOf);
}
