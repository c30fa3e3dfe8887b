import { isDeepStrictEqual } from "node:util";
import { CLONED_FROM_NAME } from "../../../model/cluster-api/labels.ts";
import { APPROVED, withAnnotation } from "../../../model/annotations.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { hasMachinesOn } from "../../../model/cluster-api/enrolment.ts";
import type { UserWrite } from "../../../model/kind-definition.ts";
import type { Kind } from "../../../model/kind.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import type { MachineSettings } from "../../../runtime/machine-settings.ts";

type Switch = Pick<MachineSettings, "onByDefault">;

// Whether a VM's rights are too wide depends on its cluster and on Azure, which admission cannot see.
// So an admin of all namespaces leaves a mark on an AzureMachine or its template, and the run looks
// for that mark before it grants such rights.

const KINDS = ["AzureMachine", "AzureMachineTemplate"];

export function approvalFor({ metadata: { namespace, name } }: Manifest): string {
  return `${namespace}/${name}`;
}

export function isApproved(object: Manifest): boolean {
  return object.metadata.annotations?.[APPROVED] === approvalFor(object);
}

/** Only an admin of all namespaces may approve an object, or change the rights of an approved one. */
function approvalPrivilege(object: Manifest, previous?: Manifest): string | undefined {
  if (!isApproved(object)) return undefined;
  if (previous && isApproved(previous) && haveSameRights(object, previous)) return undefined;
  return `this ${object.kind} may give its VMs rights beyond their cluster (see ${APPROVED}), so setting their identity or role`;
}

/** Adds approval to the kinds that give VMs their rights. With machines off, no write is marked. */
export function withApproval<K extends Kind>(kind: K, machines: Switch): K {
  if (!KINDS.includes(kind.kind)) return kind;
  const approve = async (write: UserWrite): Promise<StoredObject> => {
    const { object, clusters } = write;
    if (!asksForApproval(write)) return object;
    const all = await clusters();
    const isOn =
      all.length > 0 ? all.some((each) => hasMachinesOn(each, machines)) : machines.onByDefault;
    return isOn ? withAnnotation(object, APPROVED, approvalFor(object)) : object;
  };
  const annotations = {
    ...kind.annotations,
    [APPROVED]: { item: /^[^/]+\/[^/]+$/, expected: "the object's own NAMESPACE/NAME" },
  };
  return { ...kind, annotations, approve, privilege: approvalPrivilege };
}

/**
 * An admin of all namespaces approves the rights that they themselves set. Anyone else asks for
 * approval, and so is refused at once, by setting a role that is plainly wider than any cluster's.
 */
function asksForApproval({ object, previous, isByAdminOfAll }: UserWrite): boolean {
  const { annotations = {} } = object.metadata;
  // A copy rests on its original's mark.
  if (CLONED_FROM_NAME in annotations) return false;
  if (previous && haveSameRights(object, previous)) return false;
  const spec = specIn(object);
  if (isByAdminOfAll) return setsIdentity(object);
  const scope = textAt(spec, "systemAssignedIdentityRole.scope");
  return Boolean(scope && !/\/resourceGroups\//i.test(scope));
}

/** Whether it gives VMs an identity, and was not cloned from a template that does. */
export function setsIdentity(object: Manifest): boolean {
  const isClone = CLONED_FROM_NAME in (object.metadata.annotations ?? {});
  const identity = textAt(specIn(object), "identity") || "None";
  return KINDS.includes(object.kind) && !isClone && identity !== "None";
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
