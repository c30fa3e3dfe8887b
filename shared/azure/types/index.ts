import { bastionHost } from "./bastion-host.ts";
import { loadBalancer } from "./load-balancer.ts";
import { natGateway } from "./nat-gateway.ts";
import { privateDnsLink, privateDnsRecord, privateDnsZone } from "./private-dns.ts";
import { privateEndpoint } from "./private-endpoint.ts";
import { publicIp } from "./public-ip.ts";
import { resourceGroup } from "./resource-group.ts";
import type { ResourceType } from "./resource-type.ts";
import { routeTable } from "./route-table.ts";
import { securityGroup } from "./security-group.ts";
import { subnet } from "./subnet.ts";
import { virtualNetwork } from "./virtual-network.ts";
import { vnetPeering } from "./vnet-peering.ts";

/** In the order of their phases: a type comes after all that it can refer to. */
export const RESOURCE_TYPES: readonly ResourceType[] = [
  resourceGroup,
  virtualNetwork,
  securityGroup,
  routeTable,
  publicIp,
  natGateway,
  subnet,
  vnetPeering,
  loadBalancer,
  privateDnsZone,
  privateDnsLink,
  privateDnsRecord,
  privateEndpoint,
  bastionHost,
];

export const NETWORK_PHASES: readonly string[] = [
  ...new Set(RESOURCE_TYPES.map(({ phase }) => phase)),
];

export function typeNamed(name: string): ResourceType {
  const type = RESOURCE_TYPES.find((candidate) => candidate.name === name);
  if (!type) throw new Error(`this release does not know the resource type ${name}`);
  return type;
}
