import { isDeepStrictEqual } from "node:util";
import { MAX_MANAGED_FIELDS_BYTES, nestsTooDeeply } from "../admission/limits.ts";
import { fieldAt, textAt } from "../json/json-values.ts";
import type { Kind } from "../kind.ts";
import type { StoredObject } from "../object.ts";
import { Changes, type Revision } from "./changes.ts";
import { isEmpty, NO_FIELDS, union } from "./field-set.ts";
import { identityOf, isReset, ownersOf, parseOwners, withOwners } from "./owners.ts";
import type { Owner, Writer } from "./owners.ts";
import { TrackedPart } from "./tracked.ts";

/**
 * `next`, with the owners that follow from any write but an apply: the writer takes the fields that it
 * changes. An object that is stored without owners stays so. Returns `live` if nothing changes.
 */
export function recordUpdate(kind: Kind, revision: Revision, writer: Writer): StoredObject {
  const { live, requested, next } = revision;
  const given = writer.subresource ? undefined : givenOwners(revision);
  if (next === live && !given) return live;
  const before = given ?? ownersOf(live);
  const apiVersion = textAt(requested, "apiVersion") ?? next.apiVersion;
  const changes = new Changes(new TrackedPart(kind, writer.subresource, apiVersion), revision);
  const isTracked = !live || before.length > 0;
  const owners = isTracked ? ownersAfter(before, changes, { ...writer, apiVersion }) : [];

  const recorded = withOwners(next, owners);
  // Tracking is never why a write is refused.
  if (hasTooManyFields(recorded)) return withOwners(next, []);
  return next === live && isDeepStrictEqual(recorded.metadata, live.metadata) ? live : recorded;
}

/** They nest deeper than the fields that they name, and every later edit brings them to admission. */
export function hasTooManyFields({ metadata: { managedFields = [] } }: StoredObject): boolean {
  const size = Buffer.byteLength(JSON.stringify(managedFields));
  return size > MAX_MANAGED_FIELDS_BYTES || nestsTooDeeply({ metadata: { managedFields } });
}

function ownersAfter(
  before: Owner[],
  changes: Changes,
  writer: Writer & { apiVersion: string },
): Owner[] {
  const owners = new Map(before.map((owner) => [identityOf(owner), changes.leftTo(owner)]));
  if (!isEmpty(changes.taken)) {
    const updater = { ...writer, operation: "Update" as const };
    const kept = owners.get(identityOf(updater))?.fields ?? NO_FIELDS;
    owners.set(identityOf(updater), { ...updater, fields: union(kept, changes.taken) });
  }
  return [...owners.values()];
}

/**
 * The owners that the request puts in place of the live ones, as kubectl and Flux do to take over from
 * client-side apply. As in Kubernetes, a list that cannot be read is ignored.
 */
function givenOwners({ live, requested }: Revision): Owner[] | undefined {
  const entries = fieldAt(requested, ["metadata", "managedFields"]);
  if (!live || isDeepStrictEqual(entries, live.metadata.managedFields)) return undefined;
  return isReset(entries) ? [] : parseOwners(entries);
}
