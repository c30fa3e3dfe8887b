import { z } from "zod";
import { type ArmError, badRequest } from "../errors.ts";
import type { Resource, Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import { overlap, requirePrefix } from "./addresses.ts";
import { childrenOf, type ResourceType, type Surroundings } from "./resource-type.ts";
import { link, parseProperties } from "./schema.ts";

const schema = z.object({
  remoteVirtualNetwork: link("virtualNetworks"),
  allowVirtualNetworkAccess: z.boolean().default(true),
  allowForwardedTraffic: z.boolean().default(false),
  allowGatewayTransit: z.boolean().default(false),
  useRemoteGateways: z.boolean().default(false),
  doNotVerifyRemoteGateways: z.boolean().default(false),
  peerCompleteVnets: z.boolean().default(true),
});

type Properties = z.infer<typeof schema> & { remoteAddressSpace?: AddressSpace };
type AddressSpace = { addressPrefixes: string[] };

function addressSpaceOf(network: Root): AddressSpace {
  return network.properties.addressSpace as AddressSpace;
}

function notProvisioned(id: string, busyId: string): ArmError {
  const message = `${id} needs ${busyId}, which is not in the Succeeded state.`;
  return badRequest("ReferencedResourceNotProvisioned", message);
}

function peeringsTo(network: Root, remoteId: string): Resource<Properties>[] {
  return childrenOf(network, peering).filter(({ properties }) =>
    same(properties.remoteVirtualNetwork.id, remoteId),
  );
}

function requireRemote(id: string, remoteId: string, { root, state }: Surroundings): Root {
  const remote = state.root(remoteId);
  if (!remote) {
    throw badRequest("InvalidResourceReference", `${id} refers to ${remoteId}, which is missing.`);
  }
  if (remote.state !== "Succeeded" || state.running(remoteId).length > 0) {
    throw notProvisioned(id, remote.id);
  }
  const ours = addressSpaceOf(root).addressPrefixes.map((prefix) => requirePrefix(prefix, id));
  const theirs = addressSpaceOf(remote).addressPrefixes.map((prefix) => requirePrefix(prefix, id));
  if (ours.some((one) => theirs.some((other) => overlap(one, other)))) {
    const message = `The address spaces of ${root.id} and ${remote.id} overlap.`;
    throw badRequest("VnetAddressSpacesOverlap", message);
  }
  return remote;
}

/** The remote network is not among its links: it may be in another region, and may be deleted. */
export const peering: ResourceType<Properties> = {
  name: "Microsoft.Network/virtualNetworks/virtualNetworkPeerings",
  noun: "VirtualNetworkPeering",
  timing: (action) => ({ seconds: action === "write" ? 4 : 11, retryAfter: 10 }),
  keptWhenOmitted: () => true,
  whenBusy: notProvisioned,

  accept(draft) {
    const properties = parseProperties(schema, draft);
    if (!draft.previous) return properties;
    const { remoteVirtualNetwork, remoteAddressSpace } = draft.previous;
    if (!same(remoteVirtualNetwork.id, properties.remoteVirtualNetwork.id)) {
      const message = `${draft.id} cannot be pointed at another virtual network.`;
      throw badRequest("ChangingRemoteVirtualNetworkNotAllowed", message);
    }
    return { ...properties, remoteVirtualNetwork, remoteAddressSpace };
  },

  settle({ id, properties }, surroundings) {
    const remoteId = properties.remoteVirtualNetwork.id;
    if (peeringsTo(surroundings.root, remoteId).length > 1) {
      const message = `${surroundings.root.id} already has a peering to ${remoteId}.`;
      throw badRequest("AnotherPeeringAlreadyReferencesRemoteVnet", message);
    }
    properties.remoteAddressSpace ??= addressSpaceOf(requireRemote(id, remoteId, surroundings));
  },

  derive({ id, properties }, { root, state }) {
    const remote = state.root(properties.remoteVirtualNetwork.id);
    const connected = remote !== undefined && peeringsTo(remote, root.id).length > 0;
    const unconnected = remote ? "Initiated" : "Disconnected";
    return {
      resourceGuid: guidFrom(root.guid + id),
      peeringState: connected ? "Connected" : unconnected,
      peeringSyncLevel: connected ? "FullyInSync" : "RemoteNotInSync",
      remoteVirtualNetworkAddressSpace: remote && addressSpaceOf(remote),
      routeServiceVips: {},
    };
  },
};
