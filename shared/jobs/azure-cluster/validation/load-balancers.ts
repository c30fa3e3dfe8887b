import { parseAddress } from "../../../model/cidr.ts";
import { sameName } from "../../../azure/network/names.ts";
import type { Problem } from "../../../model/problem.ts";
import { privateFrontendOf, INTERNAL_API_ADDRESS } from "../defaults/load-balancers.ts";
import { apiSubnet } from "../plan/input.ts";
import type { DefaultedLoadBalancer, DefaultedSpec } from "../schema.ts";
import { fixedAddressCheck, mayHaveDefaultRange } from "./addresses.ts";
import type { RangeProblem } from "./guessed-ranges.ts";
import {
  fieldOf,
  flatten,
  itemsOf,
  loadBalancersOf,
  type Located,
  NETWORK,
  repeats,
} from "./located.ts";
import { duplicateNames } from "./names.ts";

const API = [...NETWORK, "apiServerLB"] as const;
const PORTS = [...NETWORK, "additionalAPIServerLBPorts"] as const;

export function* loadBalancerProblems(spec: DefaultedSpec): Iterable<RangeProblem> {
  for (const lb of loadBalancersOf(spec)) {
    yield* commonProblems(lb);
    yield* lb.value === spec.networkSpec.apiServerLB
      ? apiServerProblems(lb.value, spec)
      : outboundProblems(lb);
  }
  yield* additionalPortProblems(spec);
  yield* misplacedFields(spec);
}

function* commonProblems(lb: Located<DefaultedLoadBalancer>): Iterable<Problem> {
  const minutes = lb.value.idleTimeoutInMinutes;
  if (minutes < 4 || minutes > 30) {
    yield {
      path: [...lb.path, "idleTimeoutInMinutes"],
      message: `${minutes} is out of range; use 4 to 30 minutes`,
    };
  }
  for (const [, { value, path }] of repeats(flatten(fieldOf([lb], "availabilityZones")), String)) {
    yield { path, message: `zone ${value} is listed twice; remove one` };
  }
  if (lb.value.type !== "Public") return;
  const frontends = [...flatten(fieldOf([lb], "frontendIPs"))].filter(
    ({ value }) => value.publicIP,
  );
  for (const { path } of fieldOf(frontends, "privateIP")) {
    const advice = "remove it or, for the API server, give it a second frontend of its own";
    yield { path, message: `a Public load balancer has no private address here; ${advice}` };
  }
}

function* apiServerProblems(
  lb: DefaultedLoadBalancer,
  spec: DefaultedSpec,
): Iterable<RangeProblem> {
  const oneFrontend = "the API server has exactly one frontend";
  const inner = privateFrontendOf(lb);
  if (lb.frontendIPs.length > (inner ? 2 : 1)) {
    const message = `${oneFrontend}, or a public and then a private one; remove the others`;
    yield { path: [...API, "frontendIPs"], message };
  }
  if ((lb.frontendIPsCount ?? 1) !== 1) {
    yield { path: [...API, "frontendIPsCount"], message: `${oneFrontend}; remove this field` };
  }
  if (lb.type !== "Internal" && !inner) return;

  const path = [...API, "frontendIPs", inner ? 1 : 0];
  const { publicIP, privateIP = "" } = inner ?? lb.frontendIPs[0] ?? {};
  if (publicIP) {
    yield {
      path: [...path, "publicIP"],
      message: "an Internal load balancer has no public address; remove it",
    };
  }
  const subnet = apiSubnet(spec);
  const isIPv6 = parseAddress(privateIP)?.family === 6;
  const problem = isIPv6
    ? "is IPv6, but the API server's frontend and record are IPv4; choose an IPv4 address"
    : subnet && fixedAddressCheck(subnet)(privateIP);
  if (problem) {
    const address = privateIP === INTERNAL_API_ADDRESS ? `${privateIP}, the default,` : privateIP;
    const involvesDefault = !isIPv6 && subnet !== undefined && mayHaveDefaultRange(subnet);
    yield { path: [...path, "privateIP"], message: `${address} ${problem}`, involvesDefault };
  }
}

function* outboundProblems({ value: lb, path }: Located<DefaultedLoadBalancer>): Iterable<Problem> {
  if (lb.type !== "Public") {
    yield {
      path: [...path, "type"],
      message: "an outbound load balancer is always Public; remove this field",
    };
  }
  if (lb.frontendIPsCount !== lb.frontendIPs.length) {
    const message = `is ${lb.frontendIPsCount}, but frontendIPs lists ${lb.frontendIPs.length}; make them agree`;
    yield { path: [...path, "frontendIPsCount"], message };
  }
  yield* duplicateNames(itemsOf(lb.frontendIPs, [...path, "frontendIPs"]));
}

function* additionalPortProblems(spec: DefaultedSpec): Iterable<Problem> {
  const ports = itemsOf(spec.networkSpec.additionalAPIServerLBPorts, PORTS);
  yield* duplicateNames(ports);
  for (const [first, { value, path }] of repeats(ports, ({ port }) => String(port))) {
    yield {
      path: [...path, "port"],
      message: `${value.port} is already forwarded as "${first.value.name}"; remove one`,
    };
  }
  for (const { value, path } of ports) {
    if (sameName(value.name, "LBRuleHTTPS")) {
      yield {
        path: [...path, "name"],
        message: "is the name of the API server's own rule; choose another",
      };
    }
    if (value.port === spec.controlPlaneEndpoint?.port) {
      yield {
        path: [...path, "port"],
        message: `${value.port} is the API server's own port; remove this entry`,
      };
    }
  }
}

/** Fields that mean nothing with this type of API server, or without one. */
function* misplacedFields({ networkSpec, controlPlaneEnabled }: DefaultedSpec): Iterable<Problem> {
  if (!controlPlaneEnabled) {
    const message = "has no use while controlPlaneEnabled is false; remove it";
    if (networkSpec.apiServerLB) yield { path: API, message };
    if (networkSpec.additionalAPIServerLBPorts?.length) yield { path: PORTS, message };
  }
  if (networkSpec.apiServerLB?.type === "Internal") return;
  for (const field of [
    "controlPlaneOutboundLB",
    "privateDNSZoneName",
    "privateDNSZoneResourceGroup",
  ] as const) {
    if (!networkSpec[field]) continue;
    yield {
      path: [...NETWORK, field],
      message: "is for a private API server; remove it, or set apiServerLB.type to Internal",
    };
  }
}
