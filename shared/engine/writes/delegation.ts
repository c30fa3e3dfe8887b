import { findKind, type Kind } from "../../model/kind.ts";
import { describeKey, keyOf, sameKey, type StoredObject } from "../../model/object.ts";
import { Blocked } from "../blocked.ts";
import type { ObjectAccess } from "../pipeline.ts";

// A run acts for whoever wrote its object, who may be an admin of no more than its namespace.

/** What the run of `actor` may do with other objects. Anything more throws Blocked. */
export function onBehalfOf(
  actor: StoredObject,
  objects: ObjectAccess,
  kinds: readonly Kind[],
): ObjectAccess {
  const refusal = (verb: string, object: StoredObject): Blocked =>
    new Blocked(
      "Forbidden",
      `${describeKey(keyOf(actor))} may not ${verb} ${describeKey(keyOf(object))}, which takes more rights than its own author needs; remove the reference to it`,
    );
  return {
    ...objects,
    async save(object) {
      if (!mayWrite(kinds, actor, object)) throw refusal("write", object);
      return objects.save(object);
    },
    async delete(key, owner) {
      const object = await objects.get(key);
      if (!object) return;
      if (!mayDelete(kinds, actor, object)) throw refusal("delete", object);
      await objects.delete(key, owner);
    },
  };
}

/**
 * An object that names `actor` as its owner was given to it by someone who may write that object.
 * Otherwise Secrets are out of reach too, because the commands queue is an admin of all but them.
 */
export function mayDelete(
  kinds: readonly Kind[],
  actor: StoredObject,
  object: StoredObject,
): boolean {
  if (object.metadata.ownerReferences?.some(({ uid }) => uid === actor.metadata.uid)) return true;
  return mayWrite(kinds, actor, object) && !findKind(kinds, keyOf(object))?.secret;
}

function mayWrite(kinds: readonly Kind[], actor: StoredObject, object: StoredObject): boolean {
  const key = keyOf(object);
  if (sameKey(key, keyOf(actor))) return true;
  const privilege = findKind(kinds, key)?.privilege?.(object);
  return key.namespace === keyOf(actor).namespace && privilege === undefined;
}
