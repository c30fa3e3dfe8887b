import type { ObjectReader } from "../../../engine/pipeline.ts";
import { LAST_RENDERED } from "../../../model/annotations.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { keyOf, type Manifest, type StoredObject } from "../../../model/object.ts";
import { controlPlaneKey, infrastructureKey, type ClusterSpec } from "../cluster-kind.ts";
import { CLUSTER_NAME, DEPLOYMENT_NAME, PAUSED, TOPOLOGY_OWNED } from "../marks.ts";

export type Cluster = StoredObject & { spec: ClusterSpec };

/** What exists of a Cluster. */
export interface Family {
  /** What its references name, whoever made it. */
  infrastructure: StoredObject | undefined;
  controlPlane: StoredObject | undefined;
  /** All that names it as an owner and is labelled as its topology's. */
  children: StoredObject[];
  /** What has those labels and no such owner, as a manifest taken from Cluster API has. */
  labelled: StoredObject[];
  /** Whatever else refers to it. */
  others: StoredObject[];
}

type Referenced = "infrastructure" | "controlPlane";

export async function readFamily(cluster: Cluster, objects: ObjectReader): Promise<Family> {
  const found: Omit<Family, Referenced> = { children: [], labelled: [], others: [] };
  for await (const other of objects.referrers(keyOf(cluster))) {
    const group = owningClusters(other).length > 0 ? "children" : "labelled";
    found[belongsTo(cluster, other) ? group : "others"].push(other);
  }
  return { ...(await readReferenced(cluster, objects)), ...found };
}

export async function readReferenced(
  cluster: Cluster,
  objects: ObjectReader,
): Promise<Pick<Family, Referenced>> {
  const [infrastructure, controlPlane] = await Promise.all(
    [infrastructureKey(cluster), controlPlaneKey(cluster)].map(
      async (key) => key && objects.get(key),
    ),
  );
  return { infrastructure, controlPlane };
}

/** Labels decide and not the owner's uid, so that objects restored from an export are found again. */
export function belongsTo(cluster: Manifest, object: Manifest): boolean {
  const { labels = {}, namespace } = object.metadata;
  return (
    TOPOLOGY_OWNED in labels &&
    namespace === cluster.metadata.namespace &&
    !isNamedForAnother(cluster, object)
  );
}

/** Whether its label, its owners or its `spec.clusterName` give it to another Cluster. */
export function isNamedForAnother({ metadata: { name } }: Manifest, object: Manifest): boolean {
  const owners = owningClusters(object);
  const label = object.metadata.labels?.[CLUSTER_NAME];
  // An edit to the spec of what the topology has made is undone, and gives nothing away.
  const isOwn = isRendered(object) && owners.includes(name);
  const claims = isOwn ? [label] : [label, clusterNameOf(object), ...owners];
  return claims.some((claim) => claim !== undefined && claim !== name);
}

/** Whether another Cluster, which is staying, has it as its infrastructure or control plane. */
export async function isUsedByAnother(
  cluster: Cluster,
  object: StoredObject,
  objects: ObjectReader,
): Promise<boolean> {
  for await (const { kind, metadata } of objects.referrers(keyOf(object))) {
    const isAnother = kind === "Cluster" && metadata.name !== cluster.metadata.name;
    if (isAnother && !metadata.deletionTimestamp) return true;
  }
  return false;
}

/** Whether Slipway has made or adopted it. */
export function isRendered({ metadata }: Manifest): boolean {
  return metadata.annotations?.[LAST_RENDERED] !== undefined;
}

export function owningClusters({ metadata: { ownerReferences = [] } }: Manifest): string[] {
  return ownerReferences.filter(({ kind }) => kind === "Cluster").map(({ name }) => name);
}

/** The topology's name for the deployment that an object is, or belongs to. */
export function deploymentOf({ metadata }: Manifest): string | undefined {
  return metadata.labels?.[DEPLOYMENT_NAME];
}

export function isDeployment({ kind }: Manifest): boolean {
  return kind === "MachineDeployment";
}

/** A template's copy or a health check, which only serves a control plane or a deployment. */
export function isAccessory({ kind }: Manifest): boolean {
  return kind.endsWith("Template") || kind === "MachineHealthCheck";
}

export function isPaused({ spec, metadata }: Cluster): boolean {
  return spec.paused === true || metadata.annotations?.[PAUSED] !== undefined;
}
