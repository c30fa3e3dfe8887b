import { bastionHost } from "../../../azure/types/bastion-host.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { natGateway } from "../../../azure/types/nat-gateway.ts";
import {
  privateDnsLink,
  privateDnsRecord,
  privateDnsZone,
} from "../../../azure/types/private-dns.ts";
import { privateEndpoint } from "../../../azure/types/private-endpoint.ts";
import { publicIp } from "../../../azure/types/public-ip.ts";
import { resourceGroup } from "../../../azure/types/resource-group.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { routeTable } from "../../../azure/types/route-table.ts";
import { securityGroup } from "../../../azure/types/security-group.ts";
import { subnet } from "../../../azure/types/subnet.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import { vnetPeering } from "../../../azure/types/vnet-peering.ts";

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
