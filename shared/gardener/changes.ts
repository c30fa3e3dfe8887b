import { contains, toCidr } from "../network/cidr.ts";
import { sameName } from "../network/names.ts";
import type { Problem } from "../objects/problem.ts";
import { MIGRATED_ZONE } from "./annotations.ts";
import { CONFIG, layoutOf, NETWORKS, type Layout, type SubnetLayout } from "./layout.ts";
import type { Infrastructure } from "./schema.ts";

const FIXED = "cannot change; delete the Infrastructure and create it again";

/** When workers become zones, the zone with the same range keeps the subnet, now and later. */
export function withMigratedZone<T extends Infrastructure>(next: T, previous?: Infrastructure): T {
  const workers = previous?.spec.providerConfig.networks.workers;
  const heir = next.spec.providerConfig.networks.zones?.find(({ cidr }) => cidr === workers);
  const zone = heir ? String(heir.name) : previous?.metadata.annotations?.[MIGRATED_ZONE];
  if (zone === undefined) return next;
  const annotations = { [MIGRATED_ZONE]: zone, ...next.metadata.annotations };
  return { ...next, metadata: { ...next.metadata, annotations } };
}

/** The edits that would take the network from under running machines. */
export function* changeProblems(next: Infrastructure, previous: Infrastructure): Iterable<Problem> {
  const [now, before] = [layoutOf(next), layoutOf(previous)];
  if (next.spec.region !== previous.spec.region) yield { path: ["spec", "region"], message: FIXED };
  if (now.zoned !== before.zoned) yield { path: [...CONFIG, "zoned"], message: FIXED };
  yield* vnetChanges(now, before);
  for (const subnet of before.subnets) yield* subnetChanges(now, subnet);
}

function* vnetChanges({ vnet: now }: Layout, { vnet: before }: Layout): Iterable<Problem> {
  const path = [...NETWORKS, "vnet"];
  if (!sameName(now.name, before.name) || !sameName(now.resourceGroup, before.resourceGroup)) {
    yield { path, message: `which VNet is used ${FIXED}` };
  } else if (now.cidr && before.cidr && !contains(toCidr(now.cidr), toCidr(before.cidr))) {
    yield { path: [...path, "cidr"], message: `can only grow, so it must contain ${before.cidr}` };
  }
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
  for (const field of ["zone", "sku"] as const) {
    if (!now.gateway || !before.gateway || now.gateway[field] === before.gateway[field]) continue;
    const message = `Azure cannot change a gateway's ${field}; disable it, wait, and enable it again`;
    yield { path: now.paths.gateway, message };
  }
}
