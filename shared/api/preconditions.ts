import { isJsonObject, type JsonObject } from "../model/json/merge-patch.ts";
import type { StoredObject } from "../model/object.ts";
import { apiVersionOf, type Kind } from "../model/kind.ts";
import { badRequest, conflict, replaced } from "./status.ts";
import type { Collection } from "./target.ts";
import { quote, typeOf } from "../model/admission/wording.ts";

/** Which object a write is meant for, in case it has changed or its name has passed to another. */
export interface Preconditions {
  uid?: string | undefined;
  resourceVersion?: string | undefined;
}

export function checkPreconditions(kind: Kind, live: StoredObject, expected: Preconditions): void {
  const { name, uid, resourceVersion } = live.metadata;
  if ((expected.uid ?? uid) !== uid) throw replaced(kind, name);
  if ((expected.resourceVersion ?? resourceVersion) !== resourceVersion) throw conflict(kind, name);
}

/** A document that has a uid or a resourceVersion may replace only the object with the same value. */
export function preconditionsIn(document: JsonObject): Preconditions {
  const read = (field: keyof Preconditions): string | undefined => {
    const value = metadataOf(document)?.[field] ?? "";
    if (typeof value === "string") return value || undefined;
    throw badRequest(`metadata.${field} must be a string, not ${typeOf(value)}`);
  };
  return { uid: read("uid"), resourceVersion: read("resourceVersion") };
}

/** Refuses a document that names a different object than the request's path does. */
export function checkMatchesTarget(
  { kind, version, namespace, name }: Collection & { name?: string },
  document: JsonObject,
  type = { apiVersion: apiVersionOf(kind, version), kind: kind.kind },
): void {
  const metadata = metadataOf(document);
  const fields = [
    ["apiVersion", document["apiVersion"], type.apiVersion],
    ["kind", document["kind"], type.kind],
    ["metadata.namespace", metadata?.["namespace"], namespace],
    ["metadata.name", metadata?.["name"], name],
  ] as const;
  for (const [field, given, addressed] of fields) {
    if (typeof given !== "string" || !given || !addressed || given === addressed) continue;
    throw badRequest(`${field} is ${quote(given)}, but the request is for ${quote(addressed)}`);
  }
}

export function metadataOf({ metadata }: JsonObject): JsonObject | undefined {
  return isJsonObject(metadata) ? metadata : undefined;
}
