import { isIPv6 } from "../../../model/cidr.ts";
import { sameName } from "../../../azure/network/names.ts";
import type { DefaultedNetworkSpec, DefaultedSubnet } from "../schema.ts";
import type {
  DefaultedFrontend,
  DefaultedLoadBalancer,
  Frontend,
  LoadBalancer,
} from "../schema/load-balancer.ts";
import { holdsNodes } from "../schema/subnet.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { keptId } from "./ids.ts";
import { defaultOutboundFrontends } from "./outbound-frontends.ts";

export const INTERNAL_API_ADDRESS = "10.0.0.100";

export const LOAD_BALANCERS = ["apiServerLB", "nodeOutboundLB", "controlPlaneOutboundLB"] as const;
type Field = (typeof LOAD_BALANCERS)[number];

export function defaultLoadBalancers(
  cluster: ClusterFacts,
  network: Partial<Record<Field, LoadBalancer>> & { subnets: DefaultedSubnet[] },
  previous: DefaultedNetworkSpec | undefined,
): Pick<DefaultedNetworkSpec, Field> {
  const { name } = cluster;
  const api = network.apiServerLB ?? (cluster.controlPlaneEnabled ? {} : undefined);
  const apiServerLB = api && defaultApiServerLB(name, api, previous?.apiServerLB);

  // A NAT gateway carries IPv4 only, so nodes with IPv6 go out through a load balancer.
  const nodesNeedOne = apiServerLB?.type === "Public" && network.subnets.some(hasIPv6Nodes);
  const node = network.nodeOutboundLB ?? (nodesNeedOne ? {} : undefined);
  const controlPlane = network.controlPlaneOutboundLB;

  return {
    apiServerLB,
    nodeOutboundLB:
      node &&
      defaultOutboundLB(node, previous?.nodeOutboundLB, { name, ip: `pip-${name}-node-outbound` }),
    controlPlaneOutboundLB:
      controlPlane &&
      defaultOutboundLB(controlPlane, previous?.controlPlaneOutboundLB, {
        name: `${name}-outbound-lb`,
        ip: `pip-${name}-controlplane-outbound`,
        pool: `${name}-outbound-lb-outboundBackendPool`,
      }),
  };
}

/** The second, private frontend of a Public API server, as with CAPZ's APIServerILB feature. */
export function privateFrontendOf(lb: DefaultedLoadBalancer): DefaultedFrontend | undefined {
  const [, second] = lb.frontendIPs;
  return lb.type === "Public" && second?.privateIP && !second.publicIP ? second : undefined;
}

function hasIPv6Nodes({ role, cidrBlocks }: DefaultedSubnet): boolean {
  return holdsNodes({ role }) && cidrBlocks.some(isIPv6);
}

function defaultApiServerLB(
  cluster: string,
  lb: LoadBalancer,
  previous: DefaultedLoadBalancer | undefined,
): DefaultedLoadBalancer {
  const type = lb.type ?? previous?.type ?? "Public";
  if (previous && type !== previous.type) {
    const oldDefaults = defaultApiServerLB(cluster, { type: previous.type }, undefined);
    return defaultApiServerLB(cluster, withoutDefaults(lb, oldDefaults), undefined);
  }
  const name = lb.name ?? previous?.name ?? `${cluster}-${type.toLowerCase()}-lb`;
  const frontends: Frontend[] = lb.frontendIPs?.length ? lb.frontendIPs : [{}];

  const frontendIPs = frontends.map((frontend, index): DefaultedFrontend => {
    const before = previous?.frontendIPs[index];
    if (type === "Public" && index > 0 && frontend.privateIP && !frontend.publicIP) {
      return {
        ...frontend,
        name: frontend.name ?? `${name}-frontEnd-internal-ip`,
        publicIP: undefined,
      };
    }
    const named = { name: frontend.name ?? before?.name ?? `${name}-frontEnd` };
    const ipName = frontend.publicIP?.name ?? before?.publicIP?.name ?? `pip-${cluster}-apiserver`;
    const keptDnsName = sameName(ipName, before?.publicIP?.name)
      ? before?.publicIP?.dnsName
      : undefined;
    const publicIP = {
      ...frontend.publicIP,
      name: ipName,
      dnsName: frontend.publicIP?.dnsName ?? keptDnsName,
    };

    if (type === "Public") return { ...named, publicIP, privateIP: frontend.privateIP };
    const privateIP = frontend.privateIP ?? before?.privateIP ?? INTERNAL_API_ADDRESS;
    return { ...named, privateIP, publicIP: frontend.publicIP && publicIP };
  });

  return {
    ...lb,
    id: keptId({ id: lb.id, name }, previous),
    name,
    type,
    sku: "Standard",
    idleTimeoutInMinutes: lb.idleTimeoutInMinutes ?? previous?.idleTimeoutInMinutes ?? 4,
    frontendIPs,
    backendPool: {
      name: lb.backendPool?.name ?? previous?.backendPool.name ?? `${name}-backendPool`,
    },
  };
}

/** Drops the old type's default names and address, which a patch that changes `type` still carries. */
function withoutDefaults(lb: LoadBalancer, defaults: DefaultedLoadBalancer): LoadBalancer {
  const unless = (filledIn: string | undefined, value: string | undefined): string | undefined =>
    value === filledIn ? undefined : value;
  const [frontend] = defaults.frontendIPs;
  return {
    ...lb,
    name: unless(defaults.name, lb.name),
    backendPool: { name: unless(defaults.backendPool.name, lb.backendPool?.name) },
    frontendIPs: lb.frontendIPs?.map(({ name, privateIP, publicIP }, index) => ({
      name: unless(frontend?.name, name),
      privateIP: index === 0 ? unless(frontend?.privateIP, privateIP) : privateIP,
      publicIP: sameName(frontend?.publicIP?.name ?? "", publicIP?.name) ? undefined : publicIP,
    })),
  };
}

function defaultOutboundLB(
  lb: LoadBalancer,
  previous: DefaultedLoadBalancer | undefined,
  fallbacks: { name: string; ip: string; pool?: string },
): DefaultedLoadBalancer {
  const name = lb.name ?? previous?.name ?? fallbacks.name;
  const previousPool = sameName(name, previous?.name) ? previous?.backendPool.name : undefined;

  return {
    ...lb,
    id: keptId({ id: lb.id, name }, previous),
    name,
    type: lb.type ?? "Public",
    sku: "Standard",
    idleTimeoutInMinutes: lb.idleTimeoutInMinutes ?? 4,
    ...defaultOutboundFrontends({ ...lb, name }, previous, fallbacks.ip),
    backendPool: {
      name: lb.backendPool?.name ?? previousPool ?? fallbacks.pool ?? `${name}-outboundBackendPool`,
    },
  };
}
