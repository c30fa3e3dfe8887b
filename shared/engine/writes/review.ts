import { findKind, type Findings } from "../../model/kind.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import type { ManagedKind, ObjectReader } from "../pipeline.ts";

/** The part of admission that reads other objects. Users' writes, jobs' writes and plans all pass it. */
export async function reviewOf(
  kinds: readonly ManagedKind<unknown>[],
  objects: ObjectReader,
  object: StoredObject,
  previous: StoredObject | undefined,
): Promise<Findings> {
  const kind = findKind(kinds, keyOf(object));
  return (await kind?.review?.(object, previous, objects)) ?? { problems: [], warnings: [] };
}
