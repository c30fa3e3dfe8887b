import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import { parseResourceId, same } from "../state/resource-id.ts";
import type { ResourceContext } from "./resource-type.ts";

/** Stored as sent, like another provider's resource, so that an endpoint can lead to one. */
export const PRIVATE_LINK_SERVICE = "Microsoft.Network/privateLinkServices";

function isAlias(target: string): boolean {
  return /^[^/]+\.azure\.privatelinkservice$/i.test(target);
}

export const connectionSchema = z.object({
  name: z.string().min(1),
  properties: z.object({
    privateLinkServiceId: z.string().refine((id) => isAlias(id) || parseResourceId(id), {
      message: "expected the full id of a resource, or the alias of a private link service",
      params: { link: true },
    }),
    groupIds: z.array(z.string()).optional(),
    requestMessage: z.string().max(140).optional(),
  }),
});

export type Connection = z.infer<typeof connectionSchema>;

export function checkTarget({ name, properties }: Connection, { state }: ResourceContext): void {
  const { privateLinkServiceId: id, groupIds = [] } = properties;
  if (isAlias(id)) return;
  const target = state.find(id);
  if (!target) {
    const message = `The connection ${name} leads to ${id}, which is missing.`;
    throw badRequest("InvalidPrivateLinkServiceId", message);
  }
  if (groupIds.length > 0 || same(target.type, PRIVATE_LINK_SERVICE)) return;
  const message = `The connection ${name} needs a group id, to say what part of ${id} it is for.`;
  throw badRequest("MissingParameterOnPrivateLinkServiceConnection", message);
}

function stateOf(target: string, manual: boolean, { state }: ResourceContext): JsonObject {
  if (!isAlias(target) && !state.find(target)) {
    return { status: "Disconnected", description: "The target is gone", actionsRequired: "None" };
  }
  return manual
    ? { status: "Pending", description: "Awaiting Approval", actionsRequired: "None" }
    : { status: "Approved", description: "Auto-Approved", actionsRequired: "None" };
}

export function renderConnection(
  { name, properties }: Connection,
  list: "privateLinkServiceConnections" | "manualPrivateLinkServiceConnections",
  context: ResourceContext,
): JsonObject {
  const { id, etag, type } = context.root;
  const manual = list === "manualPrivateLinkServiceConnections";
  const state = stateOf(properties.privateLinkServiceId, manual, context);
  return {
    name,
    id: `${id}/${list}/${name}`,
    etag,
    type: `${type}/${list}`,
    properties: {
      provisioningState: "Succeeded",
      ...properties,
      privateLinkServiceConnectionState: state,
    },
  };
}
