import { findKind } from "../../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { informedBy, overlay } from "./overlay.ts";
import type { ManagedKind, ObjectReader } from "../pipeline.ts";

/** Warnings that depend on other objects: the object's own, and new ones that it causes in others. */
export async function adviceFor(
  kinds: readonly ManagedKind<unknown>[],
  stored: ObjectReader,
  object: StoredObject,
): Promise<Problem[]> {
  const advise = async (subject: StoredObject, objects: ObjectReader): Promise<Problem[]> =>
    (await findKind(kinds, keyOf(subject))?.job?.advise?.(subject, objects)) ?? [];
  const after = overlay(kinds, stored, [object]);
  const advice = await advise(object, after);
  for (const other of await informedBy(kinds, after, object)) {
    const known = new Set((await advise(other, stored)).map(formatProblem));
    const caused = (await advise(other, after)).map(formatProblem).filter((w) => !known.has(w));
    const subject = describeKey(keyOf(other));
    advice.push(...caused.map((text) => ({ path: [], message: `${subject}: ${text}` })));
  }
  return advice;
}
