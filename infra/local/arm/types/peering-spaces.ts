import { badRequest } from "../errors.ts";
import type { Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import { overlap, parseRange } from "./addresses.ts";
import type { Link, ResourceContext } from "./resource-type.ts";

export type AddressSpace = { addressPrefixes: string[] };

export function addressSpaceOf(network: Root): AddressSpace {
  return network.properties.addressSpace as AddressSpace;
}

export function isCurrent(copy: AddressSpace | undefined, network: Root): boolean {
  const text = (space?: AddressSpace): string | undefined =>
    space?.addressPrefixes.toSorted().join();
  return text(copy) === text(addressSpaceOf(network));
}

function spacesOverlap(one: Root, other: Root): boolean {
  const theirs = addressSpaceOf(other).addressPrefixes;
  return addressSpaceOf(one).addressPrefixes.some((ours) =>
    theirs.some((prefix) => overlap(parseRange(ours)!, parseRange(prefix)!)),
  );
}

function peersOf(network: Root, state: ResourceContext["state"]): Root[] {
  return network.children.flatMap(({ properties }) => {
    const remote = properties.remoteVirtualNetwork as Link | undefined;
    if (!remote || properties.peeringState === "Disconnected") return [];
    return state.root(remote.id) ?? [];
  });
}

function refuseOverlappingPeer(network: Root, hub: Root, state: ResourceContext["state"]): void {
  const other = peersOf(hub, state).find(
    (other) => !same(other.id, network.id) && spacesOverlap(network, other),
  );
  if (!other) return;
  const message = `${network.id} overlaps ${other.id}, which is already peered with ${hub.id}.`;
  throw badRequest("VnetAddressSpaceOverlapsWithAlreadyPeeredVnet", message);
}

/** A network routes to all its peers, so neither it nor any two of them may overlap. */
export function checkPeeredSpaces(network: Root, state: ResourceContext["state"]): void {
  for (const peer of peersOf(network, state)) {
    if (spacesOverlap(network, peer)) {
      const message = `The address spaces of ${network.id} and ${peer.id} overlap.`;
      throw badRequest("VnetAddressSpacesOverlap", message);
    }
    refuseOverlappingPeer(network, peer, state);
    refuseOverlappingPeer(peer, network, state);
  }
}
