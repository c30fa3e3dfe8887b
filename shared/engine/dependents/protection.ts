import { DELETION_POLICY } from "../../model/annotations.ts";
import { describeKey, type ObjectKey } from "../../model/object.ts";
import type { ConditionUpdate } from "../conditions.ts";

export const DELETION_PROTECTED = "DeletionProtected";

export function describeProtected(keys: ObjectKey[]): string {
  const names = keys.map(describeKey).join(", ");
  const verb = keys.length === 1 ? "is" : "are";
  return `${names} ${verb} protected by the annotation ${DELETION_POLICY}: protect; remove it to allow the deletion`;
}

/** The condition of an object whose run would delete these protected objects. */
export function protectedCondition(
  keys: ObjectKey[],
): Omit<ConditionUpdate, "type"> & { severity: "Error"; message: string } {
  const message = describeProtected(keys);
  return { status: "False", severity: "Error", reason: DELETION_PROTECTED, message };
}
