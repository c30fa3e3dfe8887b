import { entryOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import type { ResourceType } from "../../azure/types/resource-type.ts";
import { routeTable } from "../../azure/types/route-table.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import { idOf, subnetId, type PlanInput } from "./plan.ts";
import type { MachineIdentity } from "./machine-identity.ts";
import { PROVIDER_API } from "./schema.ts";
import { stateOf, type State } from "./state.ts";
import { gatewaysOf } from "./layout.ts";

interface NodesResource {
  purpose: "nodes";
  name: string;
}

/** Gardener's InfrastructureStatus, which its other extensions build on. */
export interface ProviderStatus {
  apiVersion: string;
  kind: "InfrastructureStatus";
  resourceGroup: { name: string };
  networks: {
    vnet: { name: string; resourceGroup?: string | undefined };
    subnets: (NodesResource & { zone?: string; migrated: boolean; natGatewayId?: string })[];
    layout: "SingleSubnet" | "MultipleSubnet";
    outboundAccessType: "NATGateway" | "LoadBalancer";
  };
  routeTables: NodesResource[];
  securityGroups: NodesResource[];
  identity?: MachineIdentity | undefined;
  zoned: boolean;
}

/** The fields of the status that describe one moment, and so change together or not at all. */
export interface NetworkResult {
  providerStatus: ProviderStatus;
  state: State;
  egressCIDRs: string[] | undefined;
}

interface ResultInput {
  site?: PlanInput | undefined;
  identity?: MachineIdentity | undefined;
  network: Ledger;
}

/** Undefined until a run has got as far as a plan. Its lists hold only what Azure has. */
export function resultOf({
  site: input,
  identity,
  network,
}: ResultInput): NetworkResult | undefined {
  if (!input) return undefined;
  const exists = (id: string): boolean => {
    const entry = entryOf(network, id);
    return entry?.agreed !== undefined && entry.activity !== "Creating";
  };
  const listed = (type: ResourceType, name: string): NodesResource[] =>
    exists(idOf(input, type, { name })) ? [{ purpose: "nodes", name }] : [];

  const { vnet, subnets } = input;
  const gateways = gatewaysOf(input).filter((gateway) => exists(idOf(input, natGateway, gateway)));
  const egressCIDRs = gateways
    .flatMap(({ addresses }) => addresses)
    .flatMap((address) => entryOf(network, idOf(input, publicIp, address))?.facts?.address ?? [])
    .map((address) => `${address}/${address.includes(":") ? 128 : 32}`);

  const providerStatus: ProviderStatus = {
    apiVersion: PROVIDER_API,
    kind: "InfrastructureStatus",
    resourceGroup: { name: input.shoot },
    networks: {
      vnet: { name: vnet.name, resourceGroup: vnet.exists ? vnet.resourceGroup : undefined },
      subnets: subnets
        .filter((subnet) => exists(subnetId(input, subnet)))
        .map(({ name, zone, migrated, gateway }) => ({
          purpose: "nodes",
          name,
          ...(zone !== undefined && { zone: String(zone) }),
          migrated,
          ...(gateway &&
            gateways.includes(gateway) && { natGatewayId: idOf(input, natGateway, gateway) }),
        })),
      layout: subnets.some(({ zone }) => zone !== undefined) ? "MultipleSubnet" : "SingleSubnet",
      outboundAccessType: subnets.every(({ gateway }) => gateway) ? "NATGateway" : "LoadBalancer",
    },
    routeTables: listed(routeTable, input.routeTable),
    securityGroups: listed(securityGroup, input.securityGroup),
    identity,
    zoned: input.zoned,
  };
  return {
    providerStatus,
    state: stateOf(network),
    egressCIDRs: egressCIDRs.length > 0 ? egressCIDRs : undefined,
  };
}
