import { z } from "zod";
import type { ObjectReader, PhaseContext } from "../../../engine/pipeline.ts";
import { isImported } from "../../../model/annotations.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { asStored, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { addonKey, ADDONS, listAddons, ownerReferenceTo } from "../objects.ts";
import type { SourceReference } from "./schema.ts";

// A ClusterResourceSetBinding has its Cluster's name, and records what each set has applied there.

const BINDING = "ClusterResourceSetBinding";

const recordSchema = z.object({
  kind: z.string(),
  name: z.string(),
  hash: z.string().optional(),
  lastAppliedTime: z.string().nullish(),
  applied: z.boolean(),
});
const bindingsSchema = z.array(
  z.object({ clusterResourceSetName: z.string(), resources: z.array(recordSchema).default([]) }),
);

export type SourceRecord = z.infer<typeof recordSchema>;
type Context = PhaseContext<unknown, unknown>;

export function isRecordOf(source: Pick<SourceRecord, keyof SourceReference>) {
  return ({ kind, name }: SourceRecord): boolean => kind === source.kind && name === source.name;
}

export async function readRecords(
  objects: ObjectReader,
  cluster: StoredObject,
  setName: string,
): Promise<SourceRecord[]> {
  const entries = entriesOf(await objects.get(addonKey(cluster, BINDING, cluster.metadata.name)));
  return entries.find((entry) => entry.clusterResourceSetName === setName)?.resources ?? [];
}

export async function saveRecord(
  context: Context,
  cluster: StoredObject,
  set: StoredObject,
  record: SourceRecord,
): Promise<void> {
  const { objects } = context;
  const { name, namespace } = cluster.metadata;
  await retryOnConflict(async () => {
    const live = await objects.get(addonKey(cluster, BINDING, name));
    const bindings = entriesOf(live);
    let entry = bindings.find((each) => each.clusterResourceSetName === set.metadata.name);
    if (!entry) {
      entry = { clusterResourceSetName: set.metadata.name, resources: [] };
      bindings.push(entry);
    }
    const index = entry.resources.findIndex(isRecordOf(record));
    entry.resources[index < 0 ? entry.resources.length : index] = record;
    const metadata = {
      ...live?.metadata,
      name,
      namespace,
      labels: { ...live?.metadata.labels, [CLUSTER_NAME]: name },
      ownerReferences: [ownerReferenceTo(cluster)],
    };
    const apiVersion = live?.apiVersion ?? `${ADDONS}/v1beta1`;
    const spec = { clusterName: name, bindings };
    await context.saveCheckpoint();
    await objects.apply(asStored({ apiVersion, kind: BINDING, metadata, spec }), live);
  });
}

/** Upstream gives a binding to its sets, so it would outlast its Cluster and cheat the next of that name. */
export async function adoptBinding(context: Context, cluster: StoredObject): Promise<void> {
  if (!isImported(cluster)) return;
  await retryOnConflict(async () => {
    const live = await context.objects.get(addonKey(cluster, BINDING, cluster.metadata.name));
    if (!live || !isImported(live)) return;
    const ownerReferences = [ownerReferenceTo(cluster)];
    const owners = live.metadata.ownerReferences?.map(({ uid }) => uid);
    if (owners?.join() === cluster.metadata.uid) return;
    await context.saveCheckpoint();
    await context.objects.apply({ ...live, metadata: { ...live.metadata, ownerReferences } }, live);
  });
}

/** Takes the run's set out of every binding, and deletes those that are then empty. */
export async function forgetSet(context: Context): Promise<void> {
  const { object: set, objects } = context;
  for (const listed of await listAddons(objects, set, BINDING)) {
    await retryOnConflict(async () => {
      const live = await objects.get(keyOf(listed));
      const before = entriesOf(live);
      const bindings = before.filter((each) => each.clusterResourceSetName !== set.metadata.name);
      if (!live || bindings.length === before.length) return;
      await context.saveCheckpoint();
      if (bindings.length === 0) return objects.delete(keyOf(live), set);
      await objects.apply({ ...live, spec: { ...(live["spec"] as object), bindings } }, live);
    });
  }
}

function entriesOf(binding: StoredObject | undefined): z.infer<typeof bindingsSchema> {
  return bindingsSchema.safeParse(valueAt(binding, "spec.bindings")).data ?? [];
}
