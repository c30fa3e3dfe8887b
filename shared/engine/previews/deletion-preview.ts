import pLimit from "p-limit";
import { DELETION_POLICY, isOrphaning, withAnnotation } from "../../model/annotations.ts";
import type { DeletionPlan } from "../../model/deletion-preview.ts";
import { markedForDeletion } from "../../model/deletion.ts";
import { findKind, isReconciled } from "../../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import type { Environment } from "../environment.ts";
import { onBehalfOf } from "../writes/object-writer.ts";
import { objectAccess } from "../writes/object-access.ts";
import type { ObjectAccess } from "../pipeline.ts";
import { dependentsOf } from "../dependents/deletion-scope.ts";

const CONCURRENCY = 8;

/** What deleting these objects, and all that goes with them, would do in Azure. It stores nothing. */
export async function previewDeletion<Services>(
  environment: Environment<Services>,
  roots: StoredObject[],
  signal: AbortSignal,
): Promise<DeletionPlan> {
  const { kinds, store, services, clock, timing } = environment;
  const objects = objectAccess(environment);
  const deleted = await cascadeFrom(environment, objects, roots);
  const networks = await pLimit(CONCURRENCY).map(deleted, async (object) => {
    const key = keyOf(object);
    const kind = findKind(kinds, key);
    const job = kind?.job;
    if (!kind || !job?.previewDeletion || !isReconciled(kind, object)) return [];
    const row = (await store.runs.read(key))?.value;
    const preview = await job.previewDeletion({
      object: markedForDeletion(object, clock.now()),
      checkpoint: row?.uid === object.metadata.uid ? row.memory : job.newCheckpoint(),
      run: { id: "preview", trigger: "Change" },
      services,
      objects: {
        ...onBehalfOf(environment, object),
        apply: refuseWrite,
        delete: refuseWrite,
        wake: refuseWrite,
      },
      clock,
      timing,
      signal,
      saveCheckpoint: async () => {},
      record: () => {},
      updateStatus: async () => object,
    });
    return [{ object: describeKey(key), ...preview }];
  });
  return { networks: networks.flat() };
}

/** Every object in the cascade, with the orphan policy that it would inherit from its owner. */
async function cascadeFrom(
  environment: Environment,
  objects: ObjectAccess,
  roots: StoredObject[],
): Promise<StoredObject[]> {
  const cascade = new Map(roots.map((root) => [root.metadata.uid, root]));
  for (const owner of cascade.values()) {
    for (const dependent of await dependentsOf(environment, objects, cascade, owner)) {
      const { uid } = dependent.metadata;
      const object = cascade.get(uid) ?? dependent;
      cascade.set(
        uid,
        isOrphaning(owner) ? withAnnotation(object, DELETION_POLICY, "orphan") : object,
      );
    }
  }
  return [...cascade.values()];
}

function refuseWrite(): never {
  throw new Error("a preview writes nothing");
}
