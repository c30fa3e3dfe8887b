import { BuiltNetwork } from "../../azure/network/built.ts";
import { contains, toCidr } from "../../model/cidr.ts";
import type { ResourceStatus } from "../../azure/reconcile/status/inventory.ts";
import { sameName } from "../../azure/network/names.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { subnet as subnetType } from "../../azure/types/subnet.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import type { Problem } from "../../model/problem.ts";
import { MIGRATED_ZONE } from "./annotations.ts";
import { CONFIG, layoutOf, NETWORKS, type Layout, type SubnetLayout } from "./layout.ts";
import type { Infrastructure } from "./schema.ts";
import { statusOf } from "./status-schema.ts";

const IMMUTABLE = "cannot change; delete the Infrastructure and create it again";

/** When workers become zones, the zone with the same range keeps the subnet, now and later. */
export function withMigratedZone<T extends Infrastructure>(next: T, previous?: Infrastructure): T {
  const workers = previous?.spec.providerConfig.networks.workers;
  const successor = next.spec.providerConfig.networks.zones?.find(({ cidr }) => cidr === workers);
  const zone = successor ? String(successor.name) : previous?.metadata.annotations?.[MIGRATED_ZONE];
  if (zone === undefined) return next;
  const annotations = { [MIGRATED_ZONE]: zone, ...next.metadata.annotations };
  return { ...next, metadata: { ...next.metadata, annotations } };
}

/**
 * Refuses edits that would replace resources that machines run on. A field is immutable only once
 * its resource exists, or a write for it may be in flight.
 */
export function* changeProblems(next: Infrastructure, previous: Infrastructure): Iterable<Problem> {
  const [now, before] = [layoutOf(next), layoutOf(previous)];
  const { providerStatus, network } = statusOf({ ...previous });
  const built = builtOf(previous);
  // A migrated object lists no resources, though its network exists.
  const isMigrated = providerStatus !== undefined && network === undefined;
  // With no status, anything may exist: the first release wrote it only at the end of a run.
  const hasStatus = "status" in previous;
  if (hasStatus && !built.hasBegun && !isMigrated) return;
  if (next.spec.region !== previous.spec.region)
    yield { path: ["spec", "region"], message: IMMUTABLE };

  const subnets = before.subnets.filter(({ name }) => isMigrated || built.has(subnetType, name));
  const isInUse = subnets.length > 0;
  if (isInUse && now.zoned !== before.zoned)
    yield { path: [...CONFIG, "zoned"], message: IMMUTABLE };
  const path = [...NETWORKS, "vnet"];
  const hasOwnVnet = built.find(virtualNetwork, before.vnet.name)?.ownership === "Owned";
  if (!isSameVnet(now, before)) {
    if (isInUse || hasOwnVnet) yield { path, message: `which VNet is used ${IMMUTABLE}` };
  } else if (isInUse || (hasOwnVnet && previous.spec.providerConfig.networks.vnet?.cidr)) {
    // A range that was only copied from `workers` can be corrected along with that.
    yield* vnetShrinkProblems(now, before);
  }
  for (const subnet of subnets) yield* subnetChanges(now, subnet);
}

/** Warns of edits that replace a NAT gateway, and so may change the shoot's outbound address. */
export function* replacementWarnings(
  next: Infrastructure,
  previous: Infrastructure,
): Iterable<Problem> {
  const built = builtOf(previous);
  const gateways = layoutOf(previous).subnets.flatMap(({ gateway }) => gateway ?? []);
  for (const { gateway, paths } of layoutOf(next).subnets) {
    const before = gateways.find(({ name }) => name === gateway?.name);
    if (!gateway || !before || !built.has(natGateway, before.name)) continue;
    if (gateway.zone === before.zone && gateway.sku === before.sku) continue;
    const address = before.addresses.some(({ exists }) => !exists)
      ? ", and its address changes"
      : "";
    const message = `Azure cannot change a NAT gateway's zone or sku, so ${before.name} is deleted and made again; outbound connections are interrupted${address}`;
    yield { path: paths.gateway, message };
  }
}

function builtOf(infrastructure: Infrastructure): BuiltNetwork {
  const { network } = statusOf({ ...infrastructure });
  return new BuiltNetwork(network?.resources as ResourceStatus[] | undefined);
}

function isSameVnet({ vnet: now }: Layout, { vnet: before }: Layout): boolean {
  return sameName(now.name, before.name) && sameName(now.resourceGroup, before.resourceGroup);
}

function* vnetShrinkProblems({ vnet: now }: Layout, { vnet: before }: Layout): Iterable<Problem> {
  if (!now.cidr || !before.cidr || contains(toCidr(now.cidr), toCidr(before.cidr))) return;
  const message = `can only grow, so it must contain ${before.cidr}`;
  yield { path: [...NETWORKS, "vnet", "cidr"], message };
}

function* subnetChanges({ subnets }: Layout, before: SubnetLayout): Iterable<Problem> {
  const now = subnets.find(({ name }) => name === before.name);
  if (!now || (before.zone !== undefined && now.zone !== before.zone)) {
    const message =
      before.zone === undefined
        ? `one zone must take over the workers subnet; give it the range ${before.cidr}`
        : `zone ${before.zone} must keep its subnet, ${before.name}; zones can only be added`;
    yield { path: [...NETWORKS, "zones"], message };
    return;
  }
  if (now.cidr !== before.cidr) {
    yield { path: now.paths.cidr, message: `cannot change from ${before.cidr}` };
  }
}
