import { groupId, nameOf } from "../../../azure/client/resource-id.ts";
import { external, idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import { vnetPeering } from "../../../azure/types/vnet-peering.ts";
import type { DefaultedPeering } from "../schema.ts";
import { vnetId, type PlanInput } from "./input.ts";

/** Each remote VNet, with a peering in either direction. */
export function planPeerings(input: PlanInput): PlannedResource[] {
  return (input.spec.networkSpec.vnet.peerings ?? []).flatMap((peering) => {
    const [own, remote] = [vnetId(input), remoteVnetId(input, peering)];
    const forward = planDirection(own, remote, peering.forwardPeeringProperties);
    const reverse = planDirection(remote, own, peering.reversePeeringProperties);
    // A gateway has to be offered before it can be used.
    const usesGateway = peering.forwardPeeringProperties?.useRemoteGateways;
    return [
      external(virtualNetwork, remote),
      ...(usesGateway ? [reverse, forward] : [forward, reverse]),
    ];
  });
}

export function remoteVnetId({ spec }: PlanInput, peering: DefaultedPeering): string {
  const group = groupId(spec.subscriptionID, peering.resourceGroup);
  return idIn(group, virtualNetwork, peering.remoteVnetName);
}

function planDirection(
  from: string,
  to: string,
  switches: DefaultedPeering["forwardPeeringProperties"],
): PlannedResource {
  return {
    type: vnetPeering,
    id: `${from}/virtualNetworkPeerings/${nameOf(from)}-To-${nameOf(to)}`,
    prerequisites: [from, to],
    desired: { properties: { ...switches, remoteVirtualNetwork: { id: to } } },
  };
}
