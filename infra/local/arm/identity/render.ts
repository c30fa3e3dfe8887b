import type { JsonObject } from "../http.ts";
import type { Assignment } from "../state/model.ts";
import { lastSegment } from "../state/resource-id.ts";

export const ROLE_ASSIGNMENT = "Microsoft.Authorization/roleAssignments";

export function renderAssignment({ id, properties }: Assignment): JsonObject {
  const unset = {
    condition: null,
    conditionVersion: null,
    description: null,
    delegatedManagedIdentityResourceId: null,
  };
  return {
    properties: { ...unset, ...properties },
    id,
    type: ROLE_ASSIGNMENT,
    name: lastSegment(id),
  };
}
