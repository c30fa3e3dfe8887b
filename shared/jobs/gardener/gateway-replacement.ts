import type { Arm, ArmBody } from "../../azure/client/arm.ts";
import { listAt, textAt, withProperties } from "../../azure/reconcile/diff/body.ts";
import { entryOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import type { GatewayLayout } from "./layout.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { idOf, type Site } from "./plan.ts";

// Azure cannot change the zone or sku of a NAT gateway or its address. As in Gardener, an edit of
// either replaces both under the same names: they leave the plan until they have been deleted.

/**
 * Notes in the checkpoint which gateways an edit has outdated, and forgets those that have gone. A
 * gateway that merely differs from an unchanged spec, as an adopted one may, is never replaced.
 */
export async function trackOutdatedGateways(
  checkpoint: InfrastructureCheckpoint,
  site: Site,
  arm: Pick<Arm, "get">,
): Promise<void> {
  const wanted = new Map(gatewaysOf(site).map((gateway) => [gateway.name, gateway]));
  const known = [...gatewaysOf(checkpoint.site), ...(checkpoint.outdatedGateways ?? [])];
  const outdated: GatewayLayout[] = [];
  for (const old of new Map(known.map((gateway) => [gateway.name, gateway])).values()) {
    const now = wanted.get(old.name);
    if (now?.sku === old.sku && now.zone === old.zone) continue;
    if (!stillExists(checkpoint.network, site, old)) continue;
    const id = idOf(site, natGateway, old);
    const isNews = now && !checkpoint.outdatedGateways?.includes(old);
    if (isNews && isPlacedAs(await arm.get({ id, apiVersion: natGateway.apiVersion }), now))
      continue;
    outdated.push(old);
  }
  checkpoint.outdatedGateways = outdated.length > 0 ? outdated : undefined;
}

/** The plan to follow for now, with each outdated gateway detached and deleted. */
export function withoutOutdatedGateways(
  plan: ResourcePlan,
  site: Site,
  { outdatedGateways = [], network }: InfrastructureCheckpoint,
): ResourcePlan {
  const leaving = new Set(outdatedGateways.flatMap((gateway) => idsOf(site, gateway)));
  // Machines must not lose a gateway whose successor lacks an address that the user is to supply.
  const skipUpdateCheck = plan.resources.every(
    ({ id, external }) => !external || entryOf(network, id)?.usable,
  );
  const resources = plan.resources
    .filter(({ id }) => !leaving.has(id))
    .map((resource) => {
      const prerequisites = resource.prerequisites.filter((id) => !leaving.has(id));
      if (prerequisites.length === resource.prerequisites.length) return resource;
      const desired = withProperties(resource.desired, { natGateway: undefined });
      return { ...resource, prerequisites, desired, skipUpdateCheck };
    });
  return { ...plan, resources };
}

function gatewaysOf(site: Site | undefined): GatewayLayout[] {
  return site?.subnets.flatMap(({ gateway }) => gateway ?? []) ?? [];
}

/** The gateway's id, and that of the address which was made for it. */
function idsOf(site: Site, gateway: GatewayLayout): string[] {
  const made = gateway.addresses.filter(({ exists }) => !exists);
  return [idOf(site, natGateway, gateway), ...made.map((address) => idOf(site, publicIp, address))];
}

function stillExists(ledger: Ledger, site: Site, gateway: GatewayLayout): boolean {
  return idsOf(site, gateway).some((id) => entryOf(ledger, id)?.made);
}

function isPlacedAs(actual: ArmBody | undefined, { sku, zone }: GatewayLayout): boolean {
  const zones = listAt<string>(actual, "zones");
  return textAt(actual, "sku.name") === sku && zones.join() === String(zone ?? "");
}
