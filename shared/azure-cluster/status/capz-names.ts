import { bastionHost } from "../../network/types/bastion-host.ts";
import { loadBalancer } from "../../network/types/load-balancer.ts";
import { natGateway } from "../../network/types/nat-gateway.ts";
import {
  privateDnsLink,
  privateDnsRecord,
  privateDnsZone,
} from "../../network/types/private-dns.ts";
import { privateEndpoint } from "../../network/types/private-endpoint.ts";
import { publicIp } from "../../network/types/public-ip.ts";
import { resourceGroup } from "../../network/types/resource-group.ts";
import type { ResourceType } from "../../network/types/resource-type.ts";
import { routeTable } from "../../network/types/route-table.ts";
import { securityGroup } from "../../network/types/security-group.ts";
import { subnet } from "../../network/types/subnet.ts";
import { virtualNetwork } from "../../network/types/virtual-network.ts";
import { vnetPeering } from "../../network/types/vnet-peering.ts";

/** CAPZ's names for each type: its condition, and its service in longRunningOperationStates. */
export const CAPZ_NAMES = new Map<ResourceType, { condition: string; service: string }>([
  [resourceGroup, { condition: "ResourceGroupReady", service: "group" }],
  [virtualNetwork, { condition: "VNetReady", service: "virtualnetworks" }],
  [securityGroup, { condition: "SecurityGroupsReady", service: "securitygroups" }],
  [routeTable, { condition: "RouteTablesReady", service: "routetables" }],
  [publicIp, { condition: "PublicIPsReady", service: "publicips" }],
  [natGateway, { condition: "NATGatewaysReady", service: "natgateways" }],
  [subnet, { condition: "SubnetsReady", service: "subnets" }],
  [vnetPeering, { condition: "VnetPeeringReady", service: "vnetpeerings" }],
  [loadBalancer, { condition: "LoadBalancersReady", service: "loadbalancers" }],
  [privateDnsZone, { condition: "PrivateDNSZoneReady", service: "privatedns" }],
  [privateDnsLink, { condition: "PrivateDNSLinkReady", service: "privatedns" }],
  [privateDnsRecord, { condition: "PrivateDNSRecordReady", service: "privatedns" }],
  [privateEndpoint, { condition: "PrivateEndpointsReady", service: "privateendpoints" }],
  [bastionHost, { condition: "BastionHostReady", service: "bastionhosts" }],
]);
