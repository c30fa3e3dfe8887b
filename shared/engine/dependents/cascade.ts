import { keyOf, type StoredObject } from "../../model/object.ts";
import type { Removal } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { objectAccess } from "../writes/object-access.ts";
import { hasStayingOwner, ownersOf, type Referrer } from "./references.ts";
import { deleteIf } from "../writes/save-object.ts";

/**
 * Deletes those of a removed object's referrers that it was the last owner of. Only a removal sets
 * this off, never an owner's absence: an export from another cluster names owners that were never here.
 */
export async function deleteLeftovers(
  environment: Environment,
  { uid, orphans }: Removal,
  referrers: Referrer[],
): Promise<void> {
  const isLeftOver = async (object: StoredObject): Promise<boolean> =>
    ownersOf(environment, object).some(({ ownerUid }) => ownerUid === uid) &&
    !(await hasLivingOwner(environment, object)) &&
    (await objectAccess(environment).protectedInCascade(object)).length === 0;
  const owned = referrers.filter(({ references }) =>
    references.some(({ ownerUid }) => ownerUid === uid),
  );
  await Promise.all(
    owned.map(({ object }) => deleteIf(environment, keyOf(object), isLeftOver, { orphans })),
  );
}

/** A named owner that is being deleted still counts, because its own removal comes back here. */
async function hasLivingOwner(environment: Environment, object: StoredObject): Promise<boolean> {
  for (const { target, ownerUid } of ownersOf(environment, object)) {
    const owner = await environment.store.objects.get(target);
    if (owner && owner.metadata.uid === ownerUid) return true;
  }
  return hasStayingOwner(environment, keyOf(object));
}
