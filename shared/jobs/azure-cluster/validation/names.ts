import { nameProblem, type NameType } from "../../../azure/network/names.ts";
import { formatPath, type Problem } from "../../../model/problem.ts";
import type { DefaultedSpec } from "../schema.ts";
import {
  bastionsOf,
  fieldOf,
  flatten,
  loadBalancersOf,
  type Located,
  NETWORK,
  publicIPsOf,
  repeats,
  subnetsOf,
} from "./located.ts";

type Named = Located<{ name: string }>;

/** Checks every name that reaches Azure, whether it was given or defaulted. */
export function* nameProblems(spec: DefaultedSpec): Iterable<Problem> {
  for (const [type, names] of namesOf(spec)) {
    for (const { value, path } of names) {
      const message = nameProblem(type, value);
      if (message) yield { path, message };
    }
  }

  const subnets = subnetsOf(spec);
  yield* duplicateNames(subnets);
  yield* duplicateNames(flatten(fieldOf(subnets, "privateEndpoints")));
  yield* duplicateNames(publicIPsOf(spec));
  yield* duplicateNames(loadBalancersOf(spec));
}

export function* duplicateNames(parts: readonly Named[]): Iterable<Problem> {
  for (const [first, { value, path }] of repeats(parts, ({ name }) => name)) {
    const note = first.value.name === value.name ? "" : " (Azure ignores case)";
    yield {
      path: [...path, "name"],
      message: `"${value.name}" is already the name of ${formatPath(first.path)}${note}; choose another`,
    };
  }
}

function namesOf(spec: DefaultedSpec): [NameType, Located<string>[]][] {
  const network = [{ value: spec.networkSpec, path: NETWORK }];
  const vnet = fieldOf(network, "vnet");
  const peerings = flatten(fieldOf(vnet, "peerings"));
  const subnets = subnetsOf(spec);
  const groups = fieldOf(subnets, "securityGroup");
  const endpoints = flatten(fieldOf(subnets, "privateEndpoints"));
  const loadBalancers = loadBalancersOf(spec);
  const publicIPs = publicIPsOf(spec);
  const ports = flatten(fieldOf(network, "additionalAPIServerLBPorts"));

  // These default to the cluster's resource group, whose name is reported only once.
  const otherGroups = [
    ...fieldOf(vnet, "resourceGroup"),
    ...fieldOf(peerings, "resourceGroup"),
    ...fieldOf(network, "privateDNSZoneResourceGroup"),
  ].filter(({ value }) => value !== spec.resourceGroup);

  return [
    [
      "resource group",
      [{ value: spec.resourceGroup, path: ["spec", "resourceGroup"] }, ...otherGroups],
    ],
    ["VNet", [...fieldOf(vnet, "name"), ...fieldOf(peerings, "remoteVnetName")]],
    ["subnet", fieldOf(subnets, "name")],
    ["security group", fieldOf(groups, "name")],
    ["security rule", fieldOf(flatten(fieldOf(groups, "securityRules")), "name")],
    ["route table", fieldOf(fieldOf(subnets, "routeTable"), "name")],
    ["NAT gateway", fieldOf(fieldOf(subnets, "natGateway"), "name")],
    ["public IP", fieldOf(publicIPs, "name")],
    ["DNS", fieldOf(publicIPs, "dnsName")],
    ["load balancer", fieldOf(loadBalancers, "name")],
    ["frontend", fieldOf(flatten(fieldOf(loadBalancers, "frontendIPs")), "name")],
    ["backend pool", fieldOf(fieldOf(loadBalancers, "backendPool"), "name")],
    ["load balancer rule", fieldOf(ports, "name")],
    ["private endpoint", fieldOf(endpoints, "name")],
    ["network interface", fieldOf(endpoints, "customNetworkInterfaceName")],
    [
      "private link connection",
      fieldOf(flatten(fieldOf(endpoints, "privateLinkServiceConnections")), "name"),
    ],
    ["private DNS zone", fieldOf(network, "privateDNSZoneName")],
    ["bastion host", fieldOf(bastionsOf(spec), "name")],
  ];
}
