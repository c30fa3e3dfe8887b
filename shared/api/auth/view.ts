import { isDeepStrictEqual } from "node:util";
import type { ControlPlane } from "../../engine/control-plane.ts";
import { findKind, type Kind } from "../../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import type { Planner } from "../plan.ts";
import { StatusError } from "../status.ts";
import { approvedBy } from "./approval.ts";
import type { Caller } from "./caller.ts";

/** The control plane as a caller sees it. Every read goes through this, so none can leak a Secret. */
export function viewFor(
  caller: Caller,
  plane: ControlPlane,
  kinds: readonly Kind[],
  onSecretShown: () => void,
): ControlPlane {
  const visible = (object: StoredObject): StoredObject => {
    const key = keyOf(object);
    if (!findKind(kinds, key)?.secret) return object;
    if (!caller.is("admin", key.namespace)) return withoutSecrets(object);
    onSecretShown();
    return object;
  };
  return {
    async get(key) {
      const object = await plane.get(key);
      return object && visible(object);
    },
    async list(query) {
      const page = await plane.list(query);
      return { ...page, items: page.items.map(visible) };
    },
    storedTypes: () => plane.storedTypes(),
    save: (object) => plane.save(object),
    advise: (object) => plane.advise(object),
    protectedInCascade: (object) => plane.protectedInCascade(object),
    review: (object, previous) => plane.review(object, previous),
    deletionRefusal: (object) => plane.deletionRefusal(object),
    conflicts: (edited, previous) => plane.conflicts(edited, previous),
    preview: (objects, options) => plane.preview(objects, options),
    previewDeletion: (objects) => plane.previewDeletion(objects),
    reconcile: (key) => plane.reconcile(key),
    runs: (key) => plane.runs(key),
    events: (key) => plane.events(key),
    listEvents: (query) => plane.listEvents(query),
  };
}

/** A plan signs in to Azure with the identities in its list, so it takes the rights to apply that list. */
export function plannerFor(caller: Caller, plane: ControlPlane, kinds: readonly Kind[]): Planner {
  return {
    get(key) {
      caller.require("admin", key.namespace, "a plan");
      return plane.get(key);
    },
    async preview(objects, options) {
      const planned: StoredObject[] = [];
      for (const object of objects) {
        const previous = await plane.get(keyOf(object));
        const next = await approvedBy(caller, kinds, plane, { object, previous, others: objects });
        if (!isDeepStrictEqual(next, previous)) requireRightToWrite(caller, kinds, next, previous);
        planned.push(next);
      }
      return plane.preview(planned, options);
    },
  };
}

export function requireRightToWrite(
  caller: Caller,
  kinds: readonly Kind[],
  object: StoredObject,
  previous: StoredObject | undefined,
): void {
  const key = keyOf(object);
  caller.require("admin", key.namespace);
  const kind = findKind(kinds, key);
  if (kind?.readOnly) {
    throw new StatusError("Forbidden", `${describeKey(key)} is read-only: ${kind.readOnly}`);
  }
  const privilege = kind?.privilege?.(object, previous);
  if (privilege) caller.require("admin", "", privilege);
}

/** An allow-list. kubectl copies a Secret's data into an annotation, and managed fields name its keys. */
function withoutSecrets({ apiVersion, kind, metadata, type, status }: StoredObject): StoredObject {
  const { annotations: _annotations, managedFields: _owners, ...shown } = metadata;
  return { apiVersion, kind, metadata: shown, type, status };
}
