import { randomUUID } from "node:crypto";
import { timestamp, type Clock } from "../../runtime/clock.ts";
import { keepingApplied } from "../field-management/class-fields.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import { findKind, inVersionOf, type Kind } from "../kind.ts";
import { keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { admit } from "./admit.ts";
import { fieldProblems } from "./field-problems.ts";
import { firstRevision, nextRevision, type Origin } from "./revision.ts";

/** `next` is the live object itself if the write changes nothing. */
export type Revised =
  { ok: true; next: StoredObject; warnings: Problem[] } | { ok: false; problems: Problem[] };

/**
 * Admits a whole document, and works out the object to store. Every create and edit comes through
 * here, whether a user's, a job's or a plan's. `live` is the stored object, in whichever version.
 */
export function revise(
  kinds: readonly Kind[],
  document: unknown,
  live: StoredObject | undefined,
  origin: Origin,
): Revised {
  const admitted = admit(kinds, document, live);
  if (!admitted.ok) return admitted;
  const { kind, object, warnings } = admitted;
  const next = live
    ? (nextRevision(kind, object, live) ?? live)
    : firstRevision(kind, object, origin);
  return { ok: true, next, warnings };
}

/** Admission for one table of kinds. It stores nothing, so a job can check writes before it makes any. */
export class Admission {
  constructor(
    private readonly kinds: readonly Kind[],
    private readonly clock: Clock,
  ) {}

  /** Leaves the owners of fields as they are. */
  revise(document: unknown, live: StoredObject | undefined): Revised {
    const origin = { uid: randomUUID(), creationTimestamp: timestamp(this.clock.now()) };
    return revise(this.kinds, document, live, origin);
  }

  /** A topology's document for `live`, with the fields that users have applied there put back. */
  keepingApplied(document: JsonObject, live: StoredObject): JsonObject {
    const kind = findKind(this.kinds, keyOf(live));
    return kind ? keepingApplied(kind, document, live) : document;
  }

  convert<T extends Manifest>(object: T, apiVersion: string): T {
    return inVersionOf(this.kinds, object, apiVersion);
  }

  /** The faulty fields of a machine kind, which `revise` only warns of. */
  fieldProblems(object: Manifest): Problem[] {
    const kind = findKind(this.kinds, keyOf(object));
    return kind ? fieldProblems(kind, object) : [];
  }
}
