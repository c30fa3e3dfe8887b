import type { StoredObject } from "../../model/object.ts";

/** An entry of `status.network.resources`. */
export interface Resource {
  type: string;
  name: string;
  resourceGroup: string;
  id: string;
  ownership: string;
  state: string;
  address?: string;
}

export type Link = [from: Resource, to: Resource];

const TYPE_NAMES = new Map([
  ["resourceGroups", "Resource group"],
  ["virtualNetworks", "VNet"],
  ["subnets", "Subnet"],
  ["networkSecurityGroups", "Security group"],
  ["routeTables", "Route table"],
  ["natGateways", "NAT gateway"],
  ["publicIPAddresses", "Public IP"],
  ["loadBalancers", "Load balancer"],
  ["bastionHosts", "Bastion"],
  ["privateEndpoints", "Private endpoint"],
  ["virtualNetworkPeerings", "Peering"],
  ["privateDnsZones", "DNS zone"],
  ["virtualNetworkLinks", "DNS link"],
  ["A", "DNS record"],
]);

export function typeName({ type }: Resource): string {
  const last = type.split("/").at(-1) ?? type;
  return TYPE_NAMES.get(last) ?? last;
}

export function resourcesOf({ status }: StoredObject): Resource[] {
  return (status as { network?: { resources?: Resource[] } } | undefined)?.network?.resources ?? [];
}

interface Named {
  name?: string;
}

interface Subnet extends Named {
  role?: string;
  securityGroup?: Named;
  routeTable?: Named;
  natGateway?: Named & { ip?: Named };
  privateEndpoints?: Named[];
}

type Balancer = Named & { frontendIPs?: { publicIP?: Named }[] };

interface AzureClusterSpec {
  networkSpec?: {
    subnets?: Subnet[];
    apiServerLB?: Balancer;
    controlPlaneOutboundLB?: Balancer;
    nodeOutboundLB?: Balancer;
  };
  bastionSpec?: { azureBastion?: Named & { subnet?: Subnet; publicIP?: Named } };
}

interface Gateway {
  natGateway?: { ipAddresses?: Named[] };
}

interface InfrastructureSpec {
  providerConfig?: { networks?: Gateway & { zones?: (Gateway & { name: number })[] } };
}

type End = [type: string, named: Named | undefined];
type Connect = (from: End, to: End) => void;

/** What is attached to what. The status lists only the resources, so this comes from the spec. */
export function linksOf(object: StoredObject): Link[] {
  const resources = resourcesOf(object);
  const key = (type: string, name = ""): string => `${type}/${name.toLowerCase()}`;
  const byName = new Map(resources.map((each) => [key(typeName(each), each.name), each]));
  const links = new Map<string, Link>();
  const connect: Connect = (...ends) => {
    const [from, to] = ends.map(([type, named]) => byName.get(key(type, named?.name)));
    if (from && to) links.set(`${from.id} ${to.id}`, [from, to]);
  };
  if (object.kind === "Infrastructure") connectShoot(object, connect);
  else connectCluster(object["spec"] as AzureClusterSpec, connect);
  return [...links.values()];
}

function connectCluster(
  { networkSpec = {}, bastionSpec }: AzureClusterSpec,
  connect: Connect,
): void {
  const { subnets = [], apiServerLB, controlPlaneOutboundLB, nodeOutboundLB } = networkSpec;
  const bastion = bastionSpec?.azureBastion;
  for (const subnet of [...subnets, ...(bastion?.subnet ? [bastion.subnet] : [])]) {
    const end: End = ["Subnet", subnet];
    const { role, natGateway } = subnet;
    connect(["Public IP", natGateway?.ip], ["NAT gateway", natGateway]);
    connect(["NAT gateway", natGateway], end);
    connect(end, ["Security group", subnet.securityGroup]);
    connect(end, ["Route table", subnet.routeTable]);
    for (const each of subnet.privateEndpoints ?? []) connect(end, ["Private endpoint", each]);
    if (role === "control-plane" || role === "cluster") {
      connect(["Load balancer", apiServerLB], end);
      connect(["Load balancer", controlPlaneOutboundLB], end);
    }
    if (role === "node" || role === "cluster") connect(["Load balancer", nodeOutboundLB], end);
  }
  for (const balancer of [apiServerLB, controlPlaneOutboundLB, nodeOutboundLB]) {
    for (const { publicIP } of balancer?.frontendIPs ?? []) {
      connect(["Public IP", publicIP], ["Load balancer", balancer]);
    }
  }
  connect(["Public IP", bastion?.publicIP], ["Bastion", bastion]);
  connect(["Bastion", bastion], ["Subnet", bastion?.subnet]);
}

/** Gardener's names follow from the shoot's, with a suffix for each zone. */
function connectShoot({ metadata, spec }: StoredObject, connect: Connect): void {
  const { namespace: shoot = "", annotations = {} } = metadata;
  const { networks = {} } = (spec as InfrastructureSpec).providerConfig ?? {};
  const migrated = annotations["migration.azure.provider.extensions.gardener.cloud/zone"];
  const zones = networks.zones?.map((zone) => ({
    ...zone,
    suffix: String(zone.name) === migrated ? "" : `-z${zone.name}`,
  }));
  for (const { suffix, natGateway } of zones?.length ? zones : [{ ...networks, suffix: "" }]) {
    const subnet: End = ["Subnet", { name: `${shoot}-nodes${suffix}` }];
    const name = `${shoot}-nat-gateway${suffix}`;
    for (const address of [{ name: `${name}-ip` }, ...(natGateway?.ipAddresses ?? [])]) {
      connect(["Public IP", address], ["NAT gateway", { name }]);
    }
    connect(["NAT gateway", { name }], subnet);
    connect(subnet, ["Security group", { name: `${shoot}-workers` }]);
    connect(subnet, ["Route table", { name: "worker_route_table" }]);
  }
}
