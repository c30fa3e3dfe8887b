import type { Kind } from "../kind.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import type { StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { admit } from "./admit.ts";
import { firstRevision, nextRevision } from "./revision.ts";

export type Revision =
  { ok: true; next: StoredObject | undefined } | { ok: false; problems: Problem[] };

/**
 * What to store for a whole document, by the rules of any write: nothing if it changes nothing.
 * `live` is the object as it is stored, in whichever version. `origin` is for one that is new.
 */
export function revise(
  kinds: readonly Kind[],
  document: JsonObject,
  live: StoredObject | undefined,
  origin: { uid: string; creationTimestamp: string },
): Revision {
  const admission = admit(kinds, document, live);
  if (!admission.ok) return admission;
  const { kind, object } = admission;
  const next = live ? nextRevision(kind, object, live) : firstRevision(kind, object, origin);
  return { ok: true, next };
}
