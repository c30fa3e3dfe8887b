import { sameName } from "../../../azure/network/names.ts";
import { holdsNodes } from "../schema/subnet.ts";
import type { DefaultedSubnet, Subnet, SubnetRole } from "../schema/subnet.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { BASTION_RANGE, CONTROL_PLANE_RANGE, nameSeries, rangeSeries } from "./numbering.ts";
import { defaultSubnet, type Fallbacks, nameInId } from "./subnet.ts";

export const BASTION_SUBNET = "AzureBastionSubnet";

type NamedSubnet = Subnet & { name: string };

interface Subnets {
  declared: readonly Subnet[];
  previous: readonly DefaultedSubnet[];
  /** Ranges in use outside the list, which no default may take. */
  reserved: readonly string[];
}

export function defaultSubnets(
  cluster: ClusterFacts,
  { declared, previous, reserved }: Subnets,
): DefaultedSubnet[] {
  const previousByName = new Map(previous.map((subnet) => [subnet.name.toLowerCase(), subnet]));
  const previousOf = ({ name }: NamedSubnet): DefaultedSubnet | undefined =>
    previousByName.get(name.toLowerCase());

  const named = withoutStaleIds(withNames(cluster, declared, previous), previous);
  const subnets = [...named, ...missingSubnets(cluster, declared)];

  // A subnet that has just been removed still holds its range and its gateway in Azure.
  const known = [...subnets, ...previous];
  const nextRange = rangeSeries([
    ...reserved,
    ...known.flatMap(({ cidrBlocks = [] }) => cidrBlocks),
  ]);
  const nextGateway = nameSeries(
    `${cluster.name}-node-natgw`,
    known.map(({ natGateway }) => natGateway?.name),
  );

  const firstForNodes = subnets.find(holdsNodes);
  const nodesRouteTable =
    firstForNodes &&
    (firstForNodes.routeTable?.name ??
      previousOf(firstForNodes)?.routeTable?.name ??
      nameInId(firstForNodes, "routeTable") ??
      fallbacksFor(cluster, firstForNodes.role).routeTable);

  // The node subnet that is added when none is declared gets a gateway without a number.
  const numbersGateways = declared.some(({ role }) => role === "node");

  let position = 0;
  return subnets.map((subnet) => {
    const fallbacks = fallbacksFor(cluster, subnet.role);
    if (subnet.role === "control-plane") fallbacks.routeTable = nodesRouteTable;
    if (subnet.role === "node") {
      position += 1;
      fallbacks.range = () => nextRange(position);
      if (numbersGateways) fallbacks.natGateway = () => nextGateway(position);
    }
    return defaultSubnet(cluster, subnet, { previous: previousOf(subnet), fallbacks });
  });
}

export function fallbacksFor(cluster: Pick<ClusterFacts, "name">, role: SubnetRole): Fallbacks {
  const prefix = prefixFor(cluster, role);
  const natGateway = (): string => `${prefix}-natgw`;
  if (role === "bastion") return { range: () => BASTION_RANGE, natGateway };
  return {
    range: () => CONTROL_PLANE_RANGE,
    natGateway,
    securityGroup: `${prefix}-nsg`,
    routeTable: `${prefix}-routetable`,
  };
}

function prefixFor({ name }: Pick<ClusterFacts, "name">, role: SubnetRole): string {
  return role === "cluster" ? name : `${name}-${role.replace("-", "")}`;
}

function missingSubnets(cluster: ClusterFacts, declared: readonly Subnet[]): NamedSubnet[] {
  const roles = new Set(declared.map(({ role }) => role));
  if (roles.has("cluster")) return [];
  const needed: SubnetRole[] = cluster.controlPlaneEnabled ? ["control-plane", "node"] : ["node"];
  return needed
    .filter((role) => !roles.has(role))
    .map((role) => ({ role, name: `${prefixFor(cluster, role)}-subnet` }));
}

/** Node subnets without a name take the numbered names that they had: by range, else in order. */
function withNames(
  cluster: ClusterFacts,
  declared: readonly Subnet[],
  previous: readonly DefaultedSubnet[],
): NamedSubnet[] {
  const prefix = `${prefixFor(cluster, "node")}-subnet`;
  const given = new Set(declared.map(({ name }) => name?.toLowerCase()));
  const earlier = previous
    .map(({ name }) => name)
    .filter((name) => name.replace(/-\d+$/, "") === prefix && !given.has(name.toLowerCase()));
  const nextName = nameSeries(prefix, [...given, ...earlier]);

  const unclaimed = new Set(earlier);
  const nameByRange = new Map(
    previous.toReversed().map(({ name, cidrBlocks }) => [cidrBlocks.join(), name]),
  );
  const recognised = declared.map((subnet) => {
    const isUnnamedNode = subnet.role === "node" && subnet.name === undefined;
    const name = isUnnamedNode ? nameByRange.get(subnet.cidrBlocks?.join() ?? "") : undefined;
    return name !== undefined && unclaimed.delete(name) ? { ...subnet, name } : subnet;
  });
  const inOrder = unclaimed.values();

  let position = 0;
  return recognised.map((subnet) => {
    if (subnet.role === "node") position += 1;
    return { ...subnet, name: subnet.name ?? nameFor(subnet.role) };
  });

  function nameFor(role: SubnetRole): string {
    if (role === "node") return inOrder.next().value ?? nextName(position);
    return role === "bastion" ? BASTION_SUBNET : `${prefixFor(cluster, role)}-subnet`;
  }
}

/** Renaming or copying a subnet in an editor leaves the old subnet's id beside the new name. */
function withoutStaleIds(
  subnets: NamedSubnet[],
  previous: readonly DefaultedSubnet[],
): NamedSubnet[] {
  const nameById = new Map(previous.map(({ id, name }) => [id?.toLowerCase(), name]));
  return subnets.map((subnet) => {
    const owner = subnet.id && nameById.get(subnet.id.toLowerCase());
    return owner && !sameName(owner, subnet.name) ? { ...subnet, id: undefined } : subnet;
  });
}
