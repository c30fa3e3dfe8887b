import { z } from "zod";
import { badRequest } from "../errors.ts";
import { groupIdOf, same } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import { networkInterface } from "./network-interface.ts";
import { createInterfaceFor } from "./private-endpoint-interface.ts";
import { checkTarget, type Connection, connectionSchema } from "./private-link-connection.ts";
import { renderConnection } from "./private-link-connection.ts";
import type { Link, ResourceType } from "./resource-type.ts";
import { link, parseProperties, requireName } from "./schema.ts";
import type { SubnetProperties } from "./subnet.ts";

const configurationSchema = z.object({
  name: z.string().min(1),
  properties: z.object({
    privateIPAddress: z.string(),
    groupId: z.string().optional(),
    memberName: z.string().optional(),
  }),
});

const schema = z.object({
  subnet: link("virtualNetworks/subnets"),
  privateLinkServiceConnections: z.array(connectionSchema).default([]),
  manualPrivateLinkServiceConnections: z.array(connectionSchema).default([]),
  ipConfigurations: z.array(configurationSchema).default([]),
  customNetworkInterfaceName: z.string().default(""),
  applicationSecurityGroups: z.array(link("applicationSecurityGroups")).optional(),
});

type Wanted = z.infer<typeof schema>;
type EndpointProperties = Wanted & { networkInterfaces: [Link] };

function connectionsOf(properties: Wanted): Connection[] {
  const { privateLinkServiceConnections, manualPrivateLinkServiceConnections } = properties;
  return [...privateLinkServiceConnections, ...manualPrivateLinkServiceConnections];
}

function identify({ name, properties }: Connection): unknown {
  return [name, properties.privateLinkServiceId, properties.groupIds ?? []];
}

/** What is fixed at creation: the code of the refusal, its name, and how to read it. */
const FIXED: [string, string, (properties: Wanted) => unknown][] = [
  ["CannotChangeSubnetOnExistingPrivateEndpoint", "subnet", ({ subnet }) => subnet.id],
  [
    "CannotChangePrivateLinkConnectionOnPrivateEndpoint",
    "connection",
    (wanted) => [
      wanted.privateLinkServiceConnections.map(identify),
      wanted.manualPrivateLinkServiceConnections.map(identify),
    ],
  ],
  [
    "CannotChangeIpConfigurationsOnPrivateEndpoint",
    "static addresses",
    (wanted) => wanted.ipConfigurations.map(({ properties }) => properties.privateIPAddress).sort(),
  ],
  [
    "CannotChangeNetworkInterfaceNameOnPrivateEndpoint",
    "network interface name",
    (wanted) => wanted.customNetworkInterfaceName,
  ],
];

function refuseChanges(id: string, wanted: Wanted, previous: Wanted): void {
  for (const [code, what, read] of FIXED) {
    if (same(JSON.stringify(read(wanted)), JSON.stringify(read(previous)))) continue;
    throw badRequest(code, `The ${what} of ${id} cannot be changed.`);
  }
}

export const privateEndpoint: ResourceType<EndpointProperties> = {
  name: "Microsoft.Network/privateEndpoints",
  noun: "PrivateEndpoint",
  inEdgeZones: true,
  timing: (action) => ({ seconds: action === "write" ? 15 : 11, retryAfter: 10 }),

  accept(draft) {
    const { id, name, previous } = draft;
    const wanted = parseProperties(schema, draft);
    if (connectionsOf(wanted).length !== 1) {
      const message = `${id} needs exactly one connection, automatic or manual.`;
      throw badRequest("PrivateEndpointMustHaveExactlyOneConnection", message);
    }
    if (previous) {
      refuseChanges(id, wanted, previous);
      return { ...wanted, networkInterfaces: previous.networkInterfaces };
    }
    if (wanted.customNetworkInterfaceName) requireName(wanted.customNetworkInterfaceName);
    const nic = wanted.customNetworkInterfaceName || `${name}.nic.${guidFrom(id)}`;
    const nicId = `${groupIdOf(id)}/providers/${networkInterface.name}/${nic}`;
    return { ...wanted, networkInterfaces: [{ id: nicId }] };
  },

  links: ({ subnet }) => [subnet],
  weakLinks: ({ networkInterfaces }) => networkInterfaces,

  resolve({ id, properties }, write) {
    const { root, state } = write;
    for (const connection of connectionsOf(properties)) checkTarget(connection, write);
    if (state.root(id)) return;
    const subnet = state.find(properties.subnet.id)!;
    if ((subnet.properties as SubnetProperties).delegations.length > 0) {
      const message = `${id} cannot be in ${subnet.id}, which is delegated.`;
      throw badRequest("PrivateEndpointCreationNotAllowedAsSubnetIsDelegated", message);
    }
    const nic = createInterfaceFor(root, state);
    if (state.root(nic.id)) {
      throw badRequest("NetworkInterfaceNameInUse", `${nic.id} exists, so ${id} cannot make it.`);
    }
  },

  sideEffects(before, after, state) {
    if (!before) return [{ save: createInterfaceFor(after!, state) }];
    const [nic] = (before.properties as EndpointProperties).networkInterfaces;
    return after ? [] : [{ remove: state.root(nic.id)! }];
  },

  readOnlyProperties({ id, type, properties }, context) {
    const render = (list: Parameters<typeof renderConnection>[1]): unknown =>
      properties[list].map((connection) => renderConnection(connection, list, context));
    return {
      privateLinkServiceConnections: render("privateLinkServiceConnections"),
      manualPrivateLinkServiceConnections: render("manualPrivateLinkServiceConnections"),
      ipConfigurations: properties.ipConfigurations.map((configuration) => ({
        ...configuration,
        id: `${id}/ipConfigurations/${configuration.name}`,
        etag: context.root.etag,
        type: `${type}/ipConfigurations`,
      })),
      customDnsConfigs: [],
    };
  },
};
