import { nestsTooDeeply } from "../admission/limits.ts";
import { LAST_RENDERED } from "../annotations.ts";
import { isCluster } from "../cluster-api/cluster.ts";
import { mergePatch, type JsonObject } from "../json/merge-patch.ts";
import { parseObject } from "../json/parse-object.ts";
import { converted, type Kind } from "../kind.ts";
import type { Manifest, StoredObject } from "../object.ts";
import { appliedFields, compare } from "./compare.ts";
import { childOf, difference, fieldsAt, fieldSet, intersection } from "./field-set.ts";
import { isEmpty, unionOf, type FieldSet } from "./field-set.ts";
import { merge } from "./merge.ts";
import { ownersOf, withOwners, type Owner } from "./owners.ts";
import { withoutFields } from "./remove.ts";
import { TrackedPart } from "./tracked.ts";

// A topology merges by its own record of what it rendered, which objects had before they had owners.
// These make that look, to everyone else, like a forced server-side apply of what it rendered.

export const TOPOLOGY_MANAGER = "slipway-topology";

const METADATA = fieldsAt(["metadata"]);

/** The class owns all that it has rendered, and shares that only with other appliers. */
export function withClassOwner(kind: Kind, object: StoredObject, time: string): StoredObject {
  const owners = ownersOf(object);
  const ofClass = classOwner(new TrackedPart(kind, undefined, object.apiVersion), object, time);
  if (owners.length === 0 || !ofClass) return object;
  const others = owners
    .filter(({ manager }) => manager !== TOPOLOGY_MANAGER)
    .map((owner) => (owner.operation === "Apply" ? owner : without(owner, [ofClass])));
  return withOwners(object, [...others, ofClass]);
}

/**
 * `first` owns an object that was not tracked. This gives the topology what it is known to have
 * written there, so that a conflict names it, and no tool takes those fields for its user's.
 */
export function sharedWithTopology(part: TrackedPart, live: StoredObject, first: Owner): Owner[] {
  const owners = [classOwner(part, live, first.time), referencesOwner(part, live, first)];
  const known = owners.filter((owner) => owner !== undefined);
  return [without(first, known), ...known];
}

/** The document, with whatever it removes from `live` that a user's server-side apply owns. */
export function keepingApplied(kind: Kind, document: JsonObject, live: StoredObject): JsonObject {
  const isUsers = ({ manager, operation }: Pick<Owner, "manager" | "operation">): boolean =>
    operation === "Apply" && manager !== TOPOLOGY_MANAGER;
  if (!live.metadata.managedFields?.some(isUsers)) return document;
  const part = new TrackedPart(kind, undefined, String(document["apiVersion"]));
  let kept = document;
  const users = ownersOf(live).filter(isUsers);
  for (const version of new Set(users.map((owner) => part.versionFor(owner)))) {
    const inVersion = users.filter((owner) => part.versionFor(owner) === version);
    const [before, after] = [part.of(live, version), part.of(kept, version)];
    const { removed } = compare(before, after);
    const theirs = intersection(removed, unionOf(inVersion.map(({ fields }) => fields)));
    if (isEmpty(theirs)) continue;
    const restored = merge(
      withoutFields(before, sparing(removed, theirs)),
      after.value,
      after.type,
    );
    kept = converted(kind, part.replacedIn(kept, restored, version) as Manifest, part.apiVersion);
  }
  return kept;
}

/** Without `spared`, and without the maps and items that hold those fields. */
function sparing(fields: FieldSet, spared: FieldSet): FieldSet {
  if (isEmpty(spared)) return fields;
  return fieldSet(false, fields.children, (child, step) => sparing(child, childOf(spared, step)));
}

function classOwner(part: TrackedPart, object: StoredObject, time?: string): Owner | undefined {
  const record = parseObject(object.metadata.annotations?.[LAST_RENDERED]);
  // Anyone can edit the annotation.
  if (typeof record?.["apiVersion"] !== "string" || nestsTooDeeply(record)) return undefined;
  const apiVersion = part.versionFor({ apiVersion: record["apiVersion"] });
  const ownerReferences = object.metadata.ownerReferences?.filter(({ kind }) => kind === "Cluster");
  const metadata = { annotations: { [LAST_RENDERED]: "" }, ownerReferences };
  const applied = part.of(mergePatch(record, { apiVersion, metadata }), apiVersion);
  const fields = difference(appliedFields(applied), METADATA);
  return { manager: TOPOLOGY_MANAGER, operation: "Apply", apiVersion, time, fields };
}

function referencesOwner(part: TrackedPart, live: StoredObject, first: Owner): Owner | undefined {
  if (!isCluster(live) || !live.spec.topology) return undefined;
  const { controlPlaneEndpoint, controlPlaneRef, infrastructureRef } = live.spec;
  const bare = { ...live, metadata: {}, spec: {} };
  const filled = { ...bare, spec: { controlPlaneEndpoint, controlPlaneRef, infrastructureRef } };
  const { changed: fields } = compare(part.of(bare), part.of(filled));
  return { ...first, manager: TOPOLOGY_MANAGER, fields };
}

function without(owner: Owner, others: Owner[]): Owner {
  const fields = others.reduce((rest, other) => difference(rest, other.fields), owner.fields);
  return { ...owner, fields };
}
