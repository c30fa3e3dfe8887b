import { findKind, type Reference } from "../objects/kind.ts";
import { keyOf, sameKey, type ObjectKey, type StoredObject } from "../objects/object.ts";
import type { Environment } from "./environment.ts";

const MAX_NAMED_USERS = 5;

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

/** The first few objects that keep this one in use. */
export async function usersOf(
  environment: Environment,
  object: StoredObject,
): Promise<ObjectKey[]> {
  const users: ObjectKey[] = [];
  for await (const referrer of allReferrersOf(environment, keyOf(object))) {
    if (referrer.references.some(({ protects }) => protects)) users.push(keyOf(referrer.object));
    if (users.length === MAX_NAMED_USERS) break;
  }
  return users;
}

/** What goes with an object: those that it owns, unless another that is staying owns them too. */
export async function ownedBy(
  environment: Environment,
  object: StoredObject,
): Promise<ObjectKey[]> {
  const owned: ObjectKey[] = [];
  for (const { target, owns } of referencesOf(environment, object)) {
    if (!owns || !(await environment.store.objects.get(target))) continue;
    if (!(await hasOtherOwner(environment, target, object))) owned.push(target);
  }
  return owned;
}

async function hasOtherOwner(
  environment: Environment,
  target: ObjectKey,
  owner: StoredObject,
): Promise<boolean> {
  for await (const { object, references } of allReferrersOf(environment, target)) {
    const { uid, deletionTimestamp } = object.metadata;
    const isStaying = uid !== owner.metadata.uid && !deletionTimestamp;
    if (isStaying && references.some(({ owns }) => owns)) return true;
  }
  return false;
}
