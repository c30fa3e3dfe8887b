import type { FieldPath, Problem } from "../../../model/problem.ts";

const UNUSED = ["uid", "resourceVersion", "fieldPath"] as const;

type Reference = Partial<Record<(typeof UNUSED)[number], string | undefined>>;

/** A reference with a uid looks pinned to one object, and is not. */
export function unusedReferenceFields(reference: Reference | undefined, at: FieldPath): Problem[] {
  return UNUSED.filter((field) => reference?.[field]).map((field) => ({
    path: [...at, field],
    message: "is stored only: the target is found by its name",
  }));
}
