import { timestamp } from "../runtime/clock.ts";
import type { StoredObject } from "./object.ts";

/** As in Kubernetes, deletion starts a new generation. The object stays until it has no finalizer. */
export function markedForDeletion(object: StoredObject, now: number): StoredObject {
  const { metadata } = object;
  const marks = { deletionTimestamp: timestamp(now), generation: metadata.generation + 1 };
  return { ...object, metadata: { ...metadata, ...marks } };
}

/** The object is being deleted and has no finalizer left, so it is removed instead of stored. */
export function isFinalized({ metadata }: StoredObject): boolean {
  return metadata.deletionTimestamp !== undefined && !metadata.finalizers?.length;
}

export function withFinalizer(object: StoredObject, finalizer: string): StoredObject {
  const finalizers = [...new Set([...(object.metadata.finalizers ?? []), finalizer])];
  return { ...object, metadata: { ...object.metadata, finalizers } };
}

export function withoutFinalizer(object: StoredObject, finalizer: string): StoredObject {
  const others = object.metadata.finalizers?.filter((other) => other !== finalizer);
  // An empty list would show in an export, and applying that during a deletion would end the clean-up.
  const finalizers = others?.length ? others : undefined;
  return { ...object, metadata: { ...object.metadata, finalizers } };
}
