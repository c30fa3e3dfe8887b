import type { ObjectWriter } from "../../../engine/pipeline.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { asStored, isAsStored } from "../../../model/json/json-values.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { inheriting, withoutSlipways, type LabelsAndAnnotations } from "./inherit.ts";
import { inV1beta2, readMachine, type InPlaceSettings, type Machine } from "./model.ts";

/** What an owner changes on a Machine without replacing it. */
export interface InPlaceFields extends LabelsAndAnnotations {
  settings?: InPlaceSettings | undefined;
}

export function needsUpdate({ object }: Machine, fields: InPlaceFields): boolean {
  return !isAsStored(updated(object, fields), inV1beta2(object));
}

/** Hands an owner's labels, annotations and settings on to a Machine and its two objects. */
export async function updateMachine(
  { objects }: { objects: ObjectWriter },
  machine: Machine,
  fields: InPlaceFields,
): Promise<void> {
  if (!needsUpdate(machine, fields)) return;
  const inherited = {
    labels: labelsFor(machine.object, fields),
    annotations: withoutSlipways(fields.annotations),
  };
  // The Machine goes last, so that it still differs after a crash.
  for (const key of machine.isDeleting ? [] : [machine.infrastructure, machine.bootstrapConfig]) {
    if (!key) continue;
    await editObject(objects, key, (part) => ({
      ...part,
      metadata: inheriting(part.metadata, inherited),
    }));
  }
  await editObject(objects, keyOf(machine.object), (live) => updated(live, fields));
}

/** Reads, changes and writes an object, again if another writer came first. */
export function editObject(
  objects: ObjectWriter,
  key: ObjectKey,
  change: (live: StoredObject) => StoredObject,
): Promise<StoredObject | undefined> {
  return retryOnConflict(async () => {
    const live = await objects.get(key);
    return live && objects.apply(asStored(change(live)), live);
  });
}

function updated(stored: StoredObject, fields: InPlaceFields): StoredObject {
  const object = inV1beta2(stored);
  const spec = isJsonObject(object["spec"]) ? object["spec"] : {};
  const { readinessGates, taints, minReadySeconds, deletion } = fields.settings ?? {};
  if (object.metadata.deletionTimestamp) {
    // A new timeout must reach a drain that is stuck. A hook that was removed must not come back.
    const timeouts = deletion && { ...readMachine(stored).settings.deletion, ...deletion };
    return timeouts ? { ...object, spec: { ...spec, deletion: timeouts } } : object;
  }
  const labels = labelsFor(object, fields);
  return {
    ...object,
    metadata: inheriting(object.metadata, { labels, annotations: fields.annotations }),
    spec: { ...spec, readinessGates, taints, minReadySeconds, deletion },
  };
}

function labelsFor(machine: StoredObject, { labels }: InPlaceFields): Record<string, string> {
  return { ...labels, [CLUSTER_NAME]: clusterNameOf(machine) ?? "" };
}
