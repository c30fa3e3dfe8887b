import { isDeepStrictEqual } from "node:util";
import { CLONED_FROM_NAME } from "../../../model/cluster-api/labels.ts";
import { withAnnotation } from "../../../model/annotations.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Manifest } from "../../../model/object.ts";

// Whether a VM's rights are too wide depends on its cluster and on Azure, which admission cannot see.
// So an admin of all namespaces leaves a mark on an AzureMachine or its template, and the run looks
// for that mark before it grants such rights.

/** Its value is the object's own NAMESPACE/NAME, so that a copy of the object is not approved. */
export const APPROVED = "slipway.dev/identity-approved";

export function approvalFor({ metadata: { namespace, name } }: Manifest): string {
  return `${namespace}/${name}`;
}

export function isApproved(object: Manifest): boolean {
  return object.metadata.annotations?.[APPROVED] === approvalFor(object);
}

/** The kinds' `privilege`. */
export function approvalPrivilege(object: Manifest): string | undefined {
  if (!isApproved(object)) return undefined;
  return `this ${object.kind} gives its VMs rights beyond their cluster (see ${APPROVED}), so writing it`;
}

/**
 * Marks an object whose role is plainly wider than any cluster's group, so that writing it takes the
 * right to approve it. A copy rests on its original's mark, and a scope that was stored unmarked stays so.
 */
export function withApproval<T extends Manifest>(object: T, previous: Manifest | undefined): T {
  const scope = textAt(specIn(object), "systemAssignedIdentityRole.scope");
  const isWide = scope && !/\/resourceGroups\//i.test(scope);
  const isCopy = object.metadata.annotations?.[CLONED_FROM_NAME] !== undefined;
  const wasUnmarked = previous && !isApproved(previous) && haveSameRights(object, previous);
  return isWide && !isCopy && !wasUnmarked
    ? withAnnotation(object, APPROVED, approvalFor(object))
    : object;
}

/** Whether two AzureMachines or templates give their VMs the same identities and role. */
export function haveSameRights(a: Manifest, b: Manifest): boolean {
  return isDeepStrictEqual(rightsOf(a), rightsOf(b));
}

export function rightsOf(object: Manifest): unknown[] {
  const fields = ["identity", "userAssignedIdentities", "systemAssignedIdentityRole"];
  return fields.map((field) => valueAt(specIn(object), field));
}

/** An AzureMachine's spec, or the one that a template holds. */
export function specIn(object: Manifest): unknown {
  return valueAt(object, object.kind === "AzureMachine" ? "spec" : "spec.template.spec");
}
