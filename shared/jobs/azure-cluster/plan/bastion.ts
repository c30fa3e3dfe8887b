import { idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { bastionHost } from "../../../azure/types/bastion-host.ts";
import { planRegionalIp } from "./public-ips.ts";
import { clusterGroupId, subnetId, tagsOf, type Site } from "./site.ts";

/** The host and its public IP. Its subnet is planned with the others. */
export function planBastion(site: Site): PlannedResource[] {
  if (!site.spec.bastionSpec) return [];
  const { name, sku, enableTunneling, subnet, publicIP } = site.spec.bastionSpec.azureBastion;
  const address = planRegionalIp(site, publicIP);
  const ipConfiguration = {
    name: `${name}-bastionIP`,
    properties: {
      subnet: { id: subnetId(site, subnet.name) },
      publicIPAddress: { id: address.id },
      privateIPAllocationMethod: "Dynamic",
    },
  };
  const host = {
    type: bastionHost,
    id: idIn(clusterGroupId(site), bastionHost, name),
    prerequisites: [clusterGroupId(site), subnetId(site, subnet.name), address.id],
    // CAPZ also asks for a dnsName, but Azure replaces it with one of its own.
    desired: {
      location: site.spec.location,
      tags: tagsOf(site, { name, role: "Bastion" }),
      sku: { name: sku },
      properties: { enableTunneling, ipConfigurations: [ipConfiguration] },
    },
  };
  return [address, host];
}
