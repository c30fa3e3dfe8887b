import { isDeepStrictEqual } from "node:util";
import { isIPv6 } from "../../network/cidr.ts";
import { sameName } from "../../network/names.ts";
import type { DefaultedNetworkSpec, DefaultedSubnet } from "../schema.ts";
import type {
  DefaultedFrontend,
  DefaultedLoadBalancer,
  Frontend,
  LoadBalancer,
} from "../schema/load-balancer.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { keptId } from "./ids.ts";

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
export function innerFrontendOf(lb: DefaultedLoadBalancer): DefaultedFrontend | undefined {
  const [, second] = lb.frontendIPs;
  return lb.type === "Public" && second?.privateIP && !second.publicIP ? second : undefined;
}

function hasIPv6Nodes({ role, cidrBlocks }: DefaultedSubnet): boolean {
  return (role === "node" || role === "cluster") && cidrBlocks.some(isIPv6);
}

function defaultApiServerLB(
  cluster: string,
  lb: LoadBalancer,
  previous: DefaultedLoadBalancer | undefined,
): DefaultedLoadBalancer {
  const type = lb.type ?? previous?.type ?? "Public";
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

function defaultOutboundLB(
  lb: LoadBalancer,
  previous: DefaultedLoadBalancer | undefined,
  fallbacks: { name: string; ip: string; pool?: string },
): DefaultedLoadBalancer {
  const name = lb.name ?? previous?.name ?? fallbacks.name;
  const given = lb.frontendIPs ?? [];
  const frontendIPsCount = lb.frontendIPsCount ?? Math.max(given.length, 1);

  // A patch of the count or the name arrives with the frontends that were generated before it.
  const generated = [name, previous?.name ?? name].some((lbName) =>
    isDeepStrictEqual(given, outboundFrontends(lbName, fallbacks.ip, blanks(given.length))),
  );
  const previousPool = sameName(name, previous?.name) ? previous?.backendPool.name : undefined;

  return {
    ...lb,
    id: keptId({ id: lb.id, name }, previous),
    name,
    type: lb.type ?? "Public",
    sku: "Standard",
    idleTimeoutInMinutes: lb.idleTimeoutInMinutes ?? 4,
    frontendIPsCount,
    frontendIPs: outboundFrontends(
      name,
      fallbacks.ip,
      generated ? blanks(frontendIPsCount) : given,
    ),
    backendPool: {
      name: lb.backendPool?.name ?? previousPool ?? fallbacks.pool ?? `${name}-outboundBackendPool`,
    },
  };
}

function outboundFrontends(
  lbName: string,
  ipName: string,
  frontends: Frontend[],
): DefaultedFrontend[] {
  return frontends.map((frontend, index) => {
    const suffix = frontends.length > 1 ? `-${index + 1}` : "";
    return {
      ...frontend,
      name: frontend.name ?? `${lbName}-frontEnd${suffix}`,
      publicIP: { ...frontend.publicIP, name: frontend.publicIP?.name ?? `${ipName}${suffix}` },
    };
  });
}

function blanks(count: number): Frontend[] {
  return Array.from({ length: count }, () => ({}));
}
