import type { Arm, ArmBody } from "../../azure/client/arm.ts";
import { listAt, textAt, withProperties } from "../../azure/reconcile/diff/body.ts";
import { entryOf } from "../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import { gatewaysOf, type GatewayLayout } from "./layout.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { idOf, type PlanInput } from "./plan.ts";

// Azure cannot change the zone or sku of a NAT gateway or its address. As in Gardener, an edit of
// either replaces both under the same names: they leave the plan until they have been deleted.

/**
 * Notes in the checkpoint which gateways an edit has outdated, and forgets those that have gone. A
 * gateway that merely differs from an unchanged spec, as an adopted one may, is never replaced.
 */
export async function trackOutdatedGateways(
  checkpoint: InfrastructureCheckpoint,
  input: PlanInput,
  arm: Pick<Arm, "get">,
): Promise<void> {
  const wanted = new Map(gatewaysOf(input).map((gateway) => [gateway.name, gateway]));
  const known = [...gatewaysOf(checkpoint.site), ...(checkpoint.outdatedGateways ?? [])];
  const outdated: GatewayLayout[] = [];
  for (const old of new Map(known.map((gateway) => [gateway.name, gateway])).values()) {
    const now = wanted.get(old.name);
    if (now?.sku === old.sku && now.zone === old.zone) continue;
    if (!idsOf(input, old).some((id) => entryOf(checkpoint.network, id)?.made)) continue;
    const target = { id: idOf(input, natGateway, old), apiVersion: natGateway.apiVersion };
    const isNewlyOutdated = now && !checkpoint.outdatedGateways?.includes(old);
    if (isNewlyOutdated && hasSkuAndZone(await arm.get(target), now)) continue;
    outdated.push(old);
  }
  checkpoint.outdatedGateways = outdated.length > 0 ? outdated : undefined;
}

/** The plan to follow for now, with each outdated gateway detached and deleted. */
export function withoutOutdatedGateways(
  plan: ResourcePlan,
  input: PlanInput,
  { outdatedGateways = [], network }: InfrastructureCheckpoint,
): ResourcePlan {
  const leaving = new Set(outdatedGateways.flatMap((gateway) => idsOf(input, gateway)));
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

/** The gateway's id, and that of the address which was made for it. */
function idsOf(input: PlanInput, gateway: GatewayLayout): string[] {
  const made = gateway.addresses.filter(({ exists }) => !exists);
  return [
    idOf(input, natGateway, gateway),
    ...made.map((address) => idOf(input, publicIp, address)),
  ];
}

function hasSkuAndZone(actual: ArmBody | undefined, { sku, zone }: GatewayLayout): boolean {
  const zones = listAt<string>(actual, "zones");
  return textAt(actual, "sku.name") === sku && zones.join() === String(zone ?? "");
}
