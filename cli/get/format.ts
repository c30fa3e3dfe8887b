import type { StoredObject } from "../../shared/model/object.ts";

export interface Format {
  /** Absent for a table. */
  output?: "json" | "yaml" | "name";
  showManagedFields?: boolean;
}

/** As kubectl does, this leaves out managedFields, which are often longer than the object. */
export function dataOf(object: StoredObject, { showManagedFields }: Format): object {
  if (showManagedFields) return object;
  const kept = Object.entries(object.metadata).filter(([field]) => field !== "managedFields");
  return { ...object, metadata: Object.fromEntries(kept) };
}
