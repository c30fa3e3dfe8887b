import { CHANGED_BY } from "../annotations.ts";
import { withoutManagedFields } from "../field-management/tracked.ts";
import { asStored, fieldAt, isAsStored } from "../json/json-values.ts";
import { converted, isReconciled, type Kind } from "../kind.ts";
import { mergePatch, patchAt, type JsonObject } from "../json/merge-patch.ts";
import type { Manifest, Metadata, StoredObject } from "../object.ts";
import { suppliedStatus } from "./supplied-status.ts";
import { appliedVersion } from "./three-way.ts";

/** The metadata that the server gives a new object. */
export type Origin = Pick<StoredObject["metadata"], "uid" | "creationTimestamp">;

/** An admitted object as it is first stored. */
export function firstRevision(kind: Kind, admitted: Manifest, origin: Origin): StoredObject {
  const metadata = withFinalizer(kind, admitted.metadata);
  return { ...admitted, metadata: { ...metadata, ...origin, generation: 1, resourceVersion: "" } };
}

/**
 * The stored object after an admitted edit, or undefined if the edit changes nothing. The object
 * moves to the edit's apiVersion, unless only metadata or replicas change: then it keeps its stored
 * version, because a conversion could alter fields that nobody edited.
 */
export function nextRevision(
  kind: Kind,
  admitted: Manifest,
  stored: StoredObject,
): StoredObject | undefined {
  if (admitted.apiVersion === stored.apiVersion) return revisionAfter(kind, admitted, stored);
  const live = asIfWrittenIn(kind, stored, admitted.apiVersion);
  const next = revisionAfter(kind, admitted, live);
  if (!next) return undefined;

  const isMigration =
    appliedVersion(next) === next.apiVersion && appliedVersion(live) !== next.apiVersion;
  const rescaled = (object: StoredObject): StoredObject => withReplicasOf(kind, next, object);
  if (isMigration || !sameJson(contentOf(next), contentOf(rescaled(live)))) return next;
  return { ...rescaled(stored), metadata: converted(kind, next, stored.apiVersion).metadata };
}

/** Versions may differ in their defaults, and that is no change. */
function asIfWrittenIn(kind: Kind, stored: StoredObject, apiVersion: string): StoredObject {
  const live = converted(kind, stored, apiVersion);
  return { ...live, ...kind.defaults?.(live, live), metadata: live.metadata };
}

function withReplicasOf({ scale }: Kind, source: StoredObject, object: StoredObject): StoredObject {
  const replicas = scale && fieldAt(source, scale.desired);
  if (!scale || typeof replicas !== "number") return object;
  return { ...object, ...mergePatch(contentOf(object), patchAt(scale.desired, replicas)) };
}

function revisionAfter(
  kind: Kind,
  admitted: Manifest,
  live: StoredObject,
): StoredObject | undefined {
  const { uid, creationTimestamp, deletionTimestamp, resourceVersion, generation } = live.metadata;
  const { managedFields } = live.metadata;
  const next: StoredObject = {
    ...admitted,
    metadata: {
      // Once deletion has begun, removing the finalizer is how a user gives up on the clean-up.
      ...(deletionTimestamp ? admitted.metadata : withFinalizer(kind, admitted.metadata, live)),
      uid,
      creationTimestamp,
      generation: sameJson(contentOf(admitted), contentOf(live)) ? generation : generation + 1,
      resourceVersion,
      ...(deletionTimestamp && { deletionTimestamp }),
      ...(managedFields && { managedFields }),
    },
  };
  const changedBy = live.metadata.annotations?.[CHANGED_BY];
  if (changedBy)
    next.metadata.annotations = { ...next.metadata.annotations, [CHANGED_BY]: changedBy };
  const { status: supplied } = suppliedStatus(kind, admitted);
  const status = supplied ? { ...(live["status"] as JsonObject), ...supplied } : live["status"];
  if (status !== undefined) next["status"] = status;
  const keepsStatus = !supplied || sameJson({ status }, { status: live["status"] });
  // Both have the same managed fields, which are most of an object's metadata.
  const isSame = sameJson(withoutManagedFields(next).metadata, withoutManagedFields(live).metadata);
  return keepsStatus && isSame ? undefined : next;
}

function withFinalizer(kind: Kind, metadata: Metadata, live?: StoredObject): Metadata {
  const { finalizer } = kind;
  const { finalizers = [] } = metadata;
  if (finalizer === undefined || finalizers.includes(finalizer)) return metadata;
  if (!isReconciled(kind, live)) return metadata;
  return { ...metadata, finalizers: [...finalizers, finalizer] };
}

function contentOf(object: Manifest): JsonObject {
  const { apiVersion: _apiVersion, metadata: _metadata, status: _status, ...content } = object;
  return content;
}

/** Compares as stored, where a field that defaulting left undefined is absent. */
function sameJson(a: object, b: object): boolean {
  return isAsStored(a, asStored(b));
}
