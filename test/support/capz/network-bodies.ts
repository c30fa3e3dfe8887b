import { networkId } from "../manifests.ts";
import { API_PORT, LOCATION, ZONES } from "./network-spec.ts";
import type { Address, CapzLoadBalancer, CapzNetworkSpec } from "./network-spec.ts";

// What CAPZ sends through its own SDK clients, less the tags.

type Subnet = CapzNetworkSpec["networkSpec"]["subnets"][number];

export function securityGroupBody({ securityRules = [] }: Subnet["securityGroup"]) {
  const rules = securityRules.map((rule) => ({
    name: rule.name,
    properties: {
      description: rule.description,
      protocol: rule.protocol,
      direction: rule.direction,
      access: rule.action,
      priority: rule.priority,
      sourceAddressPrefix: rule.source,
      sourcePortRange: rule.sourcePorts,
      destinationAddressPrefix: rule.destination,
      destinationPortRange: rule.destinationPorts,
    },
  }));
  return { location: LOCATION, properties: { securityRules: rules } };
}

export function publicIpBody({ dnsName }: Address) {
  return {
    location: LOCATION,
    sku: { name: "Standard" },
    zones: ZONES,
    properties: {
      publicIPAddressVersion: "IPv4",
      publicIPAllocationMethod: "Static",
      dnsSettings: dnsName && { domainNameLabel: dnsName.split(".")[0], fqdn: dnsName },
    },
  };
}

export function loadBalancerBody(spec: CapzNetworkSpec, lb: CapzLoadBalancer, older = false) {
  const { resourceGroup, networkSpec } = spec;
  const child = (path: string) => ({
    id: networkId(resourceGroup, `loadBalancers/${lb.name}/${path}`),
  });
  const [{ name, publicIP, privateIP }] = lb.frontendIPs;
  const frontend = child(`frontendIPConfigurations/${name}`);
  const address = publicIP
    ? { publicIPAddress: { id: networkId(resourceGroup, `publicIPAddresses/${publicIP.name}`) } }
    : {
        privateIPAllocationMethod: "Static",
        privateIPAddress: privateIP,
        subnet: { id: networkSpec.subnets[0].id },
      };
  const toPool = {
    backendAddressPool: child(`backendAddressPools/${lb.backendPool.name}`),
    idleTimeoutInMinutes: lb.idleTimeoutInMinutes,
  };
  const outbound = { ...toPool, protocol: "All", frontendIPConfigurations: [frontend] };
  const probe = {
    protocol: "Https",
    port: API_PORT,
    requestPath: "/readyz",
    intervalInSeconds: 15,
    ...(older ? { numberOfProbes: 4 } : { probeThreshold: 1 }),
  };
  const rule = {
    ...toPool,
    protocol: "Tcp",
    frontendPort: API_PORT,
    backendPort: API_PORT,
    frontendIPConfiguration: frontend,
    probe: child("probes/HTTPSProbe"),
    disableOutboundSnat: true,
    enableFloatingIP: false,
    loadDistribution: "Default",
  };
  const servesApi = lb === networkSpec.apiServerLB;
  return {
    location: LOCATION,
    sku: { name: "Standard" },
    properties: {
      frontendIPConfigurations: [{ name, properties: address }],
      backendAddressPools: [lb.backendPool],
      outboundRules: publicIP ? [{ name: "OutboundNATAllProtocols", properties: outbound }] : [],
      probes: servesApi ? [{ name: "HTTPSProbe", properties: probe }] : [],
      loadBalancingRules: servesApi ? [{ name: "LBRuleHTTPS", properties: rule }] : [],
    },
  };
}
