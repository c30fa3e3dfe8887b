import { isDeepStrictEqual } from "node:util";
import { isIPv6 } from "../../../model/cidr.ts";
import { formatPath, type Problem } from "../../../model/problem.ts";
import { BASTION_SUBNET } from "../defaults/subnets.ts";
import type { DefaultedSpec, DefaultedSubnet } from "../schema.ts";
import { holdsControlPlane } from "../schema/subnet.ts";
import { fixedAddressCheck, mayHaveDefaultRange } from "./addresses.ts";
import type { RangeProblem } from "./guessed-ranges.ts";
import {
  bastionsOf,
  fieldOf,
  flatten,
  itemsOf,
  type Located,
  repeats,
  subnetsOf,
} from "./located.ts";

const SERVICE = /^Microsoft(\.[A-Za-z][A-Za-z\d]{0,83}){1,2}$/;
const SERVICE_LOCATION = /^([a-z][a-z\d]{1,63}|\*)$/;
const RESOURCE_ID = /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+\/providers(\/[^/]+){3,16}$/i;

export function* subnetProblems(spec: DefaultedSpec): Iterable<RangeProblem> {
  const subnets = subnetsOf(spec);
  const single = subnets.filter(({ value }) => holdsControlPlane(value));
  for (const [first, { value, path }] of repeats(single, ({ role }) => role)) {
    const message = `subnet "${first.value.name}" already has the role ${value.role}, which only one can have; use node`;
    yield { path: [...path, "role"], message };
  }

  for (const subnet of subnets) {
    if (subnet.value.cidrBlocks.every(isIPv6)) {
      const message =
        "has only IPv6, but Azure gives every machine an IPv4 address; add an IPv4 range";
      yield { path: [...subnet.path, "cidrBlocks"], message };
    }
    yield* serviceEndpointProblems(subnet);
    yield* privateEndpointProblems(subnet);
  }
  yield* natGatewayProblems(subnets);
  yield* bastionProblems(spec);
}

function* natGatewayProblems(subnets: Located<DefaultedSubnet>[]): Iterable<Problem> {
  const gateways = fieldOf(subnets, "natGateway");
  for (const { value, path } of fieldOf(gateways, "zones")) {
    if (value.length > 1)
      yield { path, message: "a Standard NAT gateway is in one zone or none; list at most one" };
  }
  for (const [first, { value, path }] of repeats(gateways, ({ name }) => name)) {
    for (const field of ["ip", "zones"] as const) {
      if (isDeepStrictEqual(value[field] ?? [], first.value[field] ?? [])) continue;
      yield {
        path: [...path, field],
        message: `differs from ${formatPath([...first.path, field])}, but both describe NAT gateway "${value.name}"; make them the same`,
      };
    }
  }
}

function* serviceEndpointProblems(subnet: Located<DefaultedSubnet>): Iterable<Problem> {
  const endpoints = flatten(fieldOf([subnet], "serviceEndpoints"));
  for (const { value, path } of fieldOf(endpoints, "service")) {
    if (!SERVICE.test(value))
      yield {
        path,
        message: `${JSON.stringify(value)} is not a service name, such as Microsoft.Storage`,
      };
  }
  for (const [, { value, path }] of repeats(endpoints, ({ service }) => service)) {
    yield {
      path: [...path, "service"],
      message: `${value.service} is listed twice; put its locations in one entry`,
    };
  }
  const lists = fieldOf(endpoints, "locations");
  for (const { value, path } of lists) {
    if (value.length === 0) yield { path, message: 'is empty; list regions, or "*" for all' };
  }
  for (const { value, path } of flatten(lists)) {
    if (!SERVICE_LOCATION.test(value))
      yield { path, message: 'must be a region, such as westeurope, or "*"' };
  }
}

function* privateEndpointProblems(subnet: Located<DefaultedSubnet>): Iterable<RangeProblem> {
  const endpoints = itemsOf(subnet.value.privateEndpoints, [...subnet.path, "privateEndpoints"]);
  if (endpoints.length === 0) return;

  for (const { value, path } of endpoints) {
    if (value.privateLinkServiceConnections?.length) continue;
    yield {
      path: [...path, "privateLinkServiceConnections"],
      message: "is required; add the resource to connect to",
    };
  }

  const connections = flatten(fieldOf(endpoints, "privateLinkServiceConnections"));
  const ids = [
    ...fieldOf(connections, "privateLinkServiceID"),
    ...flatten(fieldOf(endpoints, "applicationSecurityGroups")),
  ];
  for (const { value, path } of ids) {
    if (RESOURCE_ID.test(value)) continue;
    yield {
      path,
      message: "must be an ARM id: /subscriptions/…/resourceGroups/…/providers/…/TYPE/NAME",
    };
  }

  const check = fixedAddressCheck(subnet.value);
  const involvesDefault = mayHaveDefaultRange(subnet.value);
  const addresses = flatten(fieldOf(endpoints, "privateIPAddresses"));
  for (const { value, path } of addresses) {
    const problem = check(value);
    if (problem) yield { path, message: `${value} ${problem}`, involvesDefault };
  }
  for (const [first, { value, path }] of repeats(addresses, (address) => address)) {
    yield {
      path,
      message: `${value} is already taken by ${formatPath(first.path)}; choose another`,
    };
  }
}

function* bastionProblems(spec: DefaultedSpec): Iterable<Problem> {
  for (const { value, path } of bastionsOf(spec)) {
    if (value.enableTunneling && value.sku !== "Standard") {
      yield {
        path: [...path, "enableTunneling"],
        message: "needs the Standard bastion; set sku to Standard",
      };
    }
    if (value.subnet.name !== BASTION_SUBNET) {
      yield {
        path: [...path, "subnet", "name"],
        message: `must be ${BASTION_SUBNET}, the only name that Azure accepts`,
      };
    }
    if (value.subnet.role !== "bastion") {
      yield {
        path: [...path, "subnet", "role"],
        message: "must be bastion: nothing else can run in this subnet",
      };
    }
  }
}
