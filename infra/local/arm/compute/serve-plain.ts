import { methodNotAllowed } from "../errors.ts";
import { type ArmResponse, type JsonObject, reply } from "../http.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "../resources/call.ts";
import { proposeRoot } from "../resources/draft.ts";
import { findBlocker } from "../resources/links.ts";
import { renderRoot } from "../resources/render.ts";
import { locate, requireExisting, type Target } from "../resources/target.ts";
import type { Root } from "../state/model.ts";
import type { ResourceType } from "../types/resource-type.ts";
import { DURATIONS } from "./durations.ts";
import { notAllowed } from "./errors.ts";
import { accepted, deletionOf, startWork } from "./replies.ts";
import { availabilitySet, disk } from "./types.ts";

/** The resource as a PUT or a PATCH would leave it. */
function propose({ state, clock }: Azure, call: Call, type: ResourceType, target: Target): Root {
  refuseWhileDeleting(target.group);
  const { root: before } = target;
  if (before?.state === "Deleting") throw notAllowed(`${before.id} is marked for deletion.`);
  let body = jsonBody(call);
  if (call.method === "PATCH") {
    const { envelope, properties } = requireExisting(target).root;
    body = {
      ...envelope,
      ...body,
      properties: { ...properties, ...(body.properties as JsonObject) },
    };
  }
  const { root } = proposeRoot(type, target.id, body, call.apiVersion, before);
  return {
    ...root,
    envelope: { ...root.envelope, managedBy: before?.envelope.managedBy },
    guid: before?.guid ?? state.nextGuid(),
    createdAt: before?.createdAt ?? clock.now(),
  };
}

function refuseIfInUse({ state }: Azure, root: Root): void {
  const blocker = findBlocker(state, root);
  if (blocker) throw blocker;
}

export function serveDisk(azure: Azure, call: Call): ArmResponse {
  const { state } = azure;
  const { method, apiVersion } = call;
  const target = locate(state, call.path, disk.name);
  if (method === "GET")
    return reply(200, renderRoot({ root: requireExisting(target).root, state, apiVersion }));
  const superseded = state.running(target.id);
  if (method === "PUT" || method === "PATCH") {
    const root = propose(azure, call, disk, target);
    const timing = DURATIONS.writeDisk;
    const operation = startWork(azure, call, {
      type: disk,
      root,
      action: "write",
      timing,
      superseded,
    });
    return accepted(azure, call, operation, timing, renderRoot({ root, state, apiVersion }));
  }
  if (method !== "DELETE") throw methodNotAllowed(method, call.path);
  if (!target.root) return reply(204);
  refuseIfInUse(azure, target.root);
  const root: Root = { ...target.root, state: "Deleting" };
  const timing = DURATIONS.deleteDisk;
  const operation =
    deletionOf(azure, root.id) ??
    startWork(azure, call, { type: disk, root, action: "delete", timing, superseded });
  return accepted(azure, call, operation, timing);
}

/** Every call is complete in its reply, and even a creation gets 200. */
export function serveAvailabilitySet(azure: Azure, call: Call): ArmResponse {
  const { state, operations } = azure;
  const { method, apiVersion, correlationId } = call;
  const target = locate(state, call.path, availabilitySet.name);
  const event = { target: target.id, targetType: availabilitySet.name, correlationId };
  if (method === "GET")
    return reply(200, renderRoot({ root: requireExisting(target).root, state, apiVersion }));
  if (method === "PUT" || method === "PATCH") {
    const root: Root = { ...propose(azure, call, availabilitySet, target), state: "Succeeded" };
    operations.save(root, correlationId);
    operations.queueEvent({ ...event, action: "write" });
    return reply(200, { ...renderRoot({ root, state, apiVersion }), properties: root.properties });
  }
  if (method !== "DELETE") throw methodNotAllowed(method, call.path);
  if (!target.root) return reply(204);
  refuseIfInUse(azure, target.root);
  state.record({ kind: "rootRemoved", id: target.id });
  operations.queueEvent({ ...event, action: "delete" });
  return reply(200);
}
