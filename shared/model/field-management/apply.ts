import { isDeepStrictEqual } from "node:util";
import { MAX_PROBLEMS } from "../admission/limits.ts";
import { plainData } from "../admission/plain-data.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import type { Kind } from "../kind.ts";
import type { Manifest, StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { Changes } from "./changes.ts";
import { sharedWithTopology } from "./class-fields.ts";
import { appliedClientSide, KUBECTL, withCurrentRecord } from "./client-side.ts";
import { appliedFields, compare } from "./compare.ts";
import { conflictsWith, type Conflicts } from "./conflicts.ts";
import { difference, fieldsAt, isEmpty, isSameSet, NO_FIELDS } from "./field-set.ts";
import { keyProblems, merge } from "./merge.ts";
import { identityOf, ownersOf, withOwners, type Owner, type Writer } from "./owners.ts";
import { prune } from "./prune.ts";
import { TrackedPart } from "./tracked.ts";

export interface Applier extends Writer {
  /** Take the fields that others own, instead of failing. */
  force?: boolean | undefined;
}

/** `next` is the live object itself if neither it nor its owners change. */
export type Recorded = { ok: true; next: StoredObject } | { ok: false; conflicts: Conflicts };

export type MergedApply =
  | { ok: false; problems: Problem[] }
  | {
      ok: true;
      /** The whole document to admit, in the manifest's version. */
      document: JsonObject;
      /** Gives the object that admission made of `document` its owners. */
      record(next: StoredObject): Recorded;
    };

const BEFORE_FIRST_APPLY = "before-first-apply";
const METADATA = fieldsAt(["metadata"]);

/**
 * Server-side apply: lays the manifest over the live object, and removes what this manager applied
 * last time and nobody owns any more. Conflicts are judged after admission, on the values as stored.
 */
export function mergeApply(
  kind: Kind,
  given: Manifest,
  live: StoredObject | undefined,
  { force, ...writer }: Applier,
): MergedApply {
  const { data, problems: dataProblems } = plainData(given);
  const manifest = data as Manifest;
  const part = new TrackedPart(kind, writer.subresource, manifest.apiVersion);
  const applied = part.of(manifest);
  const problems = [...dataProblems, ...keyProblems(applied.value, applied.type)];
  if (problems.length > 0) return { ok: false, problems: problems.slice(0, MAX_PROBLEMS) };

  const fields = { ...difference(appliedFields(applied), METADATA), isMember: false };
  const applier: Owner = { ...writer, operation: "Apply", apiVersion: part.apiVersion, fields };
  const owners = live ? ownersBefore(part, live, writer) : [];
  const last = owners.find((owner) => identityOf(owner) === identityOf(applier));
  const others = owners.filter((owner) => owner !== last);
  const both = merge(part.of(live).value, applied.value, applied.type);
  const merged = part.replacedIn(live ?? manifest, both);
  const requested = last ? prune(part, merged, last, [...others, applier]) : merged;
  const isKubectl = writer.manager === KUBECTL && !writer.subresource;

  function record(next: StoredObject): Recorded {
    const changes = new Changes(part, { live, requested, next });
    const allowed = isKubectl && live ? appliedClientSide(part, live) : NO_FIELDS;
    const disputed = (force ? [] : others)
      .map((owner) => ({ ...owner, fields: difference(changes.takenFrom(owner), allowed) }))
      .filter((owner) => !isEmpty(owner.fields));
    if (disputed.length > 0) return { ok: false, conflicts: conflictsWith(disputed) };

    const isRepeat =
      next === live && last?.apiVersion === applier.apiVersion && isSameSet(last.fields, fields);
    const left = others.map((owner) => changes.leftTo(owner));
    const recorded = withOwners(next, [...left, isRepeat ? last : applier]);
    const isSame = next === live && isDeepStrictEqual(recorded.metadata, live.metadata);
    return { ok: true, next: isSame ? live : recorded };
  }

  const document = isKubectl ? withCurrentRecord(requested, manifest, live) : requested;
  // Admission takes from a status only what the kind lets a manifest supply.
  const status = writer.subresource ? {} : { status: manifest["status"] };
  return { ok: true, document: { ...document, ...status }, record };
}

/** Tracking starts with the first apply, which must not silently overwrite what is there. */
function ownersBefore(part: TrackedPart, live: StoredObject, writer: Writer): Owner[] {
  const owners = ownersOf(live);
  if (owners.length > 0) return owners;
  // Flux takes this owner's fields over, and its next apply would then remove Slipway's finalizers.
  const finalizers = live.metadata.finalizers?.filter((name) => !name.startsWith("slipway.dev/"));
  const metadata = { ...live.metadata, finalizers: finalizers?.length ? finalizers : undefined };
  const { changed: fields } = compare(part.of(undefined), part.of({ ...live, metadata }));
  const subresource = writer.subresource === "status" ? writer.subresource : undefined;
  const { apiVersion } = part;
  const { time } = writer;
  const manager = BEFORE_FIRST_APPLY;
  const first: Owner = { manager, operation: "Update", apiVersion, time, subresource, fields };
  return subresource ? [first] : sharedWithTopology(part, live, first);
}
