import { declaredReferences, type Kind } from "../objects/kind.ts";
import { keyOf, sameKey, type ObjectKey, type StoredObject } from "../objects/object.ts";
import { partitionOf } from "../store/keys.ts";
import type { ObjectReader } from "./pipeline.ts";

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
  const refersTo = (object: StoredObject, key: ObjectKey): boolean =>
    declaredReferences(kinds, object).some(({ target }) => sameKey(target, key));
  return {
    get: async (key) => byKey.get(partitionOf(key)) ?? stored.get(key),
    async *referrers(key) {
      for await (const object of stored.referrers(key)) {
        if (!byKey.has(partitionOf(keyOf(object)))) yield object;
      }
      yield* objects.filter((object) => refersTo(object, key));
    },
  };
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
