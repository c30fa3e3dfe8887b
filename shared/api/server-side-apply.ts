import type { MergedApply } from "../model/field-management/apply.ts";
import { hasTooManyFields } from "../model/field-management/update.ts";
import type { JsonObject } from "../model/json/merge-patch.ts";
import { apiVersionOf, type Kind } from "../model/kind.ts";
import type { Manifest, StoredObject } from "../model/object.ts";
import { sizeErrorOf } from "../store/row-format.ts";
import { metadataOf } from "./preconditions.ts";
import { fieldConflicts, tooLargeToStore } from "./status.ts";
import type { Target } from "./target.ts";

const TOO_MANY_FIELDS =
  "its managed fields would be too large or nest too deeply; use fewer field managers, or apply it client-side";

/** The document with the identity that the request's path gives it. */
export function manifestFor(target: Target, document: JsonObject): Manifest {
  const { kind, version, name, namespace } = target;
  const metadata = { ...metadataOf(document), name, namespace: namespace || undefined };
  return { ...document, apiVersion: apiVersionOf(kind, version), kind: kind.kind, metadata };
}

/** Records an apply's owners, or throws. Unlike another write, an apply cannot do without them. */
export function trackerOf(
  kind: Kind,
  merged: MergedApply & { ok: true },
): (next: StoredObject) => StoredObject {
  return (next) => {
    const recorded = merged.record(next);
    if (!recorded.ok) throw fieldConflicts(recorded.conflicts);
    const tooLarge = hasTooManyFields(recorded.next)
      ? TOO_MANY_FIELDS
      : sizeErrorOf(recorded.next)?.message;
    if (tooLarge) throw tooLargeToStore(kind, next.metadata.name, tooLarge);
    return recorded.next;
  };
}

/** Flux tells that a dry run would create an object by its having no resourceVersion. */
export function withoutBlankVersion(object: StoredObject): StoredObject {
  const { resourceVersion, ...metadata } = object.metadata;
  return resourceVersion ? object : ({ ...object, metadata } as StoredObject);
}
