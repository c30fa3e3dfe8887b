import { previewWrite } from "../../shared/engine/previews/object-changes.ts";
import { kinds } from "../../shared/kinds.ts";
import { admit } from "../../shared/model/admission/admit.ts";
import { inVersionOf } from "../../shared/model/kind.ts";
import type { Manifest, StoredObject } from "../../shared/model/object.ts";

/** The fields beside `metadata` in which Slipway's object differs from a copy. It quotes no value. */
export function differingFields(copy: Manifest, stored: StoredObject): string[] {
  const live = inVersionOf(kinds, stored, copy.apiVersion);
  // Admission fills in the defaults that Slipway's object has had.
  const admitted = admit(kinds, copy, stored);
  const next = { ...(admitted.ok ? admitted.object : copy), metadata: live.metadata };
  const fields = (previewWrite(live, next)?.changes ?? []).map(({ field }) => field);
  return copy.kind === "Secret" && fields.length > 0 ? ["its data"] : fields;
}
