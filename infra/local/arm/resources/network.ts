import { isDeepStrictEqual } from "node:util";
import { badRequest, methodNotAllowed } from "../errors.ts";
import { type ArmResponse, reply, retryAfter } from "../http.ts";
import { changeMember, findMember, membersOf, withoutChild } from "../state/model.ts";
import type { Operation, Root } from "../state/model.ts";
import { typeNamed } from "../types/catalog.ts";
import { AT_ONCE, type ResourceType, type Timing } from "../types/resource-type.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "./call.ts";
import { anotherOperation, checkPreconditions, checkConcurrentOperations } from "./concurrency.ts";
import { type Proposal, proposeChild, proposeRoot } from "./draft.ts";
import { parseDefinition } from "./envelope.ts";
import { findBlocker, resolveLinks } from "./links.ts";
import type { OperationRequest } from "./operations.ts";
import { operationUrl } from "./polling.ts";
import { render } from "./render.ts";
import { locate, requireExisting, type Target } from "./target.ts";

/** A no-op write finishes at once, unless a fault is to fail it: then it must be polled. */
const FAILED_WRITE_TIMING: Timing = { seconds: 1, retryAfter: 1 };

export function serveNetworkResource(azure: Azure, call: Call, type: ResourceType): ArmResponse {
  const target = locate(azure.state, call.path, type.name);
  if (call.method === "GET") {
    const { root } = requireExisting(target);
    return respond(azure, call, target.id, 200, { etag: root.etag });
  }
  if (call.method === "DELETE" && type.timing) return remove(azure, call, type, target);
  refuseIfManaged(target);
  if (call.method === "PUT" && type.timing) return put(azure, call, type, target);
  if (call.method === "PATCH" && !target.isChild) return patchTags(azure, call, target);
  throw methodNotAllowed(call.method, call.path);
}

/** Only a private endpoint's network interface has `managedBy`. */
function refuseIfManaged({ id, root }: Target): void {
  const manager = root?.envelope.managedBy;
  if (!manager) return;
  const message = `${id} belongs to ${manager}, and changes only with it.`;
  throw badRequest("CannotModifyNicAttachedToPrivateEndpoint", message);
}

function refuseIfReserved({ clock }: Azure, { id, reserved }: Root): void {
  if (!reserved || reserved.until <= clock.now()) return;
  const message = `${id} is reserved for ${reserved.by}, for 180 seconds after its creation failed.`;
  throw badRequest("NicReservedForAnotherVm", message);
}

function respond(
  { state }: Azure,
  { apiVersion }: Call,
  id: string,
  status: number,
  headers?: Record<string, string>,
): ArmResponse {
  const root = state.root(id)!;
  return reply(status, render(findMember(root, id)!, { root, state, apiVersion }), headers);
}

function put(azure: Azure, call: Call, type: ResourceType, target: Target): ArmResponse {
  const { id, root: before, existing } = target;
  refuseWhileDeleting(target.group);
  const body = jsonBody(call);
  checkPreconditions(call, existing && before?.etag);
  const superseded = checkConcurrentOperations(azure, type, id, "write");
  const proposal =
    target.isChild && before
      ? proposeChild(type, target.name, body, before)
      : proposeRoot(type, id, body, call.apiVersion, before);
  validate(azure, call, proposal, before);

  const { root } = proposal;
  const request = operationRequest(call, type, id, root, "write");
  const usual =
    before && changesNothing(before, root) ? AT_ONCE : type.timing!("write", root, azure.state);
  const timing = request.error && usual.seconds === 0 ? FAILED_WRITE_TIMING : usual;
  const updating = changeMember(root, id, () => ({ state: "Updating" }));
  const guid = before?.guid ?? azure.state.nextGuid();
  azure.operations.save({ ...updating, guid, reserved: before?.reserved }, call.correlationId);
  const operation = azure.operations.start(request, timing, superseded);
  const status = existing ? 200 : 201;
  if (timing.seconds === 0 && type.hidesInstantOperation) return respond(azure, call, id, status);
  return respond(azure, call, id, status, {
    "azure-asyncoperation": operationUrl(azure, call, operation, "operations"),
    ...(timing.seconds > 0 && timing.retryAfter > 0 && retryAfter(timing.retryAfter / azure.speed)),
  });
}

function validate({ state }: Azure, call: Call, { root, written }: Proposal, before?: Root): void {
  resolveLinks(state, root, written);
  const blocker = before && findBlocker(state, before, root);
  if (blocker) throw blocker;
  const { apiVersion, path: target, url } = call;
  const write = { root, state, apiVersion, target, query: url.searchParams };
  // The parent is validated last, even if only a child was written, as its rules span its children.
  for (const member of [...written.filter(({ id }) => id !== root.id), root]) {
    typeNamed(member.type)?.resolve?.(member, write);
  }
}

/** Whether the write leaves everything but the tags as it is, and has nothing to repair. */
function changesNothing(before: Root, after: Root): boolean {
  // Through JSON, so that an undefined property counts as an absent one.
  const content = (root: Root): unknown => {
    const entries = membersOf(root).map(({ id, properties }) => [id, properties]);
    return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
  };
  const settled = membersOf(before).every(({ state }) => state === "Succeeded");
  const sameSku = before.envelope.sku?.name === after.envelope.sku?.name;
  return settled && sameSku && isDeepStrictEqual(content(before), content(after));
}

function patchTags(azure: Azure, call: Call, target: Target): ArmResponse {
  const { root } = requireExisting(target);
  refuseWhileDeleting(target.group);
  const { tags = root.envelope.tags } = parseDefinition(jsonBody(call));
  checkPreconditions(call, root.etag);
  const [other] = azure.state.running(root.id);
  if (other) throw anotherOperation(other);
  const { correlationId } = call;
  azure.operations.save({ ...root, envelope: { ...root.envelope, tags } }, correlationId);
  azure.operations.queueEvent({
    action: "write",
    target: root.id,
    targetType: root.type,
    correlationId,
  });
  return respond(azure, call, root.id, 200);
}

function remove(azure: Azure, call: Call, type: ResourceType, target: Target): ArmResponse {
  const { id, root, existing } = target;
  if (!root || !existing) return reply(204);
  checkPreconditions(call, root.etag);
  const timing = type.timing!("delete", root);
  let operation = azure.state
    .running(id)
    .find((other) => other.action === "delete" && other.target === id);
  if (!operation) {
    checkConcurrentOperations(azure, type, id, "delete");
    const blocker = findBlocker(
      azure.state,
      root,
      target.isChild ? withoutChild(root, id) : undefined,
    );
    if (blocker) throw blocker;
    refuseIfReserved(azure, root);
    const deleting = changeMember(root, id, () => ({ state: "Deleting" }));
    azure.operations.save(deleting, call.correlationId);
    operation = azure.operations.start(operationRequest(call, type, id, root, "delete"), timing);
  }
  return reply(202, undefined, {
    "azure-asyncoperation": operationUrl(azure, call, operation, "operations"),
    location: operationUrl(azure, call, operation, "operationResults"),
    ...retryAfter(timing.retryAfter / azure.speed),
  });
}

export function operationRequest(
  call: Call,
  type: ResourceType,
  target: string,
  root: Root,
  action: Operation["action"],
): OperationRequest {
  return {
    name: `${action === "write" ? "Put" : "Delete"}${type.noun}Operation`,
    action,
    target,
    targetType: type.name,
    location: root.envelope.location,
    correlationId: call.correlationId,
    error: call.takeFailure(),
  };
}
