import { contains, findOverlaps, formatCidr, toCidr } from "../../model/cidr.ts";
import { nameProblem, sameName } from "../../azure/network/names.ts";
import type { FieldPath, Problem } from "../../model/problem.ts";
import { MIGRATED_ZONE, OPERATION, operationOf, OPERATIONS } from "./annotations.ts";
import { CONFIG, layoutOf, NETWORKS, type Layout } from "./layout.ts";
import type { Infrastructure, NatGatewayConfig, ProviderConfig } from "./schema.ts";

const VNET = [...NETWORKS, "vnet"];
const SMALLEST_SUBNET = 29;

/** Gardener's rules for an InfrastructureConfig, and the Azure rules that Gardener does not check. */
export function* specProblems(infrastructure: Infrastructure): Iterable<Problem> {
  const config = infrastructure.spec.providerConfig;
  const layout = layoutOf(infrastructure);
  if (config.resourceGroup !== undefined) {
    const message = "is not supported: the group is always named after the namespace; remove it";
    yield { path: [...CONFIG, "resourceGroup"], message };
  }
  yield* annotationProblems(infrastructure, layout);
  yield* layoutProblems(config);
  yield* vnetProblems(config, layout);
  yield* rangeProblems(layout);
  yield* addressProblems(layout);
  yield* nameProblems(layout);
}

function* annotationProblems(object: Infrastructure, { subnets }: Layout): Iterable<Problem> {
  const { annotations = {} } = object.metadata;
  if (OPERATION in annotations && !operationOf(object)) {
    const message = `must be one of ${OPERATIONS.join(", ")}`;
    yield { path: ["metadata", "annotations", OPERATION], message };
  }
  if (MIGRATED_ZONE in annotations && !subnets.some(({ migrated }) => migrated)) {
    const message = "must be the name of one of networks.zones";
    yield { path: ["metadata", "annotations", MIGRATED_ZONE], message };
  }
}

function* layoutProblems({ networks, zoned }: ProviderConfig): Iterable<Problem> {
  const { workers, zones = [], natGateway, serviceEndpoints = [] } = networks;
  const at = (...path: FieldPath): FieldPath => [...NETWORKS, ...path];
  if ((workers === undefined) === (zones.length === 0)) {
    yield { path: at("workers"), message: "set either this or zones, and not both" };
    return;
  }
  if (workers !== undefined) {
    yield* gatewayProblems(natGateway, at("natGateway"));
    yield* gatewayZoneProblems(natGateway, at("natGateway"));
    return;
  }
  if (!zoned) yield { path: at("zones"), message: "needs zoned: true" };
  const message = "goes with workers; with zones, set it in each zone";
  if (natGateway) yield { path: at("natGateway"), message };
  if (serviceEndpoints.length > 0) yield { path: at("serviceEndpoints"), message };
  for (const [index, zone] of zones.entries()) {
    if (zones.findIndex(({ name }) => name === zone.name) < index) {
      yield { path: at("zones", index, "name"), message: `zone ${zone.name} is listed twice` };
    }
    const path = at("zones", index, "natGateway");
    yield* gatewayProblems(zone.natGateway, path);
    if (zone.natGateway?.sku === "StandardV2") {
      yield { path: [...path, "sku"], message: "StandardV2 spans all zones; use Standard" };
    }
  }
}

function* gatewayProblems(
  gateway: NatGatewayConfig | undefined,
  path: FieldPath,
): Iterable<Problem> {
  if (!gateway || gateway.enabled) return;
  for (const field of ["zone", "idleConnectionTimeoutMinutes", "ipAddresses"] as const) {
    if (gateway[field] === undefined) continue;
    yield { path: [...path, field], message: "needs enabled: true; set that, or remove this" };
  }
}

function* gatewayZoneProblems(
  gateway: NatGatewayConfig | undefined,
  path: FieldPath,
): Iterable<Problem> {
  if (!gateway?.enabled) return;
  const { sku, zone, ipAddresses = [] } = gateway;
  const spansZones = sku === "StandardV2";
  if (spansZones ? zone !== undefined : zone === undefined && ipAddresses.length > 0) {
    const message = spansZones
      ? "StandardV2 spans all zones; remove this"
      : "is required with ipAddresses; set it to their zone";
    yield { path: [...path, "zone"], message };
    return;
  }
  for (const [index, address] of ipAddresses.entries()) {
    if (address.zone === zone) continue;
    const message = spansZones
      ? "StandardV2 spans all zones; remove this"
      : `must be the gateway's zone, ${zone}`;
    yield { path: [...path, "ipAddresses", index, "zone"], message };
  }
}

function* vnetProblems({ networks }: ProviderConfig, layout: Layout): Iterable<Problem> {
  const given = networks.vnet ?? {};
  if ((given.name === undefined) !== (given.resourceGroup === undefined)) {
    yield { path: VNET, message: "an existing VNet needs both name and resourceGroup" };
  } else if (layout.vnet.exists) {
    for (const field of ["cidr", "ddosProtectionPlanID"] as const) {
      if (given[field] === undefined) continue;
      yield { path: [...VNET, field], message: "cannot be set on an existing VNet; remove it" };
    }
    if (sameName(given.resourceGroup, layout.shoot)) {
      const message = "must not be the shoot's own group, which is deleted with it";
      yield { path: [...VNET, "resourceGroup"], message };
    }
  } else if (given.cidr !== undefined) {
    yield* blockProblems(given.cidr, [...VNET, "cidr"]);
  } else if (networks.zones?.length && networks.workers === undefined) {
    const message = "is required with zones, unless name and resourceGroup give an existing VNet";
    yield { path: [...VNET, "cidr"], message };
  }
}

function* rangeProblems({ vnet, subnets }: Layout): Iterable<Problem> {
  for (const { cidr, paths } of subnets) {
    yield* blockProblems(cidr, paths.cidr);
    if (vnet.cidr && !contains(toCidr(vnet.cidr), toCidr(cidr))) {
      yield { path: paths.cidr, message: `${cidr} is outside the VNet (${vnet.cidr})` };
    }
  }
  const ranges = subnets.map((subnet) => ({ subnet, cidr: toCidr(subnet.cidr) }));
  for (const [{ subnet: first }, { subnet: second }] of findOverlaps(ranges)) {
    const message = `${second.cidr} overlaps zone ${first.zone} (${first.cidr})`;
    yield { path: second.paths.cidr, message };
  }
}

function* blockProblems(text: string, path: FieldPath): Iterable<Problem> {
  const cidr = toCidr(text);
  if (cidr.family !== 4) yield { path, message: "must be an IPv4 range" };
  else if (cidr.hostBitsSet) yield { path, message: `has host bits set; use ${formatCidr(cidr)}` };
  else if (cidr.prefixLength > SMALLEST_SUBNET) {
    yield { path, message: `is too small; Azure needs a /${SMALLEST_SUBNET} or more` };
  }
}

function* addressProblems({ subnets }: Layout): Iterable<Problem> {
  const taken = new Set<string>();
  for (const { gateway, paths } of subnets) {
    for (const [index, { name, resourceGroup }] of gateway?.addresses.entries() ?? []) {
      const key = `${resourceGroup}/${name}`.toLowerCase();
      const message = `public IP ${name} is used twice, and can serve only one gateway`;
      if (taken.has(key)) yield { path: [...paths.gateway, "ipAddresses", index], message };
      taken.add(key);
    }
  }
}

/** A namespace can be too short for a VNet's name, or too long for that of a zone's address. */
function* nameProblems({ vnet, subnets }: Layout): Iterable<Problem> {
  const addresses = subnets.flatMap(({ gateway }) => gateway?.addresses ?? []);
  const problem = [
    nameProblem("VNet", vnet.name),
    ...addresses.map(({ name }) => nameProblem("public IP", name)),
  ].find((found) => found !== undefined);
  if (problem) yield { path: ["metadata", "namespace"], message: `names the network: ${problem}` };
}
