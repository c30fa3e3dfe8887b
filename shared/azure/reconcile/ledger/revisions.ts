import type { ArmBody } from "../../client/arm.ts";
import type { Entry } from "./entry.ts";

// A better plan must not change a live resource unasked. So each entry stores the revision of the
// plan that its resource was built to, and a part from a later revision is withheld from it.

/** Another tool built the resource, or an object that has since been deleted did. */
export const ADOPTED = 0;
/** That release stored no revision. */
export const FIRST_RELEASE = 1;
/** Raise it with each release that adds a correction. */
export const CURRENT_REVISION = 2;

/** A part of a resource that plans have included only since some revision. */
export interface RevisedPart {
  since: number;
  part: string;
  /** The part that it replaces. A resource without that part gets the new one unasked. */
  replaces?: string;
  /** It is withheld only from adopted resources. */
  adoptedOnly?: boolean;
  /** Whether an adopted resource already has it. Default: the resource has a part of that name. */
  isIn?(actual: ArmBody): boolean;
}

export function revisionOf({ revision, made, agreed }: Entry): number {
  return revision ?? (made || agreed !== undefined ? FIRST_RELEASE : CURRENT_REVISION);
}

/** A part that we have written, or found at adoption, is never withheld afterwards. */
export function isWithheld(entry: Entry, revised: RevisedPart): boolean {
  const { since, part, replaces, adoptedOnly } = revised;
  if (adoptedOnly && revisionOf(entry) !== ADOPTED) return false;
  if (revisionOf(entry) >= since || mayHave(entry, part)) return false;
  return replaces === undefined || entry.parts.includes(replaces);
}

function mayHave({ parts, unwritten, operation, unanswered }: Entry, part: string): boolean {
  const isWriting = operation !== undefined || unanswered !== undefined;
  return parts.includes(part) && (isWriting || !unwritten?.includes(part));
}
