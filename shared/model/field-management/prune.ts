import type { JsonObject } from "../json/merge-patch.ts";
import { compare } from "./compare.ts";
import { difference, fieldsAt, intersection, isEmpty, union, unionOf } from "./field-set.ts";
import type { FieldSet } from "./field-set.ts";
import type { Owner } from "./owners.ts";
import { withNamedParents, withoutFields } from "./remove.ts";
import type { TrackedPart } from "./tracked.ts";

/** Slipway keeps things here that nobody owns, such as its finalizer, so these never go as a whole. */
export const SHARED_PARENTS = fieldsAt(
  ["spec"],
  ["status"],
  ["metadata"],
  ...["labels", "annotations", "finalizers", "ownerReferences"].map((name) => ["metadata", name]),
);

/** The merged document without what `last` applied and none of `owners` has now. */
export function prune(
  part: TrackedPart,
  merged: JsonObject,
  last: Owner,
  owners: Owner[],
): JsonObject {
  const ownedIn = (apiVersion: string): FieldSet => {
    const inVersion = owners.filter((owner) => part.versionFor(owner) === apiVersion);
    const fields = unionOf(inVersion.map((owner) => owner.fields));
    return union(withNamedParents(fields, part.of(merged, apiVersion).type), SHARED_PARENTS);
  };
  const without = (fields: FieldSet, apiVersion: string): JsonObject =>
    part.replacedIn(merged, withoutFields(part.of(merged, apiVersion), fields), apiVersion);
  const missingFrom = (document: JsonObject, apiVersion: string): FieldSet =>
    compare(part.of(merged, apiVersion), part.of(document, apiVersion)).removed;

  const version = part.versionFor(last);
  const applied = withNamedParents(last.fields, part.of(merged, version).type);
  let dropped = difference(applied, ownedIn(version));
  // A field may have another name in another owner's version. Only converting the object tells which.
  for (const other of new Set(owners.map((owner) => part.versionFor(owner)))) {
    if (other === version || isEmpty(dropped)) continue;
    const unowned = difference(missingFrom(without(dropped, version), other), ownedIn(other));
    dropped = intersection(dropped, missingFrom(without(unowned, other), version));
  }
  if (isEmpty(dropped)) return merged;
  const pruned = without(dropped, version);
  return part.replacedIn(merged, part.of(pruned).value);
}
