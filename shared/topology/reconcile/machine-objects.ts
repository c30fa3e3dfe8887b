import { clusterNameOf } from "../../objects/cluster-membership.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { textAt } from "../../objects/json-values.ts";
import { groupOf, keyOf, type StoredObject } from "../../objects/object.ts";
import { isNamedForAnother, type Cluster } from "./family.ts";

const WORKER_KINDS = ["MachineHealthCheck", "MachineDeployment", "MachinePool"];
const POOL_PARTS = ["infrastructureRef", "bootstrap.configRef"];

/** What stands for machines, as opposed to a template, an identity or a cluster. */
export function isMachineObject({ kind }: StoredObject): boolean {
  return /(Machine(Deployment|Pool|HealthCheck)?|KubeadmConfig)$/.test(kind);
}

/** The workers that name a Cluster in `spec.clusterName`, each pool after the objects that it names. */
export async function listWorkers(
  cluster: Cluster,
  objects: ObjectReader,
): Promise<StoredObject[]> {
  const { group, namespace, name } = keyOf(cluster);
  const found: StoredObject[] = [];
  for (const kind of WORKER_KINDS) {
    for await (const worker of objects.list?.({ group, kind, namespace }) ?? []) {
      if (clusterNameOf(worker) !== name || isNamedForAnother(cluster, worker)) continue;
      if (kind === "MachinePool") found.push(...(await partsOf(worker, objects)));
      found.push(worker);
    }
  }
  return found.filter((each) => !isNamedForAnother(cluster, each));
}

/** A pool names objects of its own, where a deployment names templates that others may share. */
async function partsOf(pool: StoredObject, objects: ObjectReader): Promise<StoredObject[]> {
  const parts = POOL_PARTS.map(async (reference) => {
    const field = (name: string): string =>
      textAt(pool, `spec.template.spec.${reference}.${name}`) ?? "";
    const group = field("apiGroup") || groupOf(field("apiVersion"));
    const key = { ...keyOf(pool), group, kind: field("kind"), name: field("name") };
    const isPart = group.endsWith(".cluster.x-k8s.io") && /(Pool|Config)$/.test(key.kind);
    return isPart ? objects.get(key) : undefined;
  });
  return (await Promise.all(parts)).filter((part) => part !== undefined);
}
