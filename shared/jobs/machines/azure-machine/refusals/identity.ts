import type { Problem } from "../../../../model/problem.ts";
import { armIdIn, type AzureMachineSpec } from "../spec.ts";
import { GUID, hasShape, idProblems, problem } from "./rules.ts";

const ROLE = "systemAssignedIdentityRole";

export const CLIENT_SECRET_WARNING =
  "without a managed identity, azure.json holds the AzureClusterIdentity's client secret, if it has one, and puts it on each VM; use identity: UserAssigned instead";

export function* identityProblems(spec: AzureMachineSpec, isTemplate: boolean): Iterable<Problem> {
  const { identity, userAssignedIdentities = [], systemAssignedIdentityRole: role = {} } = spec;
  if (identity === "UserAssigned" && userAssignedIdentities.length === 0) {
    yield problem("userAssignedIdentities", "name at least one, since identity is UserAssigned");
  }
  if (identity !== "UserAssigned" && userAssignedIdentities.length > 0) {
    yield problem(
      "userAssignedIdentities",
      "has no effect; set identity: UserAssigned, or remove it",
    );
  }
  for (const [index, { providerID }] of userAssignedIdentities.entries()) {
    const path = `userAssignedIdentities[${index}].providerID`;
    yield* idProblems(
      path,
      armIdIn(providerID),
      "Microsoft.ManagedIdentity/userAssignedIdentities",
    );
  }

  const names = { [`${ROLE}.name`]: role.name, roleAssignmentName: spec.roleAssignmentName };
  const given = {
    [ROLE]: Object.values(role).some(Boolean),
    roleAssignmentName: spec.roleAssignmentName,
  };
  for (const [path, isGiven] of Object.entries(given)) {
    if (!isGiven || identity === "SystemAssigned") continue;
    yield problem(path, "has no effect; set identity: SystemAssigned, or remove it");
  }
  for (const [path, name] of Object.entries(names)) {
    if (name && isTemplate)
      yield problem(path, "each machine needs its own, so remove it from the template");
    else if (name && !GUID.test(name)) yield problem(path, "must be a GUID");
  }
  if (role.name && spec.roleAssignmentName) {
    yield problem("roleAssignmentName", `is the older spelling of ${ROLE}.name; give only that`);
  }
  if (
    role.scope &&
    !hasShape(role.scope, "/subscriptions/*(/resourceGroups/*(/providers(/*)+)?)?/?")
  ) {
    yield problem(
      `${ROLE}.scope`,
      "must be the ARM id of a subscription, a resource group or a resource",
    );
  }
  const definition = "(/subscriptions/*)?/providers/Microsoft.Authorization/roleDefinitions/*";
  if (role.definitionID && !hasShape(role.definitionID, definition)) {
    yield problem(
      `${ROLE}.definitionID`,
      "must be an id such as /providers/Microsoft.Authorization/roleDefinitions/GUID",
    );
  }
}

export function* identityWarnings({ identity }: AzureMachineSpec): Iterable<Problem> {
  if (!identity || identity === "None") yield problem("identity", CLIENT_SECRET_WARNING);
}
