import { badRequest, methodNotAllowed, notFound } from "../../errors.ts";
import { type ArmResponse, reply } from "../../http.ts";
import { type Operation, type Resource, type Root } from "../../state/model.ts";
import { withChild, withoutChild } from "../../state/model.ts";
import { soa } from "../../types/private-dns-records.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import { type Azure, type Call, jsonBody, refuseWhileDeleting } from "../call.ts";
import { checkPreconditions } from "../concurrency.ts";
import { parseDefinition } from "../envelope.ts";
import { render } from "../render.ts";
import type { Target } from "../target.ts";

/** Record sets change at once, each under its own ETag, and leave the zone's ETag as it is. */
export function serveRecordSet(
  azure: Azure,
  call: Call,
  type: ResourceType,
  target: Target,
): ArmResponse {
  const { state } = azure;
  const { method, apiVersion, correlationId } = call;
  const { existing } = target;
  const root = target.root!;
  const store = (zone: Root, action: Operation["action"], { id }: Resource): void => {
    state.record({ kind: "root", root: zone });
    azure.operations.queueEvent({ action, target: id, targetType: type.name, correlationId });
  };

  switch (method) {
    case "GET":
      if (!existing) throw notFound(target.id);
      return reply(200, render(existing, { root, state, apiVersion }), { etag: existing.etag! });
    case "PUT": {
      refuseWhileDeleting(target.group);
      checkPreconditions(call, existing?.etag);
      const record = { ...accept(call, type, target), etag: state.nextGuid() };
      store(withChild(root, record), "write", record);
      const body = render(record, { root, state, apiVersion });
      return reply(existing ? 200 : 201, body, { etag: record.etag });
    }
    case "DELETE":
      if (!existing) return reply(204);
      if (type === soa) throw badRequest("BadRequest", "The SOA record goes only with its zone.");
      checkPreconditions(call, existing.etag);
      store(withoutChild(root, existing.id), "delete", existing);
      return reply(200);
    default:
      throw methodNotAllowed(method, call.path);
  }
}

function accept(call: Call, type: ResourceType, { root, existing, ...target }: Target): Resource {
  if (type === soa && !existing) throw badRequest("BadRequest", "A zone has one SOA record, at @.");
  const name = target.name.toLowerCase();
  const id = target.id.slice(0, -name.length) + name;
  const properties = type.accept({
    id,
    name,
    properties: parseDefinition(jsonBody(call)).properties,
    previous: existing?.properties,
    envelope: root!.envelope,
  });
  return { id, name, type: type.name, state: "Succeeded", properties };
}
