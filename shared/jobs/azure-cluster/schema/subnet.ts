import { z } from "zod";
import { ipAddress, location } from "../../../azure/network/fields.ts";
import { canonicalLocation } from "../../../azure/network/names.ts";
import { optionalText, spelledAs, zeroAsAbsent, flag, list } from "../../../model/fields.ts";
import { cidrBlock } from "../../../model/cidr.ts";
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
  groupIDs: list("The parts of it to reach, such as blob.", 100, z.string()),
  requestMessage: zeroAsAbsent(z.string().max(140)).describe(
    "Shown to whoever approves the connection.",
  ),
});

const privateEndpoint = z.strictObject({
  name: z.string().describe("The private endpoint's name."),
  location: zeroAsAbsent(location).describe("Defaults to the cluster's region."),
  privateLinkServiceConnections: list("What it connects to.", 100, privateLinkConnection),
  customNetworkInterfaceName: optionalText.describe("A name for its network interface."),
  privateIPAddresses: list("Fixed addresses within the subnet.", 100, ipAddress),
  applicationSecurityGroups: list("ARM ids of the groups to join.", 100, z.string()),
  manualApproval: flag("Ask the target's owner to approve the connection."),
});

export const subnetRole = spelledAs(["control-plane", "node", "cluster", "bastion"]);

export const subnet = z.strictObject({
  id: optionalText.describe(
    "The ARM id. Give it to say that the subnet exists and needs no NAT gateway.",
  ),
  name: optionalText.describe("The subnet's name, which identifies it across edits."),
  role: subnetRole.describe("What runs in it. A cluster subnet holds the control plane and nodes."),
  cidrBlocks: list("Its ranges, inside the VNet's.", 16, cidrBlock),
  securityGroup: securityGroup.optional().describe("The network security group to attach."),
  routeTable: routeTable.optional().describe("The route table to attach."),
  natGateway: natGateway.optional().describe("The NAT gateway for outbound traffic."),
  serviceEndpoints: list("Azure services to reach directly.", 100, serviceEndpoint),
  privateEndpoints: list("Private endpoints to place in it.", 1000, privateEndpoint),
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

export function holdsControlPlane({ role }: Pick<Subnet, "role">): boolean {
  return role === "control-plane" || role === "cluster";
}

export function holdsNodes({ role }: Pick<Subnet, "role">): boolean {
  return role === "node" || role === "cluster";
}
