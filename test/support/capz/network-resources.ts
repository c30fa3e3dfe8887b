import type { StoredObject } from "../../../shared/model/object.ts";
import { networkId } from "../manifests.ts";
import type { CapzArm } from "./arm.ts";
import { AsoResources } from "./aso-network.ts";
import { loadBalancerBody, publicIpBody, securityGroupBody } from "./network-bodies.ts";
import { LOCATION, type Address } from "./network-spec.ts";
import type { CapzNetworkOptions, CapzNetworkSpec } from "./network-spec.ts";
import { capzTags } from "./objects.ts";

const NETWORK_API = "2023-05-01";
const DNS_API = "2020-06-01";

/** Creates a spec's resources in CAPZ's order, and returns the ASO objects among them. */
export async function createNetwork(
  arm: CapzArm,
  azureCluster: StoredObject & { spec: CapzNetworkSpec },
  { name: cluster = "demo", broughtVnet = false, older }: CapzNetworkOptions,
) {
  const { spec } = azureCluster;
  const { resourceGroup, additionalTags } = spec;
  const { vnet, subnets, apiServerLB, controlPlaneOutboundLB } = spec.networkSpec;
  const aso = new AsoResources(arm, { cluster, controller: azureCluster, additionalTags });
  const tags = (of: { name?: string; role?: string }) => capzTags(cluster, of, additionalTags);
  const create = async (collection: string, name: string, body: object) => {
    const id = networkId(resourceGroup, `${collection}/${name}`);
    await arm.put(id, NETWORK_API, { tags: tags({ name }), ...body });
    return { id };
  };
  const publicIp = (ip: Address) => create("publicIPAddresses", ip.name, publicIpBody(ip));

  const group = await aso.group(resourceGroup);
  const vnetGroup = broughtVnet ? await aso.group(vnet.resourceGroup, true) : group;
  const network = await aso.vnet(vnet.id, vnet.cidrBlocks, vnetGroup, broughtVnet);

  for (const { id, cidrBlocks, securityGroup, routeTable, natGateway } of subnets) {
    if (natGateway.id) {
      // In a brought VNet too, where CAPZ then attaches it to nothing.
      const properties = { publicIpAddresses: [await publicIp(natGateway.ip)] };
      const envelope = { location: LOCATION, tags: tags({ name: natGateway.name }) };
      const body = { ...envelope, sku: { name: "Standard" }, properties };
      await aso.put({ kind: "NatGateway", id: natGateway.id, parent: group, body });
    }
    const attached = !broughtVnet && {
      networkSecurityGroup: await create(
        "networkSecurityGroups",
        securityGroup.name,
        securityGroupBody(securityGroup),
      ),
      routeTable: routeTable.name
        ? await create("routeTables", routeTable.name, { location: LOCATION, properties: {} })
        : undefined,
      natGateway: natGateway.id && { id: natGateway.id },
    };
    await aso.subnet(id, { addressPrefix: cidrBlocks[0], ...attached }, network, broughtVnet);
  }

  const roles = { apiserver: apiServerLB, controlPlaneOutbound: controlPlaneOutboundLB };
  for (const [role, lb] of Object.entries(roles)) {
    if (!lb) continue;
    const [{ publicIP }] = lb.frontendIPs;
    if (publicIP) await publicIp(publicIP);
    const body = { ...loadBalancerBody(spec, lb, older), tags: tags({ role }) };
    await create("loadBalancers", lb.name, body);
  }

  const [{ privateIP }] = apiServerLB.frontendIPs;
  if (privateIP) {
    const zone = networkId(resourceGroup, `privateDnsZones/${cluster}.capz.io`);
    const envelope = { location: "global", tags: tags({}) };
    await arm.put(zone, DNS_API, envelope);
    await arm.put(`${zone}/virtualNetworkLinks/${vnet.name}-link`, DNS_API, {
      ...envelope,
      properties: { virtualNetwork: { id: vnet.id }, registrationEnabled: false },
    });
    const properties = { ttl: 300, aRecords: [{ ipv4Address: privateIP }] };
    await arm.put(`${zone}/A/apiserver`, DNS_API, { properties });
  }

  const { azureBastion } = spec.bastionSpec;
  if (azureBastion) {
    const { name, sku, enableTunneling, subnet, publicIP } = azureBastion;
    const subnetId = `${vnet.id}/subnets/${subnet.name}`;
    await aso.subnet(subnetId, { addressPrefix: subnet.cidrBlocks[0] }, network);
    const address = {
      subnet: { id: subnetId },
      publicIPAddress: await publicIp(publicIP),
      privateIPAllocationMethod: "Dynamic",
    };
    const body = {
      location: LOCATION,
      // CAPZ gives the host none of the additional tags.
      tags: capzTags(cluster, { name, role: "Bastion" }),
      sku: { name: sku },
      properties: {
        enableTunneling,
        dnsName: `${name}-bastion`,
        ipConfigurations: [{ name: `${name}-bastionIP`, properties: address }],
      },
    };
    const id = networkId(resourceGroup, `bastionHosts/${name}`);
    await aso.put({ kind: "BastionHost", id, parent: group, body });
  }
  return aso.objects;
}
