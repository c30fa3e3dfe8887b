import { clusterNameOf } from "../../../model/cluster-membership.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { textAt } from "../../../model/json/json-values.ts";
import { groupOf, keyOf, type StoredObject } from "../../../model/object.ts";
import { CONTROL_PLANE_LABEL } from "../../../model/cluster-api/labels.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isNamedForAnother } from "./cluster-objects.ts";

const WORKER_KINDS = [
  "MachineHealthCheck",
  "MachineDeployment",
  "MachinePool",
  "MachineSet",
  "Machine",
];
const REFERENCES = ["infrastructureRef", "bootstrap.configRef"];

/** Whether an object represents machines, as opposed to a template, an identity or a cluster. */
export function isMachineObject({ kind }: StoredObject): boolean {
  return /(Machine(Deployment|Set|Pool|HealthCheck)?|KubeadmConfig)$/.test(kind);
}

/** The workers that name a Cluster in `spec.clusterName`, each after the objects that it names. */
export async function listWorkers(
  cluster: Cluster,
  objects: ObjectReader,
): Promise<StoredObject[]> {
  const { group, namespace, name } = keyOf(cluster);
  const found: StoredObject[] = [];
  for (const kind of WORKER_KINDS) {
    for await (const worker of objects.list?.({ group, kind, namespace }) ?? []) {
      if (clusterNameOf(worker) !== name || isNamedForAnother(cluster, worker)) continue;
      if (isDeletedByOwner(worker)) continue;
      found.push(...(await readReferencedObjects(worker, objects)), worker);
    }
  }
  return found.filter((each) => !isNamedForAnother(cluster, each));
}

/** A deployment deletes its own sets and machines, and a control plane its own machines. */
function isDeletedByOwner({ kind, metadata }: StoredObject): boolean {
  if (kind !== "Machine" && kind !== "MachineSet") return false;
  const { ownerReferences = [], labels = {} } = metadata;
  return (
    CONTROL_PLANE_LABEL in labels ||
    ownerReferences.some((owner) => owner.controller && owner.kind !== "Cluster")
  );
}

/** A pool or a Machine names objects of its own, where a deployment names templates that others may share. */
async function readReferencedObjects(
  worker: StoredObject,
  objects: ObjectReader,
): Promise<StoredObject[]> {
  if (worker.kind !== "MachinePool" && worker.kind !== "Machine") return [];
  const spec = worker.kind === "Machine" ? "spec" : "spec.template.spec";
  const parts = REFERENCES.map(async (reference) => {
    const field = (name: string): string => textAt(worker, `${spec}.${reference}.${name}`) ?? "";
    const group = field("apiGroup") || groupOf(field("apiVersion"));
    const key = { ...keyOf(worker), group, kind: field("kind"), name: field("name") };
    const isPart = group.endsWith(".cluster.x-k8s.io") && /(Pool|Machine|Config)$/.test(key.kind);
    return isPart ? objects.get(key) : undefined;
  });
  return (await Promise.all(parts)).filter((part) => part !== undefined);
}
