import type { ObjectReader } from "../../engine/pipeline.ts";
import { keyOf, type Manifest, type StoredObject } from "../../objects/object.ts";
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
}

export async function readFamily(cluster: Cluster, objects: ObjectReader): Promise<Family> {
  const children: StoredObject[] = [];
  for await (const other of objects.referrers(keyOf(cluster))) {
    if (belongsTo(cluster, other)) children.push(other);
  }
  return { ...(await readReferenced(cluster, objects)), children };
}

export async function readReferenced(
  cluster: Cluster,
  objects: ObjectReader,
): Promise<Omit<Family, "children">> {
  const [infrastructure, controlPlane] = await Promise.all(
    [infrastructureKey(cluster), controlPlaneKey(cluster)].map(
      async (key) => key && objects.get(key),
    ),
  );
  return { infrastructure, controlPlane };
}

/** Labels decide and not the owner's uid, so that objects restored from an export are found again. */
export function belongsTo(cluster: Manifest, { metadata }: Manifest): boolean {
  const { labels = {}, namespace, ownerReferences = [] } = metadata;
  const owner =
    labels[CLUSTER_NAME] ?? ownerReferences.find(({ kind }) => kind === "Cluster")?.name;
  return (
    TOPOLOGY_OWNED in labels &&
    namespace === cluster.metadata.namespace &&
    (owner ?? cluster.metadata.name) === cluster.metadata.name
  );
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
