import type { StoredObject } from "../object.ts";

/**
 * The objects in an order in which they can be stored: each after its owners, and otherwise as
 * given. If references go round in a circle, the first of those objects comes last.
 */
export function ownersFirst(objects: readonly StoredObject[]): StoredObject[] {
  const byUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  const seen = new Set<StoredObject>();
  const ordered: StoredObject[] = [];
  const visit = (object: StoredObject | undefined): void => {
    if (!object || seen.has(object)) return;
    seen.add(object);
    for (const { uid } of object.metadata.ownerReferences ?? []) visit(byUid.get(uid));
    ordered.push(object);
  };
  objects.forEach(visit);
  return ordered;
}
