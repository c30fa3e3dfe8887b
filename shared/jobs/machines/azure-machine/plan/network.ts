import type { ArmBody } from "../../../../azure/client/arm.ts";
import { groupId } from "../../../../azure/client/resource-id.ts";
import { idIn, type PlannedResource } from "../../../../azure/reconcile/plan.ts";
import { inboundNatRule } from "../../../../azure/types/inbound-nat-rule.ts";
import { loadBalancer } from "../../../../azure/types/load-balancer.ts";
import { networkInterface } from "../../../../azure/types/network-interface.ts";
import { virtualNetwork } from "../../../../azure/types/virtual-network.ts";
import { isIPv6 } from "../../../../model/cidr.ts";
import type { LoadBalancer, Subnet } from "../azure-cluster.ts";
import { nicsOf } from "../spec.ts";
import { machinePublicIp } from "../types.ts";
import { envelopeOf, idOf, referenceTo, type MachineInput, type PlanInput } from "./input.ts";

export const SSH_PORT = 22;

/** What the primary NIC refers to, beside its subnet. */
interface Attachments {
  address: PlannedResource | undefined;
  rule: PlannedResource | undefined;
}

/** The public IP and the NAT rule, if the machine has them, then the NICs. */
export function planNetwork(input: PlanInput): PlannedResource[] {
  const attachments = { address: planPublicIp(input), rule: planNatRule(input) };
  const nics = nicsOf(input.spec).map((_, index) => planNic(input, index, attachments));
  return [...Object.values(attachments).flatMap((each) => each ?? []), ...nics];
}

/** The load balancer through which SSH reaches the machine. Only a public control plane has one. */
export function sshLoadBalancerOf({ placement, network }: MachineInput): LoadBalancer | undefined {
  const { apiServerLB } = network.networkSpec;
  return placement.role === "control-plane" && apiServerLB?.type === "Public"
    ? apiServerLB
    : undefined;
}

export function natRuleIdOf(input: MachineInput, { name }: LoadBalancer): string {
  return `${idOf(input, loadBalancer, name)}/inboundNatRules/${input.name}`;
}

function planPublicIp(input: PlanInput): PlannedResource | undefined {
  if (!input.spec.allocatePublicIP) return undefined;
  const name = `pip-${input.name}`;
  const { zone } = input.placement;
  return {
    type: machinePublicIp,
    id: idOf(input, machinePublicIp, name),
    prerequisites: [],
    desired: {
      ...envelopeOf(input, { name }),
      sku: { name: "Standard" },
      zones: zone && [zone],
      properties: { publicIPAddressVersion: "IPv4", publicIPAllocationMethod: "Static" },
    },
  };
}

function planNatRule(input: PlanInput): PlannedResource | undefined {
  const lb = sshLoadBalancerOf(input);
  if (!lb) return undefined;
  const frontend = `${idOf(input, loadBalancer, lb.name)}/frontendIPConfigurations/${lb.frontendIPs[0]?.name}`;
  const properties = {
    frontendIPConfiguration: { id: frontend },
    protocol: "Tcp",
    frontendPort: input.sshPort,
    backendPort: SSH_PORT,
    idleTimeoutInMinutes: 4,
    enableFloatingIP: false,
  };
  return {
    type: inboundNatRule,
    id: natRuleIdOf(input, lb),
    prerequisites: [],
    desired: { properties },
  };
}

function planNic(input: PlanInput, index: number, attachments: Attachments): PlannedResource {
  const { spec, size } = input;
  const nics = nicsOf(spec);
  const name = nics.length > 1 ? `${input.name}-nic-${index}` : `${input.name}-nic`;
  const own = index === 0 ? attachments : undefined;
  return {
    type: networkInterface,
    id: idOf(input, networkInterface, name),
    prerequisites: [own?.address?.id ?? [], own?.rule?.id ?? []].flat(),
    createOnly: {
      enableAcceleratedNetworking:
        nics[index]?.acceleratedNetworking ?? size?.acceleratedNetworking,
    },
    desired: {
      ...envelopeOf(input, { name }),
      properties: {
        ipConfigurations: configurationsOf(input, index, own),
        enableIPForwarding: spec.enableIPForwarding ?? false,
        dnsSettings: own && spec.dnsServers?.length ? { dnsServers: spec.dnsServers } : undefined,
      },
    },
  };
}

function configurationsOf(
  input: PlanInput,
  index: number,
  own: Attachments | undefined,
): ArmBody[] {
  const { network, placement, spec, name } = input;
  const { vnet, subnets } = network.networkSpec;
  const subnetName = placement.subnets[index];
  const vnetId = idIn(
    groupId(network.subscriptionID, vnet.resourceGroup),
    virtualNetwork,
    vnet.name,
  );
  const subnet = subnets.find((each) => each.name === subnetName);
  const secondary = {
    subnet: { id: `${vnetId}/subnets/${subnetName}` },
    privateIPAllocationMethod: "Dynamic",
    primary: false,
  };
  const primary = {
    ...secondary,
    primary: true,
    publicIPAddress: referenceTo(own?.address?.id),
    loadBalancerBackendAddressPools: own && poolsOf(input, subnet).map(referenceTo),
    loadBalancerInboundNatRules: own?.rule && [referenceTo(own.rule.id)],
  };
  const count = nicsOf(spec)[index]?.privateIPConfigs || 1;
  const more = Array.from({ length: count - 1 }, (_, n) => ({
    name: `${name}-${n + 1}`,
    properties: secondary,
  }));
  const ipv6 = {
    name: "ipConfigv6",
    properties: { ...secondary, privateIPAddressVersion: "IPv6" },
  };
  return [
    { name: "pipConfig", properties: primary },
    ...more,
    ...(subnet?.cidrBlocks.some(isIPv6) ? [ipv6] : []),
  ];
}

/** The ids of the backend pools that the primary NIC joins. */
function poolsOf(input: PlanInput, subnet: Subnet | undefined): string[] {
  const { apiServerLB, controlPlaneOutboundLB, nodeOutboundLB } = input.network.networkSpec;
  const poolOf = (lb: LoadBalancer | undefined, suffix = ""): string[] =>
    lb
      ? [
          `${idOf(input, loadBalancer, lb.name + suffix)}/backendAddressPools/${lb.backendPool.name}${suffix}`,
        ]
      : [];
  if (input.placement.role === "node") {
    return subnet?.natGateway || input.spec.allocatePublicIP ? [] : poolOf(nodeOutboundLB);
  }
  if (apiServerLB?.type !== "Public")
    return [...poolOf(apiServerLB), ...poolOf(controlPlaneOutboundLB)];
  // A public API server's second, private frontend is on a load balancer of its own.
  const [, second] = apiServerLB.frontendIPs;
  const hasInternal = second?.privateIP && !second.publicIP;
  return [...poolOf(apiServerLB), ...(hasInternal ? poolOf(apiServerLB, "-internal") : [])];
}
