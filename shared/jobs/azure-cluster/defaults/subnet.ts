import { isIPv6 } from "../../../model/cidr.ts";
import { sameName } from "../../../azure/network/names.ts";
import { type AttachmentField, ATTACHMENTS, parseId } from "../resource-ids.ts";
import type {
  DefaultedRule,
  DefaultedSecurityGroup,
  SecurityRule,
} from "../schema/security-group.ts";
import type {
  DefaultedNatGateway,
  DefaultedRouteTable,
  DefaultedSubnet,
  NatGateway,
  Subnet,
} from "../schema/subnet.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { keptId } from "./ids.ts";

/** A subnet's defaults for what neither it nor its stored version sets. Each call takes a number. */
export interface Fallbacks {
  range(): string;
  natGateway(): string;
  securityGroup?: string | undefined;
  routeTable?: string | undefined;
}

export function defaultSubnet(
  cluster: ClusterFacts,
  subnet: Subnet & { name: string },
  { previous, fallbacks }: { previous: DefaultedSubnet | undefined; fallbacks: Fallbacks },
): DefaultedSubnet {
  const cidrBlocks = subnet.cidrBlocks?.length
    ? subnet.cidrBlocks
    : (previous?.cidrBlocks ?? [fallbacks.range()]);
  const natGatewayName =
    subnet.natGateway?.name ??
    previous?.natGateway?.name ??
    nameInId(subnet, "natGateway") ??
    (needsNatGateway(subnet, cidrBlocks) ? fallbacks.natGateway() : undefined);

  // Rules need a group to live in, even where the role has none by default.
  const groupForRules = subnet.securityGroup?.securityRules?.length
    ? `${cluster.name}-${subnet.role}-nsg`
    : undefined;
  const groupName = fallbacks.securityGroup ?? groupForRules;

  return {
    ...subnet,
    id: keptId(subnet, previous),
    cidrBlocks,
    securityGroup: defaultSecurityGroup(subnet, previous?.securityGroup, groupName),
    routeTable: defaultRouteTable(subnet, previous?.routeTable, fallbacks.routeTable),
    natGateway: defaultNatGateway(
      { ...subnet.natGateway, name: natGatewayName },
      previous?.natGateway,
    ),
    privateEndpoints: subnet.privateEndpoints?.map((endpoint) => ({
      ...endpoint,
      location: endpoint.location ?? cluster.location,
    })),
  };
}

export function nameInId(subnet: Subnet, field: AttachmentField): string | undefined {
  return parseId(subnet[field]?.id, ATTACHMENTS[field].type)?.name;
}

function needsNatGateway({ id, role, natGateway }: Subnet, cidrBlocks: readonly string[]): boolean {
  const { ip, zones } = natGateway ?? {};
  if (natGateway?.id || ip?.name || ip?.dnsName || ip?.ipTags?.length || zones?.length) return true;
  // A user-supplied id means that the subnet exists, and already has outbound access.
  if (id) return false;
  return role === "cluster" || (role === "node" && !cidrBlocks.some(isIPv6));
}

function defaultSecurityGroup(
  subnet: Subnet,
  previous: DefaultedSecurityGroup | undefined,
  fallback: string | undefined,
): DefaultedSecurityGroup | undefined {
  const group = subnet.securityGroup;
  const name = group?.name ?? previous?.name ?? nameInId(subnet, "securityGroup") ?? fallback;
  if (!name) return undefined;
  const securityRules = (group?.securityRules ?? []).map(defaultRule);
  return { ...group, id: keptId({ id: group?.id, name }, previous), name, securityRules };
}

/** The source and the destination ports get no default: nothing opens to the world by omission. */
function defaultRule(rule: SecurityRule): DefaultedRule {
  return {
    ...rule,
    direction: rule.direction ?? "Inbound",
    action: rule.action ?? "Allow",
    sources: rule.sources?.length ? rule.sources : undefined,
    sourcePorts: rule.sourcePorts ?? "*",
    destination: rule.destination ?? "*",
    destinationPorts: rule.destinationPorts ?? (rule.protocol === "Icmp" ? "*" : undefined),
  };
}

function defaultRouteTable(
  subnet: Subnet,
  previous: DefaultedRouteTable | undefined,
  fallback: string | undefined,
): DefaultedRouteTable | undefined {
  const table = subnet.routeTable;
  const name = table?.name ?? previous?.name ?? nameInId(subnet, "routeTable") ?? fallback;
  return name ? { id: keptId({ id: table?.id, name }, previous), name } : undefined;
}

function defaultNatGateway(
  gateway: NatGateway,
  previous: DefaultedNatGateway | undefined,
): DefaultedNatGateway | undefined {
  const { id, name, ip } = gateway;
  if (!name) return undefined;
  const previousIP = sameName(name, previous?.name) ? previous?.ip.name : undefined;
  return {
    ...gateway,
    id: keptId({ id, name }, previous),
    name,
    ip: { ...ip, name: ip?.name ?? previousIP ?? `pip-${name}` },
  };
}
