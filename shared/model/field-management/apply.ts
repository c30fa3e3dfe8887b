import { isDeepStrictEqual } from "node:util";
import { MAX_PROBLEMS } from "../admission/limits.ts";
import { plainData } from "../admission/plain-data.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import type { Kind } from "../kind.ts";
import type { Manifest, StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { Changes } from "./changes.ts";
import { appliedClientSide, KUBECTL, withCurrentRecord } from "./client-side.ts";
import { appliedFields } from "./compare.ts";
import { conflictsWith, type Conflicts } from "./conflicts.ts";
import { difference, fieldsAt, isEmpty, isSameSet, NO_FIELDS } from "./field-set.ts";
import { ownersBeforeApply } from "./first-apply.ts";
import { keyProblems, merge } from "./merge.ts";
import { identityOf, withOwners, type Owner, type Writer } from "./owners.ts";
import { prune, SHARED_PARENTS } from "./prune.ts";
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
  const owners = live ? ownersBeforeApply(kind, live, applier) : [];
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
    // As in Kubernetes, whoever made one of these still owns it when an apply has emptied it.
    const left = others.map((owner) => changes.leftTo(owner, SHARED_PARENTS));
    const recorded = withOwners(next, [...left, isRepeat ? last : applier]);
    const isSame = next === live && isDeepStrictEqual(recorded.metadata, live.metadata);
    return { ok: true, next: isSame ? live : recorded };
  }

  const document = isKubectl ? withCurrentRecord(requested, manifest, live) : requested;
  // Admission takes from a status only what the kind lets a manifest supply.
  const status = writer.subresource ? {} : { status: manifest["status"] };
  return { ok: true, document: { ...document, ...status }, record };
}
