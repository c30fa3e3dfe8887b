import { networkId, SUBSCRIPTION } from "../manifests.ts";
import type { CapzIdentity } from "./identity.ts";
import { capzTags } from "./objects.ts";

export const LOCATION = "westeurope";
export const ZONES = ["1", "2", "3"];
export const API_PORT = 6443;

export interface CapzRule {
  name: string;
  description: string;
  priority: number;
  destinationPorts: string;
  source?: string;
}

export interface CapzNetworkOptions {
  /** The Cluster's. */
  name?: string;
  namespace?: string;
  /** The AzureCluster's, from which the resources are named. A class gives it a random suffix. */
  infrastructureName?: string;
  /** Default: a `capzIdentity()` in the cluster's namespace. */
  identity?: CapzIdentity;
  /** The control plane's and the nodes'. A class has to name them. */
  subnetNames?: [string, string];
  apiServer?: "Public" | "Internal";
  /** The VNet and its subnets are a network team's, in the group `NAME-network`. */
  broughtVnet?: boolean;
  /** Built by an older CAPZ: the control plane's subnet has no route table, and the probe counts to 4. */
  older?: boolean;
  bastion?: boolean;
  additionalTags?: Record<string, string>;
  /** Inbound TCP rules that the user has declared for the nodes. */
  nodeRules?: CapzRule[];
}

/** An AzureCluster's spec, once CAPZ's webhook and controller have written to it. */
export function networkSpecOf(options: CapzNetworkOptions) {
  const { name: cluster = "demo", infrastructureName: name = cluster } = options;
  const { apiServer = "Public", broughtVnet, older, additionalTags, nodeRules } = options;
  const vnetName = broughtVnet ? `${cluster}-spoke` : `${name}-vnet`;
  const vnetGroup = broughtVnet ? `${cluster}-network` : name;
  const vnet = {
    id: networkId(vnetGroup, `virtualNetworks/${vnetName}`),
    name: vnetName,
    resourceGroup: vnetGroup,
    cidrBlocks: [broughtVnet ? "10.0.0.0/15" : "10.0.0.0/8"],
    // The controller copies them from Azure.
    tags: broughtVnet
      ? { team: "network" }
      : capzTags(cluster, { name: vnetName, role: "common" }, additionalTags),
  };
  const { subnetNames = [`${name}-controlplane-subnet`, `${name}-node-subnet`] } = options;
  const nodeTable = `${name}-node-routetable`;
  const subnet = (role: string, subnetName: string, cidr: string) => ({
    id: `${vnet.id}/subnets/${subnetName}`,
    name: subnetName,
    role,
    cidrBlocks: [cidr],
    // Go writes the structs that are not set.
    securityGroup: { name: "" } as { name: string; securityRules?: ReturnType<typeof ruleOf>[] },
    routeTable: { name: "" },
    natGateway: { name: "", ip: { name: "" } } as { id?: string; name: string; ip: Address },
  });
  const controlPlane = {
    ...subnet("control-plane", subnetNames[0], "10.0.0.0/16"),
    securityGroup: { name: `${name}-controlplane-nsg`, securityRules: DEFAULT_RULES.map(ruleOf) },
    routeTable: { name: older ? "" : nodeTable },
  };
  const gateway = `${name}-node-natgw-1`;
  const node = {
    ...subnet("node", subnetNames[1], "10.1.0.0/16"),
    securityGroup: {
      name: `${name}-node-nsg`,
      ...(nodeRules && { securityRules: nodeRules.map(ruleOf) }),
    },
    routeTable: { name: nodeTable },
    natGateway: {
      id: networkId(name, `natGateways/${gateway}`),
      name: gateway,
      ip: { name: `pip-${gateway}` },
    },
  };
  const azureBastion = {
    name: `${name}-azure-bastion`,
    sku: "Basic",
    enableTunneling: false,
    publicIP: { name: `${name}-azure-bastion-pip` },
    subnet: { ...subnet("bastion", "AzureBastionSubnet", "10.255.255.224/27"), id: undefined },
  };
  const isPublic = apiServer === "Public";
  const address = `pip-${name}-apiserver`;
  const label = `${cluster}-${fnv32a(`${SUBSCRIPTION}/${name}/${address}`)}`;
  const host = isPublic
    ? `${label}.${LOCATION}.cloudapp.azure.com`
    : `apiserver.${cluster}.capz.io`;
  const apiServerLB = isPublic
    ? loadBalancer(`${name}-public-lb`, "backendPool", { name: address, dnsName: host })
    : loadBalancer(`${name}-internal-lb`, "backendPool");
  const controlPlaneOutboundLB = {
    ...loadBalancer(`${name}-outbound-lb`, "outboundBackendPool", {
      name: `pip-${name}-controlplane-outbound`,
    }),
    frontendIPsCount: 1,
  };
  return {
    subscriptionID: SUBSCRIPTION,
    location: LOCATION,
    resourceGroup: name,
    azureEnvironment: "AzurePublicCloud",
    controlPlaneEnabled: true,
    controlPlaneEndpoint: { host, port: API_PORT },
    ...(additionalTags && { additionalTags }),
    bastionSpec: options.bastion ? { azureBastion } : {},
    networkSpec: {
      vnet,
      subnets: [controlPlane, node] as const,
      apiServerLB,
      ...(!isPublic && { controlPlaneOutboundLB }),
    },
  };
}

export type CapzNetworkSpec = ReturnType<typeof networkSpecOf>;
export type CapzLoadBalancer = ReturnType<typeof loadBalancer>;
export type Address = { name: string; dnsName?: string };

/** The controller writes these into the spec, because only the Cluster knows the port. */
const DEFAULT_RULES = [
  { name: "allow_ssh", description: "Allow SSH", priority: 2200, destinationPorts: "22" },
  {
    name: "allow_apiserver",
    description: "Allow K8s API Server",
    priority: 2201,
    destinationPorts: String(API_PORT),
  },
];

function ruleOf(rule: CapzRule) {
  const anywhere = { source: "*", sourcePorts: "*", destination: "*" };
  return { protocol: "Tcp", direction: "Inbound", action: "Allow", ...anywhere, ...rule };
}

function loadBalancer(name: string, pool: string, publicIP?: Address) {
  const address = publicIP ? { publicIP } : { privateIP: "10.0.0.100" };
  const frontend: { name: string; publicIP?: Address; privateIP?: string } = {
    name: `${name}-frontEnd`,
    ...address,
  };
  return {
    name,
    type: publicIP ? "Public" : "Internal",
    sku: "Standard",
    idleTimeoutInMinutes: 4,
    frontendIPs: [frontend] as const,
    backendPool: { name: `${name}-${pool}` },
  };
}

function fnv32a(text: string) {
  let hash = 2166136261n;
  for (const byte of Buffer.from(text)) hash = ((hash ^ BigInt(byte)) * 16777619n) % 2n ** 32n;
  return hash.toString(16);
}
