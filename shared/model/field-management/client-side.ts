import { LAST_APPLIED } from "../admission/apply-record.ts";
import { lastApplied, recordFor } from "../admission/three-way.ts";
import { fieldAt } from "../json/json-values.ts";
import { mergePatch, type JsonObject } from "../json/merge-patch.ts";
import type { Manifest, StoredObject } from "../object.ts";
import { appliedFields, compare } from "./compare.ts";
import { difference, NO_FIELDS, union, type FieldSet } from "./field-set.ts";
import type { TrackedPart } from "./tracked.ts";

// What Kubernetes does for this one manager, so that a user can move between the two kinds of apply.
export const KUBECTL = "kubectl";

/** The fields that still have the value of the last client-side apply. kubectl may take these over. */
export function appliedClientSide(part: TrackedPart, live: StoredObject): FieldSet {
  const record = lastApplied(live);
  if (record["apiVersion"] !== part.apiVersion) return NO_FIELDS;
  const { changed, removed } = compare(part.of(record), part.of(live));
  return difference(appliedFields(part.of(record)), union(changed, removed));
}

/** If the document has the record of a client-side apply, makes it a record of this manifest. */
export function withCurrentRecord(
  document: JsonObject,
  manifest: Manifest,
  live: StoredObject | undefined,
): JsonObject {
  if (!fieldAt(document, ["metadata", "annotations", LAST_APPLIED])) return document;
  const annotations = { [LAST_APPLIED]: recordFor(manifest, live) };
  return mergePatch(document, { metadata: { annotations } });
}
