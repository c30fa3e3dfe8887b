import { entryOf } from "../../azure/reconcile/ledger/ledger.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import type { ResourceType } from "../../azure/types/resource-type.ts";
import { routeTable } from "../../azure/types/route-table.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import type { MachineIdentity } from "./machine-identity.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { idOf, subnetId } from "./plan.ts";
import { PROVIDER_API } from "./schema.ts";
import { stateOf, type State } from "./state.ts";

interface Purposed {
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
    subnets: (Purposed & { zone?: string; migrated: boolean; natGatewayId?: string })[];
    layout: "SingleSubnet" | "MultipleSubnet";
    outboundAccessType: "NATGateway" | "LoadBalancer";
  };
  routeTables: Purposed[];
  securityGroups: Purposed[];
  identity?: MachineIdentity | undefined;
  zoned: boolean;
}

/** The fields of the status that describe one moment, and so change together or not at all. */
export interface Result {
  providerStatus: ProviderStatus;
  state: State;
  egressCIDRs: string[] | undefined;
}

/** Undefined until a run has got as far as a plan. Its lists hold only what Azure has. */
export function resultOf({
  site,
  identity,
  network,
}: InfrastructureCheckpoint): Result | undefined {
  if (!site) return undefined;
  const exists = (id: string): boolean => {
    const entry = entryOf(network, id);
    return entry?.agreed !== undefined && entry.activity !== "Creating";
  };
  const listed = (type: ResourceType, name: string): Purposed[] =>
    exists(idOf(site, type, { name })) ? [{ purpose: "nodes", name }] : [];

  const { vnet, subnets } = site;
  const gateways = subnets
    .flatMap(({ gateway }) => gateway ?? [])
    .filter((gateway) => exists(idOf(site, natGateway, gateway)));
  const egressCIDRs = gateways
    .flatMap(({ addresses }) => addresses)
    .flatMap((address) => entryOf(network, idOf(site, publicIp, address))?.facts?.address ?? [])
    .map((address) => `${address}/${address.includes(":") ? 128 : 32}`);

  const providerStatus: ProviderStatus = {
    apiVersion: PROVIDER_API,
    kind: "InfrastructureStatus",
    resourceGroup: { name: site.shoot },
    networks: {
      vnet: { name: vnet.name, resourceGroup: vnet.exists ? vnet.resourceGroup : undefined },
      subnets: subnets
        .filter((subnet) => exists(subnetId(site, subnet)))
        .map(({ name, zone, migrated, gateway }) => ({
          purpose: "nodes",
          name,
          ...(zone !== undefined && { zone: String(zone) }),
          migrated,
          ...(gateway &&
            gateways.includes(gateway) && { natGatewayId: idOf(site, natGateway, gateway) }),
        })),
      layout: subnets.some(({ zone }) => zone !== undefined) ? "MultipleSubnet" : "SingleSubnet",
      outboundAccessType: subnets.every(({ gateway }) => gateway) ? "NATGateway" : "LoadBalancer",
    },
    routeTables: listed(routeTable, site.routeTable),
    securityGroups: listed(securityGroup, site.securityGroup),
    identity,
    zoned: site.zoned,
  };
  return {
    providerStatus,
    state: stateOf(network),
    egressCIDRs: egressCIDRs.length > 0 ? egressCIDRs : undefined,
  };
}
