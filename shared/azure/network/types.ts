import { privateDnsLink, privateDnsRecord, privateDnsZone } from "../types/private-dns.ts";
import { TypeList } from "../reconcile/type-list.ts";
import { bastionHost } from "../types/bastion-host.ts";
import { subnet } from "../types/subnet.ts";
import { vnetPeering } from "../types/vnet-peering.ts";
import { privateEndpoint } from "../types/private-endpoint.ts";
import { virtualNetwork } from "../types/virtual-network.ts";
import { publicIp } from "../types/public-ip.ts";
import { routeTable } from "../types/route-table.ts";
import { loadBalancer } from "../types/load-balancer.ts";
import { securityGroup } from "../types/security-group.ts";
import { natGateway } from "../types/nat-gateway.ts";
import { resourceGroup } from "../types/resource-group.ts";

/** In the order of their phases: a type comes after every type that it can refer to. */
export const NETWORK_TYPES = new TypeList([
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
]);
