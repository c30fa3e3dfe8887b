import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { textAt } from "../../shared/model/json/json-values.ts";
import { keyOf, sameKey, type Manifest, type StoredObject } from "../../shared/model/object.ts";
import { isClusterApiGroup } from "./discovery.ts";
import { usedBy } from "./uses.ts";

// Which of a namespace's objects are one Cluster's.

export const ADDON_KINDS = ["HelmChartProxy", "ClusterResourceSet"];

/** Any Cluster may start to use one of these, whatever its labels and owners say. */
const SHARED_KINDS = [...ADDON_KINDS, "ClusterClass", "AzureClusterIdentity", "MachineDrainRule"];

/** Cluster API finds these by name alone, so a user's own authority may have no label or owner. */
const SECRET_PURPOSES = ["ca", "etcd", "proxy", "sa", "kubeconfig", "apiserver-etcd-client"];

/** The Cluster, what is labelled or named as its, what those refer to, and all that they own. */
export function membersOf(
  cluster: StoredObject,
  neighbours: readonly StoredObject[],
): StoredObject[] {
  const { name } = cluster.metadata;
  const candidates = neighbours.filter(
    (each) =>
      !isCluster(each) && !SHARED_KINDS.includes(each.kind) && (claimOn(each) ?? name) === name,
  );
  const secrets = SECRET_PURPOSES.map((purpose) => `${name}-${purpose}`);
  const isNamed = (each: StoredObject): boolean =>
    claimOn(each) === name || (each.kind === "Secret" && secrets.includes(each.metadata.name));
  const members = new Set([cluster, ...candidates.filter(isNamed)]);
  // A set's iterator also visits what is added on the way.
  for (const member of members) {
    const parts = isClusterApiGroup(keyOf(member).group) ? usedBy(member) : [];
    for (const each of candidates) {
      const isOwned = each.metadata.ownerReferences?.some(({ uid }) => uid === member.metadata.uid);
      if (isOwned || (hasController(each) && parts.some((part) => sameKey(part, keyOf(each)))))
        members.add(each);
    }
  }
  return [...members];
}

/** The add-ons and drain rules that act on a Cluster without its naming them. */
export function appliesTo(cluster: Manifest, object: Manifest): boolean {
  if (ADDON_KINDS.includes(object.kind)) return selectsCluster(object, cluster) === true;
  return object.kind === "MachineDrainRule";
}

/** Whether one of Cluster API's controllers acts on it. Templates and Secrets are only read. */
export function hasController(object: Manifest): boolean {
  return isClusterApiGroup(keyOf(object).group) && !object.kind.endsWith("Template");
}

function claimOn(object: Manifest): string | undefined {
  if (object.kind !== "ClusterResourceSetBinding") return clusterNameOf(object);
  return textAt(object, "spec.clusterName") ?? object.metadata.name;
}
