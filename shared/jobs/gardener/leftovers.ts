import type { ArmBody } from "../../azure/client/arm.ts";
import { nameOf } from "../../azure/client/resource-id.ts";
import { idsAt, listAt } from "../../azure/reconcile/diff/body.ts";
import { claimAsOwner } from "../../azure/reconcile/ownership/claims.ts";
import { hasOwnerTag, isOurs } from "../../azure/reconcile/ownership/identify.ts";
import { ignoreForbidden } from "../../azure/reconcile/failures.ts";
import { entriesOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import { isOwned } from "../../azure/reconcile/ownership/ownership.ts";
import { listFromProvider } from "../../azure/reconcile/deletion/providers.ts";
import { read } from "../../azure/reconcile/read.ts";
import { loadBalancer } from "../../azure/types/load-balancer.ts";
import { resourceGroup } from "../../azure/types/resource-group.ts";
import type { Scope } from "../../azure/reconcile/scope.ts";
import { addEntry, confirmOwned } from "../../azure/reconcile/ledger/transitions.ts";

/**
 * A shoot's cloud provider makes load balancers for Services, and an internal one that is left keeps
 * the subnet from being deleted. Gardener deletes every load balancer in the shoot's group. Here one
 * must also have the shoot's name or an address in its subnet, and be nobody else's.
 */
export async function claimLeftovers(scope: Scope): Promise<void> {
  const { context, ledger, arm } = scope;
  const { uid } = context.object.metadata;
  const group = entriesOf(ledger).find(({ type }) => type === resourceGroup.name);
  if (!group || group.operation || !isOwned(ledger, group.id)) return;
  const actual = await read(scope, group);
  if (!actual || !isOurs(scope, group, actual)) return;

  const claims = await context.services.claims.othersInGroup(group.id, uid);
  const taken = new Set(claims.map(({ id }) => id.toLowerCase()));
  const listed = await listFromProvider(arm, group.id, loadBalancer).catch(ignoreForbidden);
  for (const body of listed ?? []) {
    const { id = "" } = body;
    const subnets = listAt(body, "properties.frontendIPConfigurations")
      .flatMap((frontend) => idsAt(frontend, "properties.subnet"))
      .filter((subnet) => isOwned(ledger, subnet));
    const belongsToShoot = subnets.length > 0 || isNamedFor(nameOf(group.id), nameOf(id));
    const belongsToAnother = taken.has(id.toLowerCase()) || isTaggedForAnother(ledger, body);
    if (!belongsToShoot || belongsToAnother || isOwned(ledger, id)) continue;

    const prerequisites = [group.id, ...new Set(subnets)];
    const fields = { id, type: loadBalancer.name, prerequisites, usedAs: uid, leftover: true };
    const entry = addEntry(ledger, fields);
    await context.saveCheckpoint();
    await claimAsOwner(scope, entry, []);
    confirmOwned(entry, loadBalancer, body);
  }
}

/** The cloud provider names its load balancers after the cluster. */
function isNamedFor(shoot: string, name: string): boolean {
  return [shoot, `${shoot}-internal`].includes(name.toLowerCase());
}

function isTaggedForAnother(ledger: Ledger, body: ArmBody): boolean {
  const names = Object.keys(body.tags ?? {}).map((name) => name.toLowerCase());
  return names.includes(ledger.ownerTag?.name ?? "") && !hasOwnerTag(ledger, body);
}
