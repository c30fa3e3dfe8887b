import { randomUUID } from "node:crypto";
import { timestamp, type Clock } from "../../runtime/clock.ts";
import { mergeApply, type Applier } from "../field-management/apply.ts";
import { keepingApplied } from "../field-management/class-fields.ts";
import type { Conflicts } from "../field-management/conflicts.ts";
import { recordUpdate } from "../field-management/update.ts";
import type { JsonObject } from "../json/merge-patch.ts";
import { findKind, inVersionOf, type Kind } from "../kind.ts";
import { keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { Problem } from "../problem.ts";
import { admit } from "./admit.ts";
import { fieldProblems } from "./field-problems.ts";
import { identify } from "./identify.ts";
import { firstRevision, nextRevision, type Origin } from "./revision.ts";

/** `next` is the live object itself if the write changes nothing. */
export type Revised =
  { ok: true; next: StoredObject; warnings: Problem[] } | { ok: false; problems: Problem[] };

/** A refusal has either problems or conflicts. */
export type Applied = Revised | { ok: false; problems: []; conflicts: Conflicts };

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

  /** As `revise`, and `manager` takes the fields that the document changes. */
  update(document: Manifest, live: StoredObject | undefined, manager: string): Revised {
    const revised = this.revise(document, live);
    const kind = revised.ok && findKind(this.kinds, keyOf(revised.next));
    if (!kind) return revised;
    // A document that was made from an earlier read or another object must not bring its owners along.
    const requested = { ...document, metadata: { ...document.metadata, managedFields: undefined } };
    const writer = { manager, time: timestamp(this.clock.now()) };
    const next = recordUpdate(kind, { live, requested, next: revised.next }, writer);
    return { ...revised, next };
  }

  /** Server-side apply of a manifest that holds only the fields that the manager cares about. */
  apply(
    manifest: Manifest,
    live: StoredObject | undefined,
    applier: Pick<Applier, "manager" | "force">,
  ): Applied {
    const { kind, problems } = identify(this.kinds, manifest);
    if (!kind || problems.length > 0) return { ok: false, problems };
    const time = timestamp(this.clock.now());
    const merged = mergeApply(kind, manifest, live, { ...applier, time });
    if (!merged.ok) return merged;
    const revised = this.revise(merged.document, live);
    if (!revised.ok) return revised;
    const recorded = merged.record(revised.next);
    return recorded.ok ? { ...revised, next: recorded.next } : { ...recorded, problems: [] };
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
