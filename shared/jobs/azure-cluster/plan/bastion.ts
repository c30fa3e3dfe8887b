import { idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { bastionHost } from "../../../azure/types/bastion-host.ts";
import { planRegionalIp } from "./public-ips.ts";
import { clusterGroupId, subnetId, tagsOf, type PlanInput } from "./input.ts";

/** The host and its public IP. Its subnet is planned with the others. */
export function planBastion(input: PlanInput): PlannedResource[] {
  if (!input.spec.bastionSpec) return [];
  const { name, sku, enableTunneling, subnet, publicIP } = input.spec.bastionSpec.azureBastion;
  const address = planRegionalIp(input, publicIP);
  const ipConfiguration = {
    name: `${name}-bastionIP`,
    properties: {
      subnet: { id: subnetId(input, subnet.name) },
      publicIPAddress: { id: address.id },
      privateIPAllocationMethod: "Dynamic",
    },
  };
  const host = {
    type: bastionHost,
    id: idIn(clusterGroupId(input), bastionHost, name),
    prerequisites: [clusterGroupId(input), subnetId(input, subnet.name), address.id],
    // CAPZ also asks for a dnsName, but Azure replaces it with one of its own.
    desired: {
      location: input.spec.location,
      tags: tagsOf(input, { name, role: "Bastion" }),
      sku: { name: sku },
      properties: { enableTunneling, ipConfigurations: [ipConfiguration] },
    },
  };
  return [address, host];
}
