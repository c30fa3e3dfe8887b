import type { Bastion, DefaultedBastion } from "../schema/bastion.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { defaultSubnet } from "./subnet.ts";
import { BASTION_SUBNET, fallbacksFor } from "./subnets.ts";

export function defaultBastion(
  cluster: ClusterFacts,
  bastion: Bastion | undefined,
  previous: DefaultedBastion | undefined,
): DefaultedBastion | undefined {
  if (!bastion) return undefined;
  const { name = BASTION_SUBNET, role = "bastion" } = bastion.subnet ?? {};
  return {
    name: bastion.name ?? previous?.name ?? `${cluster.name}-azure-bastion`,
    sku: bastion.sku ?? "Basic",
    enableTunneling: bastion.enableTunneling ?? false,
    subnet: defaultSubnet(
      cluster,
      { ...bastion.subnet, name, role },
      { previous: previous?.subnet, fallbacks: fallbacksFor(cluster, "bastion") },
    ),
    publicIP: {
      ...bastion.publicIP,
      name:
        bastion.publicIP?.name ?? previous?.publicIP.name ?? `${cluster.name}-azure-bastion-pip`,
    },
  };
}
