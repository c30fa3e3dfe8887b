import { subscriptionOf } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import type { ResourceType } from "../types/resource-type.ts";

/** Every tenant exists, so each subscription is given one of its own. */
export function tenantOf(id: string): string {
  return guidFrom(`tenant ${subscriptionOf(id).toLowerCase()}`);
}

export const userAssignedIdentity: ResourceType<{ clientId: string; principalId: string }> = {
  name: "Microsoft.ManagedIdentity/userAssignedIdentities",
  noun: "Identity",

  /** Azure gives an identity its ids, whatever was sent. Here they derive from its resource id. */
  accept: ({ id }) => ({
    clientId: guidFrom(`client ${id.toLowerCase()}`),
    principalId: guidFrom(`principal ${id.toLowerCase()}`),
  }),

  uniqueNames: ({ principalId }) => [principalId],

  render: ({ id, name, type, properties }, { root: { envelope } }) => ({
    location: envelope.location,
    tags: envelope.tags ?? {},
    // This provider spells it so.
    id: id.replace("/resourceGroups/", "/resourcegroups/"),
    name,
    type,
    properties: { tenantId: tenantOf(id), ...properties },
  }),
};
