import { fieldAt } from "../json/json-values.ts";
import type { Kind } from "../kind.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import type { Manifest } from "../object.ts";

/** The part of a document's status that a user may set in the manifest, if any. */
export function suppliedStatus(
  kind: Kind | undefined,
  object: Manifest,
  document: JsonObject = object,
): { status?: JsonObject } {
  const fields = (kind?.suppliedStatus?.(object) ?? [])
    .map((field) => [field, fieldAt(document, ["status", field])] as const)
    .filter(([, value]) => value !== undefined && value !== null);
  return fields.length > 0 ? { status: Object.fromEntries(fields) } : {};
}
