import { CHANGED_BY } from "../objects/annotations.ts";
import { asStored, isAsStored } from "../objects/json-values.ts";
import type { Kind } from "../objects/kind.ts";
import type { JsonObject } from "../objects/merge-patch.ts";
import type { Manifest, Metadata, StoredObject } from "../objects/object.ts";

/** An admitted object as it is first stored. */
export function firstRevision(
  kind: Kind,
  admitted: Manifest,
  origin: { uid: string; creationTimestamp: string },
): StoredObject {
  const metadata = withFinalizer(kind, admitted.metadata);
  return { ...admitted, metadata: { ...metadata, ...origin, generation: 1, resourceVersion: "" } };
}

/** What an admitted object makes of the live one, or undefined if it changes nothing. */
export function nextRevision(
  kind: Kind,
  admitted: Manifest,
  live: StoredObject,
): StoredObject | undefined {
  const { uid, creationTimestamp, deletionTimestamp, resourceVersion, generation } = live.metadata;
  const next: StoredObject = {
    ...admitted,
    metadata: {
      // Once deletion has begun, removing the finalizer is how a user gives up on the clean-up.
      ...(deletionTimestamp ? admitted.metadata : withFinalizer(kind, admitted.metadata)),
      uid,
      creationTimestamp,
      generation: sameJson(contentOf(admitted), contentOf(live)) ? generation : generation + 1,
      resourceVersion,
      ...(deletionTimestamp && { deletionTimestamp }),
    },
  };
  const changedBy = live.metadata.annotations?.[CHANGED_BY];
  if (changedBy)
    next.metadata.annotations = { ...next.metadata.annotations, [CHANGED_BY]: changedBy };
  if (live["status"] !== undefined) next["status"] = live["status"];
  return sameJson(next.metadata, live.metadata) ? undefined : next;
}

function withFinalizer({ finalizer }: Kind, metadata: Metadata): Metadata {
  const { finalizers = [] } = metadata;
  if (finalizer === undefined || finalizers.includes(finalizer)) return metadata;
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
