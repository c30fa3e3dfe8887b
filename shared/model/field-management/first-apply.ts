import type { Kind } from "../kind.ts";
import type { StoredObject } from "../object.ts";
import { sharedWithTopology } from "./class-fields.ts";
import { compare } from "./compare.ts";
import { intersection, union, type FieldSet } from "./field-set.ts";
import { ownersOf, type Owner } from "./owners.ts";
import { withoutRecorded } from "./recorded.ts";
import { TrackedPart } from "./tracked.ts";

const BEFORE_FIRST_APPLY = "before-first-apply";

/** An untracked object is tracked from its first apply, which must not silently overwrite it. */
export function ownersBeforeApply(kind: Kind, live: StoredObject, applier: Owner): Owner[] {
  const owners = ownersOf(live);
  if (owners.length > 0) return owners;
  const { apiVersion, time } = applier;
  const ownerOf = (part: TrackedPart): Owner => {
    const fields = usersFields(part, live, applier);
    return { manager: BEFORE_FIRST_APPLY, operation: "Update", apiVersion, time, fields };
  };
  const main = new TrackedPart(kind, undefined, apiVersion);
  const first = sharedWithTopology(main, live, ownerOf(main));
  const { subresource } = applier;
  if (subresource !== "status") return first;
  return [...first, { ...ownerOf(new TrackedPart(kind, subresource, apiVersion)), subresource }];
}

/**
 * Flux takes over all that `before-first-apply` owns, and then removes what its manifest lacks. So
 * what a job or an operator may have recorded counts as the user's only if the manifest has it too.
 */
function usersFields(part: TrackedPart, live: StoredObject, applier: Owner): FieldSet {
  const fieldsOf = (object: StoredObject): FieldSet =>
    compare(part.of(undefined), part.of(object)).changed;
  return union(fieldsOf(withoutRecorded(live)), intersection(applier.fields, fieldsOf(live)));
}
