import { z } from "zod";
import { cidrBlock, ipAddress, location } from "../../../azure/network/fields.ts";
import { canonicalLocation } from "../../../azure/network/names.ts";
import { optionalText, spelledAs, zeroAsAbsent } from "../../../model/fields.ts";
import { type DefaultedPublicIP, publicIP, resolvedId, type With, zones } from "./common.ts";
import { type DefaultedSecurityGroup, securityGroup } from "./security-group.ts";

const routeTable = z.strictObject({
  id: resolvedId,
  name: optionalText.describe("Subnets that give the same name share the table. Fixed once set."),
});

const natGateway = z.strictObject({
  id: resolvedId,
  name: optionalText.describe("Subnets that give the same name share the gateway. Fixed once set."),
  ip: publicIP.optional().describe("The address that outbound traffic comes from."),
  zones: zones.optional().describe("The one zone to place the gateway in, if any."),
});

const serviceEndpoint = z.strictObject({
  service: z.string().describe("The service, such as Microsoft.Storage."),
  locations: z
    .array(z.string().overwrite(canonicalLocation))
    .max(100)
    .describe("Its regions, or * for all."),
});

const privateLinkConnection = z.strictObject({
  name: optionalText.describe("The connection's name."),
  privateLinkServiceID: z.string().describe("The ARM id of the resource to connect to."),
  groupIDs: z
    .array(z.string())
    .max(100)
    .optional()
    .describe("The parts of it to reach, such as blob."),
  requestMessage: zeroAsAbsent(z.string().max(140)).describe(
    "Shown to whoever approves the connection.",
  ),
});

const privateEndpoint = z.strictObject({
  name: z.string().describe("The private endpoint's name."),
  location: zeroAsAbsent(location).describe("Defaults to the cluster's region."),
  privateLinkServiceConnections: z
    .array(privateLinkConnection)
    .max(100)
    .optional()
    .describe("What it connects to."),
  customNetworkInterfaceName: optionalText.describe("A name for its network interface."),
  privateIPAddresses: z
    .array(ipAddress)
    .max(100)
    .optional()
    .describe("Fixed addresses within the subnet."),
  applicationSecurityGroups: z
    .array(z.string())
    .max(100)
    .optional()
    .describe("ARM ids of the groups to join."),
  manualApproval: z
    .boolean()
    .optional()
    .describe("Ask the target's owner to approve the connection."),
});

export const subnetRole = spelledAs(["control-plane", "node", "cluster", "bastion"]);

export const subnet = z.strictObject({
  id: optionalText.describe(
    "The ARM id. Give it to say that the subnet exists and needs no NAT gateway.",
  ),
  name: optionalText.describe("The subnet's name, which identifies it across edits."),
  role: subnetRole.describe("What runs in it. A cluster subnet holds the control plane and nodes."),
  cidrBlocks: z.array(cidrBlock).max(16).optional().describe("Its ranges, inside the VNet's."),
  securityGroup: securityGroup.optional().describe("The network security group to attach."),
  routeTable: routeTable.optional().describe("The route table to attach."),
  natGateway: natGateway.optional().describe("The NAT gateway for outbound traffic."),
  serviceEndpoints: z
    .array(serviceEndpoint)
    .max(100)
    .optional()
    .describe("Azure services to reach directly."),
  privateEndpoints: z
    .array(privateEndpoint)
    .max(1000)
    .optional()
    .describe("Private endpoints to place in it."),
});

export type Subnet = z.infer<typeof subnet>;
export type SubnetRole = Subnet["role"];
export type NatGateway = z.infer<typeof natGateway>;

export type DefaultedRouteTable = With<z.infer<typeof routeTable>, { name: string }>;
export type DefaultedNatGateway = With<NatGateway, { name: string; ip: DefaultedPublicIP }>;
export type DefaultedPrivateEndpoint = With<z.infer<typeof privateEndpoint>, { location: string }>;

/** Only a bastion subnet can lack a security group or a route table. */
export type DefaultedSubnet = With<
  Subnet,
  {
    name: string;
    cidrBlocks: string[];
    securityGroup?: DefaultedSecurityGroup;
    routeTable?: DefaultedRouteTable;
    natGateway?: DefaultedNatGateway;
    privateEndpoints?: DefaultedPrivateEndpoint[];
  }
>;
