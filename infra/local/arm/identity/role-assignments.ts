import { z } from "zod";
import { PRINCIPAL_REPLICATION_SECONDS } from "../compute/durations.ts";
import { ArmError, gatewayError, methodNotAllowed } from "../errors.ts";
import { type ArmResponse, reply } from "../http.ts";
import { type Azure, type Call, jsonBody, requireGroup } from "../resources/call.ts";
import { page } from "../resources/paging.ts";
import { resourceNotFound } from "../resources/target.ts";
import type { Assignment } from "../state/model.ts";
import { groupIdOf, isWithin, lastSegment, same, subscriptionOf } from "../state/resource-id.ts";
import { word } from "../types/schema.ts";
import { renderAssignment, ROLE_ASSIGNMENT } from "./render.ts";

const PATH = /^(.+)\/providers\/Microsoft\.Authorization\/roleAssignments(?:\/([^/]+))?$/i;
const ROLE =
  /^(\/subscriptions\/.+)?\/providers\/Microsoft\.Authorization\/roleDefinitions\/[0-9a-f-]{36}$/i;

const schema = z.object({
  properties: z.object({
    roleDefinitionId: z.string(),
    principalId: z.string(),
    principalType: word("User", "Group", "ServicePrincipal", "ForeignGroup", "Device").optional(),
    description: z.string().optional(),
    condition: z.string().optional(),
    conditionVersion: z.string().optional(),
  }),
});

const refusal = (status: number, code: string, message: string): ArmError =>
  new ArmError(status, { code, message });
const isGuid = (text: string): boolean => z.guid().safeParse(text).success;

/** Undefined for any other path. Assignments are stored and listed, but grant nothing. */
export function routeRoleAssignments(azure: Azure, call: Call): ArmResponse | undefined {
  const [, scope, name] = PATH.exec(call.path) ?? [];
  if (!scope) return undefined;
  const { state, operations } = azure;
  const { method, path, correlationId } = call;
  if (scope.split("/").length > 3) requireGroup(state, groupIdOf(scope));
  if (scope.split("/").length > 5 && !state.find(scope)) throw resourceNotFound(scope);
  if (!name && method === "GET") return list(azure, call, scope);
  if (!name) throw methodNotAllowed(method, path);
  if (!isGuid(name))
    throw refusal(400, "InvalidRoleAssignmentId", `The name '${name}' must be a GUID.`);

  const existing = state.assignments(subscriptionOf(path)).find(({ id }) => same(id, path));
  const event = { target: path, targetType: ROLE_ASSIGNMENT, correlationId };
  if (method === "GET") {
    if (!existing)
      throw refusal(404, "RoleAssignmentNotFound", `There is no role assignment '${name}'.`);
    return reply(200, renderAssignment(existing));
  }
  if (method === "DELETE") {
    if (!existing) return reply(204);
    state.record({ kind: "assignmentRemoved", id: existing.id });
    operations.queueEvent({ ...event, action: "delete" });
    return reply(200, renderAssignment(existing));
  }
  if (method !== "PUT") throw methodNotAllowed(method, path);
  const assignment = accept(azure, call, scope, existing);
  state.record({ kind: "assignment", assignment });
  operations.queueEvent({ ...event, action: "write" });
  return reply(existing ? 200 : 201, renderAssignment(assignment));
}

/** The directory is asked only if the request does not say what type of principal it is. */
function requirePrincipal({ state, clock, speed }: Azure, principalId: string): void {
  const [holder] = state.usersOf(principalId);
  const age = clock.now() - ((holder && state.root(holder.id)?.createdAt) ?? 0);
  if (holder && age >= (PRINCIPAL_REPLICATION_SECONDS * 1000) / speed) return;
  const message = `The directory has no principal ${principalId}. If it is new, set principalType.`;
  throw refusal(400, "PrincipalNotFound", message);
}

function accept(
  azure: Azure,
  call: Call,
  scope: string,
  existing: Assignment | undefined,
): Assignment {
  const { path, principal } = call;
  const parsed = schema.safeParse(jsonBody(call));
  if (!parsed.success)
    throw gatewayError(400, "InvalidRequestContent", z.prettifyError(parsed.error));
  const sent = parsed.data.properties;
  if (!isGuid(sent.principalId))
    throw refusal(400, "InvalidPrincipalId", "principalId must be a GUID.");
  if (!ROLE.test(sent.roleDefinitionId)) {
    throw refusal(
      400,
      "InvalidRoleDefinitionId",
      `'${sent.roleDefinitionId}' is not the id of a role.`,
    );
  }
  const subscription = subscriptionOf(path);
  const role = lastSegment(sent.roleDefinitionId);
  const roleDefinitionId = `/subscriptions/${subscription}/providers/Microsoft.Authorization/roleDefinitions/${role}`;
  const grantsTheSame = ({ properties: other }: Assignment): boolean =>
    same(other.scope, scope) &&
    same(other.principalId, sent.principalId) &&
    same(other.roleDefinitionId, roleDefinitionId);
  const assignments = azure.state.assignments(subscription);
  const namesake = assignments.find(({ id }) => same(lastSegment(id), lastSegment(path)));
  if (namesake && !grantsTheSame(namesake)) {
    throw refusal(
      400,
      "RoleAssignmentUpdateNotPermitted",
      "An assignment's principal, role and scope cannot be changed.",
    );
  }
  if (!existing && assignments.some(grantsTheSame)) {
    throw refusal(
      409,
      "RoleAssignmentExists",
      "The principal already has this role at this scope.",
    );
  }
  if (!sent.principalType) requirePrincipal(azure, sent.principalId);
  const now = new Date(azure.clock.now()).toISOString();
  const created = { createdOn: now, createdBy: principal, ...existing?.properties };
  const principalType = sent.principalType ?? "ServicePrincipal";
  return {
    id: existing?.id ?? path,
    properties: {
      ...created,
      ...sent,
      principalType,
      roleDefinitionId,
      scope,
      updatedOn: now,
      updatedBy: principal,
    },
  };
}

/** Those at the scope, above it and, without `atScope()`, below it. */
function list({ state }: Azure, call: Call, scope: string): ArmResponse {
  const terms = call.url.searchParams.get("$filter")?.split(/ and /i) ?? [];
  const atScope = terms.some((term) => same(term, "atScope()"));
  const principals = terms
    .filter((term) => !same(term, "atScope()"))
    .map((term) => {
      const [, id] = /^(?:principalId eq |assignedTo\()'\{?([\w-]+)\}?'\)?$/i.exec(term) ?? [];
      if (!id) throw refusal(400, "UnsupportedQuery", `The filter '${term}' is not supported.`);
      return id;
    });
  const found = state
    .assignments(subscriptionOf(scope))
    .filter(
      ({ properties: each }) =>
        isWithin(scope, each.scope) || (!atScope && isWithin(each.scope, scope)),
    )
    .filter(({ properties }) => principals.every((id) => same(id, properties.principalId)));
  return page(call, found, renderAssignment, { filtered: true });
}
