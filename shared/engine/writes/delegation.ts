import { findKind, type Kind } from "../../model/kind.ts";
import { keyOf, sameKey, type StoredObject } from "../../model/object.ts";

// A run acts for whoever wrote its object, `actor`, who may be an admin of only that namespace.

/**
 * An object that names `actor` as its owner was handed over by someone who may write that object.
 * Otherwise a Secret may not be deleted, because the commands queue may write any kind but Secrets.
 */
export function mayDelete(
  kinds: readonly Kind[],
  actor: StoredObject,
  object: StoredObject,
): boolean {
  if (object.metadata.ownerReferences?.some(({ uid }) => uid === actor.metadata.uid)) return true;
  // A deletion grants nothing, so it needs no more right than leaving the object as it is.
  return mayWrite(kinds, actor, object, object) && !findKind(kinds, keyOf(object))?.secret;
}

export function mayWrite(
  kinds: readonly Kind[],
  actor: StoredObject,
  object: StoredObject,
  live?: StoredObject,
): boolean {
  const key = keyOf(object);
  if (sameKey(key, keyOf(actor))) return true;
  if (key.namespace !== keyOf(actor).namespace) return false;
  return findKind(kinds, key)?.privilege?.(object, live) === undefined;
}
