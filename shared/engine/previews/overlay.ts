import { declaredReferences, findKind, type Kind } from "../../model/kind.ts";
import { keyOf, sameKey, type StoredObject } from "../../model/object.ts";
import { partitionOf } from "../../store/keys.ts";
import { referencesOf } from "../dependents/references.ts";
import type { ObjectReader } from "../pipeline.ts";

export const NO_OBJECTS: ObjectReader = {
  get: async () => undefined,
  async *referrers() {},
};

/** The objects as they would be once these were stored. */
export function overlay(
  kinds: readonly Kind[],
  stored: ObjectReader,
  objects: StoredObject[],
): ObjectReader {
  const byKey = new Map(objects.map((object) => [partitionOf(keyOf(object)), object]));
  const byTarget = new Map<string, Set<StoredObject>>();
  for (const object of byKey.values()) {
    for (const target of referencesOf({ kinds }, object).map((each) => partitionOf(each.target))) {
      byTarget.set(target, (byTarget.get(target) ?? new Set<StoredObject>()).add(object));
    }
  }
  return {
    get: async (key) => byKey.get(partitionOf(key)) ?? stored.get(key),
    async *referrers(key) {
      for await (const object of stored.referrers(key)) {
        if (!byKey.has(partitionOf(keyOf(object)))) yield object;
      }
      yield* byTarget.get(partitionOf(key)) ?? [];
    },
    async *list(scope) {
      for await (const object of stored.list?.(scope) ?? []) {
        yield byKey.get(partitionOf(keyOf(object))) ?? object;
      }
    },
  };
}

/** Reads each object once, however many others share it, as many Clusters share a ClusterClass. */
export function cachedGet(objects: Pick<ObjectReader, "get">): ObjectReader["get"] {
  const reads = new Map<string, Promise<StoredObject | undefined>>();
  return (key) => {
    const read = reads.get(partitionOf(key)) ?? objects.get(key);
    reads.set(partitionOf(key), read);
    return read;
  };
}

/** The objects that a change to these would wake: their watchers, followed through `relaysChanges`. */
export async function watchersOf(
  kinds: readonly Kind[],
  objects: ObjectReader,
  changed: StoredObject[],
): Promise<StoredObject[]> {
  const watchers = new Map<string, StoredObject>();
  // A map's iterator also visits what is added on the way, and each key only once.
  const sources = new Map(changed.map((object) => [partitionOf(keyOf(object)), keyOf(object)]));
  for (const source of sources.values()) {
    for await (const object of objects.referrers(source)) {
      const references = declaredReferences(kinds, object);
      if (!references.some(({ target, watches }) => watches && sameKey(target, source))) continue;
      const key = keyOf(object);
      watchers.set(partitionOf(key), object);
      if (findKind(kinds, key)?.relaysChanges) sources.set(partitionOf(key), key);
    }
  }
  return [...watchers.values()];
}

/** The existing objects that a change to this one informs, as a Cluster does its infrastructure. */
export async function informedBy(
  kinds: readonly Kind[],
  objects: ObjectReader,
  object: StoredObject,
): Promise<StoredObject[]> {
  const informed = declaredReferences(kinds, object).filter(({ informs }) => informs);
  const found = await Promise.all(informed.map(({ target }) => objects.get(target)));
  return found.filter((other) => other !== undefined);
}
