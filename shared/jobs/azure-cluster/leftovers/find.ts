import { ArmError } from "../../../azure/client/arm-error.ts";
import type { ArmBody } from "../../../azure/client/arm.ts";
import { groupId } from "../../../azure/client/resource-id.ts";
import type { KeptResource } from "../../../azure/reconcile/deletion/phases.ts";
import { listFromProvider } from "../../../azure/reconcile/deletion/providers.ts";
import { ignoreForbidden } from "../../../azure/reconcile/failures.ts";
import { entriesOf, entryOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { addEntry, confirmOwned, markUses } from "../../../azure/reconcile/ledger/transitions.ts";
import { claimAsOwner } from "../../../azure/reconcile/ownership/claims.ts";
import { isOwned } from "../../../azure/reconcile/ownership/ownership.ts";
import type { Scope } from "../../../azure/reconcile/scope.ts";
import { disk } from "../../../azure/types/disk.ts";
import { loadBalancer } from "../../../azure/types/load-balancer.ts";
import { publicIp } from "../../../azure/types/public-ip.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { subnet } from "../../../azure/types/subnet.ts";
import { virtualNetwork } from "../../../azure/types/virtual-network.ts";
import type { ClusterCheckpoint } from "../checkpoint.ts";
import { clusterOf } from "../source.ts";
import {
  isServiceAddress,
  isServiceLoadBalancer,
  subnetsOf,
  volumeOf,
  type ClusterMarks,
} from "./recognise.ts";

/** Claims the load balancers and addresses that the cloud provider made for the cluster's Services. */
export async function claimLeftovers(scope: Scope): Promise<void> {
  const { ledger } = scope;
  const name = clusterWithMachines(scope);
  if (!name) return;
  const marks = await marksOf(scope, name);
  const taken = await claimedByOthers(scope, groupOf(scope));
  const isFree = ({ id = "" }: ArmBody): boolean =>
    !taken.has(id.toLowerCase()) &&
    !isOwned(ledger, id) &&
    // What the spec names and Slipway did not make is the user's, whatever its tags say.
    (entryOf(ledger, id) === undefined || entryOf(ledger, id)?.leftover === true);

  const addresses = await list(scope, publicIp);
  for (const body of (await list(scope, loadBalancer)).filter(isFree)) {
    if (!isServiceLoadBalancer(body, marks, addresses)) continue;
    await claim(scope, loadBalancer, body, [...new Set(subnetsOf(body))]);
  }
  for (const body of addresses.filter(isFree)) {
    const users = publicIp.users?.(body) ?? [];
    if (!isServiceAddress(body, name) || !users.every((id) => isOwned(ledger, id))) continue;
    // The user may be the nodes' outbound load balancer, which the provider shares.
    for (const user of users.flatMap((id) => entryOf(ledger, id) ?? []))
      markUses(ledger, user, body.id ?? "");
    await claim(scope, publicIp, body, []);
  }
}

/** The disks of persistent volumes in the cluster's group. They hold data, so they are never deleted. */
export async function findVolumes(scope: Scope): Promise<KeptResource[]> {
  if (!clusterWithMachines(scope)) return [];
  return (await list(scope, disk)).flatMap((body) => {
    const volume = volumeOf(body);
    return volume ? [{ type: disk, id: body.id ?? "", reason: `because it holds ${volume}` }] : [];
  });
}

function clusterWithMachines({ context }: Scope): string | undefined {
  const { machinesOf, owner } = context.checkpoint as ClusterCheckpoint;
  return !owner || owner.name === machinesOf ? machinesOf : undefined;
}

async function marksOf(scope: Scope, name: string): Promise<ClusterMarks> {
  const { context, ledger } = scope;
  const { subscriptionID, networkSpec } = clusterOf(context.object).spec;
  const { vnet, nodeOutboundLB } = networkSpec;
  const vnetId = `${groupId(subscriptionID, vnet.resourceGroup)}/providers/${virtualNetwork.name}/${vnet.name}`;
  const shared = await claimedByOthers(scope, vnetId);
  const ownSubnets = entriesOf(ledger)
    .filter(({ type, id }) => type === subnet.name && isOwned(ledger, id))
    .map(({ id }) => id)
    .filter((id) => !shared.has(id.toLowerCase()));
  return { name, loadBalancerName: nodeOutboundLB?.name, vnetId, ownSubnets };
}

async function claimedByOthers({ context }: Scope, within: string): Promise<Set<string>> {
  const claims = await context.services.claims.othersInGroup(within, context.object.metadata.uid);
  return new Set(claims.map(({ id }) => id.toLowerCase()));
}

async function claim(
  scope: Scope,
  type: ResourceType,
  body: ArmBody,
  uses: string[],
): Promise<void> {
  const { context, ledger } = scope;
  const entry = addEntry(ledger, {
    id: body.id ?? "",
    type: type.name,
    prerequisites: [groupOf(scope), ...uses],
    usedAs: context.object.metadata.uid,
    leftover: true,
  });
  await context.saveCheckpoint();
  await claimAsOwner(scope, entry, []);
  confirmOwned(entry, type, body);
}

async function list(scope: Scope, type: ResourceType): Promise<ArmBody[]> {
  return (await listFromProvider(scope.arm, groupOf(scope), type).catch(ignoreUnlistable)) ?? [];
}

/** The group may have gone already, as when a deletion of all of it is resumed. */
function ignoreUnlistable(error: unknown): undefined {
  return error instanceof ArmError && error.lacksPrerequisite ? undefined : ignoreForbidden(error);
}

function groupOf({ context }: Scope): string {
  const { subscriptionID, resourceGroup } = clusterOf(context.object).spec;
  return groupId(subscriptionID, resourceGroup);
}
