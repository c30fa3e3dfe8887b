import type { ArmBody } from "../../../azure/client/arm.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { idIn, type PlannedResource } from "../../../azure/reconcile/plan.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { privateFrontendOf } from "../defaults/load-balancers.ts";
import type { DefaultedFrontend, DefaultedLoadBalancer } from "../schema.ts";
import { defaultDnsName, planPublicIp } from "./public-ips.ts";
import {
  apiSubnet,
  clusterGroupId,
  placementOf,
  subnetId,
  tagsOf,
  type PlanInput,
} from "./input.ts";
import { servingAddress } from "../../../azure/network/serving-address.ts";

type Role = "apiserver" | "apiserver-internal" | "nodeOutbound" | "controlPlaneOutbound";

const PROBE = "HTTPSProbe";
const API_RULE = "LBRuleHTTPS";

interface Frontend {
  body: ArmBody;
  /** The public IP or the subnet that its address is on. */
  dependsOn: string;
  address?: PlannedResource;
}

/** Each load balancer with its public IPs. */
export function planLoadBalancers(input: PlanInput): PlannedResource[] {
  const { apiServerLB, nodeOutboundLB, controlPlaneOutboundLB } = input.spec.networkSpec;
  return [
    ...(apiServerLB ? planApiLoadBalancers(input, apiServerLB) : []),
    ...(nodeOutboundLB ? planLoadBalancer(input, nodeOutboundLB, "nodeOutbound") : []),
    ...(controlPlaneOutboundLB
      ? planLoadBalancer(input, controlPlaneOutboundLB, "controlPlaneOutbound")
      : []),
  ];
}

/** One load balancer cannot be both public and private, so a private frontend gets its own. */
function planApiLoadBalancers(input: PlanInput, lb: DefaultedLoadBalancer): PlannedResource[] {
  const main = planLoadBalancer(
    input,
    { ...lb, frontendIPs: lb.frontendIPs.slice(0, 1) },
    "apiserver",
  );
  const frontend = privateFrontendOf(lb);
  if (!frontend) return main;
  const inner: DefaultedLoadBalancer = {
    ...lb,
    type: "Internal",
    name: `${lb.name}-internal`,
    frontendIPs: [frontend],
    backendPool: { name: `${lb.backendPool.name}-internal` },
  };
  return [...main, ...planLoadBalancer(input, inner, "apiserver-internal")];
}

function planLoadBalancer(
  input: PlanInput,
  lb: DefaultedLoadBalancer,
  role: Role,
): PlannedResource[] {
  const id = idIn(clusterGroupId(input), loadBalancer, lb.name);
  const frontends = lb.frontendIPs.map((frontend) => planFrontend(input, lb, frontend, role));
  const frontendIds = lb.frontendIPs.map(({ name }) => ({
    id: `${id}/frontendIPConfigurations/${name}`,
  }));
  const shared = {
    backendAddressPool: { id: `${id}/backendAddressPools/${lb.backendPool.name}` },
    idleTimeoutInMinutes: lb.idleTimeoutInMinutes,
  };
  const forwarding = { ...shared, frontendIPConfiguration: frontendIds[0] };
  const outboundRule = {
    name: "OutboundNATAllProtocols",
    properties: { ...shared, protocol: "All", frontendIPConfigurations: frontendIds },
  };
  const servesApi = role === "apiserver" || role === "apiserver-internal";
  const prerequisites = [clusterGroupId(input), ...frontends.map(({ dependsOn }) => dependsOn)];
  const planned: PlannedResource = {
    type: loadBalancer,
    id,
    prerequisites,
    readFacts:
      role === "apiserver"
        ? (arm, actual) => servingAddress(arm, actual, { rule: API_RULE, prerequisites })
        : undefined,
    desired: {
      ...placementOf(input),
      tags: tagsOf(input, { role }),
      sku: { name: lb.sku },
      properties: {
        frontendIPConfigurations: frontends.map(({ body }) => body),
        backendAddressPools: [{ name: lb.backendPool.name }],
        probes: servesApi ? [apiProbe(input)] : [],
        loadBalancingRules: servesApi ? apiRules(input, id, forwarding) : [],
        outboundRules: lb.type === "Public" && frontends.length > 0 ? [outboundRule] : [],
      },
    },
  };
  return [...frontends.flatMap(({ address }) => address ?? []), planned];
}

function planFrontend(
  input: PlanInput,
  { type, availabilityZones }: DefaultedLoadBalancer,
  { name, publicIP, privateIP }: DefaultedFrontend,
  role: Role,
): Frontend {
  if (type === "Public" && publicIP) {
    const fallback = role === "apiserver" ? defaultDnsName(input, publicIP.name) : undefined;
    const dnsName = publicIP.dnsName ?? fallback;
    const address = planPublicIp(input, { ...publicIP, dnsName }, availabilityZones);
    const body = { name, properties: { publicIPAddress: { id: address.id } } };
    return { body, dependsOn: address.id, address };
  }
  const id = subnetId(input, apiSubnet(input.spec)?.name ?? "");
  const properties = {
    privateIPAllocationMethod: "Static",
    privateIPAddress: privateIP,
    subnet: { id },
  };
  const zones = availabilityZones?.length ? availabilityZones : undefined;
  return { body: { name, zones, properties }, dependsOn: id };
}

function apiProbe({ apiPort }: PlanInput): ArmBody {
  return {
    name: PROBE,
    properties: {
      protocol: "Https",
      port: apiPort,
      requestPath: "/readyz",
      intervalInSeconds: 15,
      probeThreshold: 1,
    },
  };
}

function apiRules({ spec, apiPort }: PlanInput, id: string, forwarding: object): ArmBody[] {
  const rule = (name: string, frontendPort: number, backendPort: number): ArmBody => ({
    name,
    properties: {
      ...forwarding,
      protocol: "Tcp",
      frontendPort,
      backendPort,
      probe: { id: `${id}/probes/${PROBE}` },
      loadDistribution: "Default",
      enableFloatingIP: false,
      // Azure refuses an outbound rule on a frontend that another rule uses for SNAT.
      disableOutboundSnat: true,
    },
  });
  const additional = spec.networkSpec.additionalAPIServerLBPorts ?? [];
  // Admission cannot see this, because the API port is the Cluster's.
  const clash = additional.find(({ port }) => port === apiPort);
  if (clash) {
    const message = `spec.networkSpec.additionalAPIServerLBPorts: "${clash.name}" has port ${apiPort}, the API server's own; remove that entry`;
    throw new Blocked("PortConflict", message);
  }
  return [
    rule(API_RULE, spec.controlPlaneEndpoint?.port ?? apiPort, apiPort),
    ...additional.map(({ name, port }) => rule(name, port, port)),
  ];
}
