import { findKind } from "../../model/kind.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import { formatProblem } from "../../model/problem.ts";
import type { Clock } from "../../runtime/clock.ts";
import { Blocked } from "../blocked.ts";
import { deriveFrom } from "./derived.ts";
import type { ManagedKind, ObjectReader } from "../pipeline.ts";
import { PreviewError } from "./preview-error.ts";

interface Sources {
  kinds: readonly ManagedKind<unknown>[];
  stored: ObjectReader;
  clock: Clock;
}

/** The object with the status that would be stored with it, which its dependents may read. */
export async function withStatusAfter(
  { kinds, stored }: Sources,
  object: StoredObject,
): Promise<StoredObject> {
  const kind = findKind(kinds, keyOf(object));
  const previous = kind?.relaysChanges && (await stored.get(keyOf(object)));
  const status = previous && kind.statusAfter?.(object, previous);
  return status ? { ...object, status } : object;
}

/** Throws if the API would refuse the edit, once the other objects are as `applied` has them. */
export async function requireNoConflict(
  { kinds, stored }: Sources,
  applied: ObjectReader,
  object: StoredObject,
): Promise<undefined> {
  const kind = findKind(kinds, keyOf(object));
  const previous = kind?.conflicts && (await stored.get(keyOf(object)));
  const problems = (previous && (await kind.conflicts?.(object, previous, applied))) ?? [];
  if (problems.length > 0) throw new PreviewError(object, problems.map(formatProblem).join("; "));
}

/**
 * Whether the edit is to blame for an object that cannot be derived. It is not if the object fails
 * in the same way without the edit, or has never worked and only lacks another object.
 */
export async function isCausedByEdit(sources: Sources, failure: PreviewError): Promise<boolean> {
  const { stored } = sources;
  const live = await stored.get(failure.key);
  if (!live) return !isMissingObject(failure);
  try {
    await deriveFrom(sources, stored, live);
    return true;
  } catch (error) {
    if (!(error instanceof PreviewError)) throw error;
    return error.message !== failure.message && ![failure, error].every(isMissingObject);
  }
}

function isMissingObject({ cause }: PreviewError): boolean {
  return cause instanceof Blocked && cause.reason.endsWith("NotFound");
}
