import type { FieldPath } from "../../model/problem.ts";
import { MIGRATED_ZONE } from "./annotations.ts";
import type { Infrastructure, NatGatewayConfig } from "./schema.ts";

export const CONFIG = ["spec", "providerConfig"] as const;
export const NETWORKS = [...CONFIG, "networks"] as const;

/** A spec's resources under Gardener's names. `workers` and `zones` both become `subnets`. */
export interface Layout {
  /** The shoot's technical name, which is its namespace and its resource group. */
  shoot: string;
  vnet: { name: string; resourceGroup: string; exists: boolean; cidr: string | undefined };
  securityGroup: string;
  routeTable: string;
  subnets: SubnetLayout[];
  zoned: boolean;
}

export interface SubnetLayout {
  name: string;
  cidr: string;
  zone?: number;
  migrated: boolean;
  serviceEndpoints: string[];
  gateway: GatewayLayout | undefined;
  /** Where the spec has its range, and its gateway. */
  paths: { cidr: FieldPath; gateway: FieldPath };
}

export interface GatewayLayout {
  name: string;
  sku: "Standard" | "StandardV2";
  zone: number | undefined;
  idleMinutes: number;
  addresses: { name: string; resourceGroup: string; exists: boolean }[];
}

export function layoutOf(infrastructure: Infrastructure): Layout {
  const { namespace: shoot = "" } = infrastructure.metadata;
  const { networks, zoned = false } = infrastructure.spec.providerConfig;
  const { name, resourceGroup, cidr = networks.workers } = networks.vnet ?? {};
  const exists = name !== undefined && resourceGroup !== undefined;
  return {
    shoot,
    vnet: exists
      ? { name, resourceGroup, exists, cidr: undefined }
      : { name: shoot, resourceGroup: shoot, exists, cidr },
    securityGroup: `${shoot}-workers`,
    routeTable: "worker_route_table",
    subnets: subnetsOf(shoot, infrastructure),
    zoned,
  };
}

export function gatewaysOf(layout: Layout | undefined): GatewayLayout[] {
  return layout?.subnets.flatMap(({ gateway }) => gateway ?? []) ?? [];
}

function subnetsOf(shoot: string, { metadata, spec }: Infrastructure): SubnetLayout[] {
  const { workers, natGateway, serviceEndpoints = [], zones = [] } = spec.providerConfig.networks;
  if (workers !== undefined) {
    const paths = { cidr: [...NETWORKS, "workers"], gateway: [...NETWORKS, "natGateway"] };
    const gateway = gatewayOf(shoot, "", natGateway);
    const name = `${shoot}-nodes`;
    return [{ name, cidr: workers, migrated: false, serviceEndpoints, gateway, paths }];
  }
  return zones.map((zone, index) => {
    const migrated = metadata.annotations?.[MIGRATED_ZONE] === String(zone.name);
    const suffix = migrated ? "" : `-z${zone.name}`;
    const path = [...NETWORKS, "zones", index];
    return {
      name: `${shoot}-nodes${suffix}`,
      cidr: zone.cidr,
      zone: zone.name,
      migrated,
      serviceEndpoints: zone.serviceEndpoints ?? [],
      gateway: gatewayOf(shoot, suffix, { ...zone.natGateway, zone: zone.name }),
      paths: { cidr: [...path, "cidr"], gateway: [...path, "natGateway"] },
    };
  });
}

function gatewayOf(
  shoot: string,
  suffix: string,
  config: NatGatewayConfig | undefined,
): GatewayLayout | undefined {
  if (!config?.enabled) return undefined;
  const { sku = "Standard", zone, idleConnectionTimeoutMinutes: idleMinutes = 4 } = config;
  const name = `${shoot}-nat-gateway${suffix}`;
  const addresses = config.ipAddresses?.length
    ? config.ipAddresses.map((ip) => ({
        name: ip.name,
        resourceGroup: ip.resourceGroup,
        exists: true,
      }))
    : [{ name: `${name}-ip`, resourceGroup: shoot, exists: false }];
  return { name, sku, zone, idleMinutes, addresses };
}
