import { keyOf, type StoredObject } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { withNextVersion } from "../../store/object-store.ts";
import type { Environment } from "../environment.ts";

/** The object has been edited since its run began. The phase ends, and a new run starts. */
export class Superseded extends Error {
  override readonly name = "Superseded";
}

/**
 * Stores a status in the middle of a run, unless the spec has changed. An edit is conditional on
 * the version that admission read, so it either comes first and stops the run, or sees this status.
 */
export function updateStatusMidRun(
  { store, clock }: Environment,
  pinned: StoredObject,
  statusOf: (object: StoredObject) => object,
): Promise<StoredObject> {
  const key = keyOf(pinned);
  return retryOnConflict(async () => {
    const read = await store.objects.read(key);
    const { uid, generation } = read?.value.metadata ?? {};
    if (!read || uid !== pinned.metadata.uid || generation !== pinned.metadata.generation) {
      throw new Superseded("the object has been edited");
    }
    const updated = withNextVersion({ ...read.value, status: statusOf(read.value) }, clock.now());
    await store.commit(key, [store.objects.write(updated, read)]);
    return updated;
  });
}
