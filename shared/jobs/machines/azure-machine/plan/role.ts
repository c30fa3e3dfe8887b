import type { PlannedResource } from "../../../../azure/reconcile/plan.ts";
import { roleAssignment } from "../../../../azure/types/role-assignment.ts";
import { clusterGroupOf } from "../azure-cluster.ts";
import { vmIdOf, type MachineInput, type PlanInput } from "./input.ts";

const CONTRIBUTOR = "b24988ac-6180-42a0-ab88-20f7382dd24c";

/** Where a system-assigned identity gets its role. CAPZ's default is the whole subscription. */
export function roleScopeOf({
  spec,
  network,
}: Pick<MachineInput, "spec" | "network">): string | undefined {
  if (spec.identity !== "SystemAssigned") return undefined;
  return spec.systemAssignedIdentityRole?.scope?.replace(/\/$/, "") || clusterGroupOf(network);
}

export function planRoleAssignment(input: PlanInput): PlannedResource[] {
  const scope = roleScopeOf(input);
  if (!scope) return [];
  const { spec, network, uid } = input;
  const { name, definitionID } = spec.systemAssignedIdentityRole ?? {};
  const definitions = `/subscriptions/${network.subscriptionID}/providers/Microsoft.Authorization/roleDefinitions`;
  const vm = vmIdOf(input);
  // The type spares Azure from looking up a principal that has yet to be replicated.
  const properties = {
    roleDefinitionId: definitionID || `${definitions}/${CONTRIBUTOR}`,
    principalType: "ServicePrincipal",
  };
  return [
    {
      type: roleAssignment,
      id: `${scope}/providers/${roleAssignment.name}/${name || spec.roleAssignmentName || uid}`,
      prerequisites: [vm],
      desired: { properties },
      pointsAt: { id: vm, fact: "principalId", properties: (principalId) => ({ principalId }) },
    },
  ];
}
