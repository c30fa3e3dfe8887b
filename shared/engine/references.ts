import { findKind, type Reference } from "../objects/kind.ts";
import { keyOf, sameKey, type ObjectKey, type StoredObject } from "../objects/object.ts";
import type { Environment } from "./environment.ts";
import type { ObjectReader } from "./pipeline.ts";

export interface Referrer {
  object: StoredObject;
  /** Its references to the object in question. */
  references: Reference[];
}

export function referencesOf(
  { kinds }: Environment,
  object: StoredObject | undefined,
): Reference[] {
  return (object && findKind(kinds, keyOf(object))?.references?.(object)) ?? [];
}

/** One page of the objects that refer to a target, each checked against the object itself. */
export async function referrersOf(
  environment: Environment,
  target: ObjectKey,
  from?: string,
): Promise<{ referrers: Referrer[]; next: string | undefined }> {
  const { store, clock } = environment;
  const { entries, next } = await store.references.page(target, from);
  const checked = entries.map(async (entry): Promise<Referrer[]> => {
    const object = await store.objects.get(entry.referrer);
    const references = referencesOf(environment, object).filter((reference) =>
      sameKey(reference.target, target),
    );
    if (object && references.length > 0) return [{ object, references }];
    await store.references.prune(target, entry, clock.now());
    return [];
  });
  return { referrers: (await Promise.all(checked)).flat(), next };
}

export async function* allReferrersOf(
  environment: Environment,
  target: ObjectKey,
): AsyncGenerator<Referrer> {
  let from: string | undefined;
  do {
    const page = await referrersOf(environment, target, from);
    yield* page.referrers;
    from = page.next;
  } while (from !== undefined);
}

export function objectReader(environment: Environment): ObjectReader {
  return {
    get: (key) => environment.store.objects.get(key),
    async *referrers(key) {
      for await (const { object } of allReferrersOf(environment, key)) yield object;
    },
  };
}
