import { methodNotAllowed } from "../errors.ts";
import { type ArmResponse, reply } from "../http.ts";
import { userAssignedIdentity } from "../identity/user-assigned.ts";
import type { Operation, Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "./call.ts";
import { parseDefinition, refuseMove, requireLocation, requireRegion } from "./envelope.ts";
import { renderRoot } from "./render.ts";
import { locate, requireExisting, type Target } from "./target.ts";

/** Another provider's resource, kept as it was sent: something in a group that is not Slipway's. */
export function serveOpaqueResource(azure: Azure, call: Call, type: string): ArmResponse {
  const { state } = azure;
  const { apiVersion, correlationId } = call;
  const target = locate(state, call.path, type);
  const queueEvent = (action: Operation["action"]): void =>
    azure.operations.queueEvent({ action, target: target.id, targetType: type, correlationId });

  switch (call.method) {
    case "GET":
      return reply(200, renderRoot({ root: requireExisting(target).root, state, apiVersion }));
    case "PUT":
    case "PATCH": {
      refuseWhileDeleting(target.group);
      const root = call.method === "PUT" ? accept(azure, call, target, type) : retag(call, target);
      state.record({ kind: "root", root });
      queueEvent("write");
      const isNewIdentity = !target.root && same(type, userAssignedIdentity.name);
      const headers: Record<string, string> = isNewIdentity ? { location: root.id } : {};
      return reply(target.root ? 200 : 201, renderRoot({ root, state, apiVersion }), headers);
    }
    case "DELETE":
      if (!target.root) return reply(204);
      state.record({ kind: "rootRemoved", id: target.id });
      queueEvent("delete");
      return reply(200);
    default:
      throw methodNotAllowed(call.method, call.path);
  }
}

function accept(
  { clock }: Azure,
  call: Call,
  { id, name, root: previous }: Target,
  type: string,
): Root {
  const definition = parseDefinition(jsonBody(call));
  const location = requireLocation(definition);
  if (location !== "global") requireRegion(location);
  refuseMove(location, previous);
  const { tags, sku, kind, zones, properties = {} } = definition;
  const envelope = { location, tags, sku, kind, zones };
  return {
    id,
    name: previous?.name ?? name,
    type: previous?.type ?? type,
    state: "Succeeded",
    envelope,
    properties: same(type, userAssignedIdentity.name)
      ? userAssignedIdentity.accept({ id, name, properties, envelope, previous: undefined })
      : properties,
    createdAt: previous ? previous.createdAt : clock.now(),
    children: [],
    etag: "",
    guid: "",
  };
}

function retag(call: Call, target: Target): Root {
  const { root } = requireExisting(target);
  const { tags = root.envelope.tags } = parseDefinition(jsonBody(call));
  return { ...root, envelope: { ...root.envelope, tags } };
}
