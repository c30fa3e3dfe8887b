import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { type ArmError, badRequest } from "../errors.ts";
import { changeMember, type Resource, type Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { guidFrom } from "../state/state.ts";
import { type AddressSpace, addressSpaceOf, isCurrent } from "./peering-spaces.ts";
import { childrenOf, type SideEffect, type ResourceType } from "./resource-type.ts";
import type { ResourceContext } from "./resource-type.ts";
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

/** Disconnected is the only peering state that is stored, as it is final. */
type Properties = z.infer<typeof schema> & {
  remoteAddressSpace?: AddressSpace;
  peeringState?: "Disconnected";
};

function notProvisioned(id: string, busyId: string): ArmError {
  const message = `${id} needs ${busyId}, which is not in the Succeeded state.`;
  return badRequest("ReferencedResourceNotProvisioned", message);
}

function disconnected(id: string): ArmError {
  return badRequest("PeeringIsDisconnected", `${id} is Disconnected, and can only be deleted.`);
}

function peeringsTo(network: Root | undefined, remoteId: string): Resource<Properties>[] {
  return (network ? childrenOf(network, peering) : []).filter(({ properties }) =>
    same(properties.remoteVirtualNetwork.id, remoteId),
  );
}

function requireRemote(id: string, remoteId: string, { root, state }: ResourceContext): Root {
  const remote = state.root(remoteId);
  if (!remote) {
    throw badRequest("InvalidResourceReference", `${id} refers to ${remoteId}, which is missing.`);
  }
  if (remote.state !== "Succeeded" || state.running(remoteId).length > 0) {
    throw notProvisioned(id, remote.id);
  }
  const [back] = peeringsTo(remote, root.id);
  if (back?.properties.peeringState === "Disconnected") {
    const message = `${id} cannot be made until ${back.id}, which is Disconnected, is deleted.`;
    throw badRequest("RemotePeeringIsDisconnected", message);
  }
  return remote;
}

function syncLevel(localIsCurrent: boolean, remoteIsCurrent: boolean): string {
  if (localIsCurrent) return remoteIsCurrent ? "FullyInSync" : "RemoteNotInSync";
  return remoteIsCurrent ? "LocalNotInSync" : "LocalAndRemoteNotInSync";
}

/** Disconnects each peering whose remote network, or reverse peering, has just been deleted. */
export function disconnectPeers(
  before: Root,
  after: Root | undefined,
  state: ResourceContext["state"],
): SideEffect[] {
  const towards = state.usersOf(before.id).filter(({ type }) => type === peering.name);
  return towards.flatMap(({ id, properties }) => {
    const remote = state.root(id)!;
    const lostHalf = peeringsTo(before, remote.id).length > peeringsTo(after, remote.id).length;
    if (after && !lostHalf) return [];
    const change = { properties: { ...properties, peeringState: "Disconnected" } };
    return { save: changeMember(remote, id, () => change) };
  });
}

export const peering: ResourceType<Properties> = {
  name: "Microsoft.Network/virtualNetworks/virtualNetworkPeerings",
  noun: "VirtualNetworkPeering",
  timing: (action) => ({ seconds: action === "write" ? 4 : 11, retryAfter: 10 }),
  keptWhenOmitted: () => true,
  whenBusy: notProvisioned,

  accept(draft) {
    const { id, previous } = draft;
    const properties = parseProperties(schema, draft);
    // Gateways are not modelled, so no network has one.
    if (properties.useRemoteGateways && !properties.doNotVerifyRemoteGateways) {
      const message = `${id} cannot use remote gateways: the remote network has none.`;
      throw badRequest("RemoteVnetHasNoGateways", message);
    }
    if (!previous) return properties;
    const { remoteVirtualNetwork } = previous;
    if (!same(remoteVirtualNetwork.id, properties.remoteVirtualNetwork.id)) {
      const message = `${id} cannot be pointed at another virtual network.`;
      throw badRequest("ChangingRemoteVirtualNetworkNotAllowed", message);
    }
    const next = { ...previous, ...properties, remoteVirtualNetwork };
    if (previous.peeringState && !isDeepStrictEqual(next, previous)) throw disconnected(id);
    return next;
  },

  // The remote network may be in another region, and may be deleted.
  weakLinks: ({ remoteVirtualNetwork }) => [remoteVirtualNetwork],

  resolve({ id, properties }, write) {
    const remoteId = properties.remoteVirtualNetwork.id;
    if (peeringsTo(write.root, remoteId).length > 1) {
      const message = `${write.root.id} already has a peering to ${remoteId}.`;
      throw badRequest("AnotherPeeringAlreadyReferencesRemoteVnet", message);
    }
    // A PUT of the network may repeat a Disconnected peering as it is.
    const direct = same(write.target, id);
    if (direct && properties.peeringState) throw disconnected(id);
    const sync = direct && same(write.query.get("syncRemoteAddressSpace") ?? "", "true");
    if (properties.remoteAddressSpace && !sync) return;
    properties.remoteAddressSpace = addressSpaceOf(requireRemote(id, remoteId, write));
  },

  readOnlyProperties({ id, properties }, { root, state }) {
    const remote = state.root(properties.remoteVirtualNetwork.id);
    const [back] = peeringsTo(remote, root.id);
    return {
      resourceGuid: guidFrom(root.guid + id),
      peeringState: properties.peeringState ?? (back ? "Connected" : "Initiated"),
      peeringSyncLevel: syncLevel(
        !remote || isCurrent(properties.remoteAddressSpace, remote),
        isCurrent(back?.properties.remoteAddressSpace, root),
      ),
      remoteVirtualNetworkAddressSpace: remote && addressSpaceOf(remote),
      routeServiceVips: {},
    };
  },
};
