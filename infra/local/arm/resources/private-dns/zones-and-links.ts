import { gatewayError, providerError } from "../../errors.ts";
import { type ArmResponse, reply, retryAfter } from "../../http.ts";
import { changeMember, withChild } from "../../state/model.ts";
import type { Operation, Resource, Root } from "../../state/model.ts";
import { same } from "../../state/resource-id.ts";
import { trackedChildren } from "../../types/catalog.ts";
import { startOfAuthority } from "../../types/private-dns-records.ts";
import { strongEtag } from "../../types/private-dns-zone.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "../call.ts";
import { checkPreconditions } from "../concurrency.ts";
import { acceptEdgeZone } from "../edge-zones.ts";
import { type Definition, parseDefinition, requireLocation } from "../envelope.ts";
import { operationRequest } from "../network.ts";
import { operationUrl } from "../polling.ts";
import type { Target } from "../target.ts";

export function putTracked(
  azure: Azure,
  call: Call,
  type: ResourceType,
  target: Target,
): ArmResponse {
  const definition = parseDefinition(jsonBody(call));
  if (requireLocation(definition) !== "global") {
    const message = `The location of ${target.id} must be global.`;
    throw gatewayError(400, "LocationNotAvailableForResourceType", message);
  }
  acceptEdgeZone(target.id, type, definition.extendedLocation, undefined);
  return write(azure, call, type, target, definition);
}

export function patchTracked(
  azure: Azure,
  call: Call,
  type: ResourceType,
  target: Target,
): ArmResponse {
  const { root, existing, isChild } = target;
  const patch = parseDefinition(jsonBody(call));
  const tags = patch.tags ?? (isChild ? existing?.tags : root?.envelope.tags);
  const properties = { ...existing?.properties, ...patch.properties };
  return write(azure, call, type, target, { tags, properties });
}

export function deleteTracked(
  azure: Azure,
  call: Call,
  type: ResourceType,
  target: Target,
): ArmResponse {
  const { id, root, existing, isChild } = target;
  if (!root || !existing) return reply(204);
  checkPreconditions(call, etagOf(target));
  const [link] = isChild ? [] : trackedChildren(root);
  if (link) {
    const message = `${id} cannot be deleted before its nested resources, such as ${link.id}.`;
    throw gatewayError(409, "CannotDeleteResource", message);
  }
  const running = azure.state
    .running(id)
    .find((other) => other.action === "delete" && other.target === id);
  if (running) return accepted(azure, call, running);
  refuseIfBusy(azure, target);
  const deleting = changeMember(root, id, () => ({ state: "Deleting" }));
  return start(azure, call, type, id, deleting, "delete");
}

function write(
  azure: Azure,
  call: Call,
  type: ResourceType,
  target: Target,
  { tags, properties }: Definition,
): ArmResponse {
  const { state } = azure;
  refuseWhileDeleting(target.group);
  checkPreconditions(call, etagOf(target));
  refuseIfBusy(azure, target);
  // DNS names have no case, and Azure gives them back in lower case.
  const name = target.name.toLowerCase();
  const id = target.id.slice(0, -name.length) + name;
  const envelope = { location: "global", tags };
  const previous = target.existing?.properties;
  const member: Resource = {
    id,
    name,
    type: type.name,
    state: "Updating",
    properties: type.accept({ id, name, properties, previous, envelope }),
  };
  const children = target.root?.children ?? [startOfAuthority(id, state.nextGuid())];
  const root: Root = target.isChild
    ? withChild(target.root!, { ...member, tags, etag: `"${state.nextGuid()}"` })
    : { ...member, envelope, children, etag: "", guid: "" };
  const { apiVersion, url } = call;
  type.resolve?.(member, { root, state, apiVersion, target: id, query: url.searchParams });
  return start(azure, call, type, id, root, "write");
}

function etagOf({ existing }: Target): string | undefined {
  return existing?.etag && strongEtag(existing.etag);
}

/** The links of one zone may be written side by side, but not while the zone itself is. */
function refuseIfBusy({ state }: Azure, { id, root, isChild }: Target): void {
  const other = state
    .running(id)
    .find(({ target }) => !isChild || same(target, id) || same(target, root?.id));
  if (!other) return;
  throw providerError(
    409,
    "Conflict",
    `${other.name} (${other.id}) is pending on ${other.target}.`,
  );
}

function start(
  azure: Azure,
  call: Call,
  type: ResourceType,
  id: string,
  root: Root,
  action: Operation["action"],
): ArmResponse {
  azure.operations.save(root, call.correlationId);
  const request = operationRequest(call, type, id, root, action);
  return accepted(azure, call, azure.operations.start(request, type.timing!(action, root)));
}

/** Unlike the network provider's, the first reply to a write says nothing about the resource. */
function accepted(azure: Azure, call: Call, operation: Operation): ArmResponse {
  return reply(202, operation.action === "write" ? {} : undefined, {
    "azure-asyncoperation": operationUrl(azure, call, operation, "operations"),
    location: operationUrl(azure, call, operation, "operationResults"),
    ...retryAfter(operation.pollDelays[0]! / azure.speed),
  });
}
