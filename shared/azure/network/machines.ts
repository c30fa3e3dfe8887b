import type { ArmBody } from "../client/arm.ts";
import { groupIdOf, groupNameOf, nameOf, sameId, topLevelIdOf } from "../client/resource-id.ts";
import { idsAt, listAt, textAt } from "../reconcile/diff/body.ts";
import { hasOwnerTag, isOurs } from "../reconcile/ownership/identify.ts";
import { ignoreForbidden } from "../reconcile/failures.ts";
import { entriesOf, entryOf, parentIdOf, type Ledger } from "../reconcile/ledger/ledger.ts";
import type { Entry } from "../reconcile/ledger/entry.ts";
import { isOwned } from "../reconcile/ownership/ownership.ts";
import { attachmentsOf } from "../reconcile/diff/parts.ts";
import { listFromProvider, typeOf } from "../reconcile/deletion/providers.ts";
import { NETWORK_INTERFACES, SCALE_SETS } from "../types/group-contents.ts";
import { bastionHost } from "../types/bastion-host.ts";
import { loadBalancer } from "../types/load-balancer.ts";
import { privateDnsLink } from "../types/private-dns.ts";
import { privateEndpoint } from "../types/private-endpoint.ts";
import { NETWORK_API } from "../types/network-provider.ts";
import { subnet as subnetType } from "../types/subnet.ts";
import { virtualNetwork } from "../types/virtual-network.ts";
import { vnetPeering } from "../types/vnet-peering.ts";
import type { Scope } from "../reconcile/scope.ts";
import { together } from "../reconcile/together.ts";

// In a network, a machine appears as a network interface, a scale set or a backend pool member.

const MACHINE_TYPES = [NETWORK_INTERFACES, SCALE_SETS];
/** These types serve every subnet of a VNet, whoever made that subnet. */
const VNET_WIDE = new Set([vnetPeering.name, privateDnsLink.name, bastionHost.name]);

/** Names the machines that deleting this cluster's network would cut off. */
export async function findMachines(scope: Scope): Promise<string[]> {
  const { ledger, arm } = scope;
  const inVnets = [...vnetIdsOf(ledger)].map((id) => async () => {
    const reading = arm.get({ id, apiVersion: NETWORK_API });
    const vnet = await (ownsAnyOf(ledger, id) ? reading : reading.catch(ignoreForbidden));
    return vnet ? machinesInVnet(scope, id, vnet) : [];
  });
  const behindBalancers = entriesOf(ledger)
    .filter(({ type, id }) => type === loadBalancer.name && isOwned(ledger, id))
    .map((entry) => async () => {
      const actual = await arm.get({ id: entry.id, apiVersion: NETWORK_API });
      return actual && isOurs(scope, entry, actual) ? membersOf(entry, actual) : [];
    });
  const found = await together([...inVnets, ...behindBalancers], (search) => search());
  return [...new Set(found.flat())];
}

/** Names the machines in one subnet. */
export async function findMachinesIn(scope: Scope, subnet: ArmBody): Promise<string[]> {
  return (await machinesWithoutEndpoints(scope, subnet)).map(describeMachine);
}

/** The ids of the network interfaces and scale sets that have an address in a subnet. */
export function machinesIn(subnet: ArmBody): string[] {
  const users = new Set(idsAt(subnet, "properties.ipConfigurations").map(topLevelIdOf));
  return [...users].filter((id) => MACHINE_TYPES.some(({ name }) => sameId(name, typeOf(id))));
}

/** Names the machines that a load balancer sends traffic to. */
export function membersOf({ id, leftover }: Entry, actual: ArmBody): string[] {
  const pools = listAt(actual, "properties.backendAddressPools");
  const interfaces = [
    ...pools.flatMap((pool) => idsAt(pool, "properties.backendIPConfigurations")),
    ...listAt(actual, "properties.inboundNatRules").flatMap((rule) =>
      idsAt(rule, "properties.backendIPConfiguration"),
    ),
  ];
  // Nothing takes the addresses of deleted nodes out of a pool whose cloud provider has gone.
  const addresses = (leftover ? [] : pools)
    .flatMap((pool) => listAt(pool, "properties.loadBalancerBackendAddresses"))
    .flatMap((member) => textAt(member, "properties.ipAddress") ?? []);
  return [
    ...new Set(interfaces.map(describeMachine)),
    ...addresses.map((address) => `${address} behind ${nameOf(id)}`),
  ];
}

function vnetIdsOf(ledger: Ledger): Set<string> {
  const ids = entriesOf(ledger).flatMap((entry) => {
    if (entry.type === subnetType.name) return parentIdOf(entry) ?? [];
    return entry.type === virtualNetwork.name && isOwned(ledger, entry.id) ? entry.id : [];
  });
  return new Set(ids);
}

function ownsAnyOf(ledger: Ledger, vnetId: string): boolean {
  return entriesOf(ledger).some(
    ({ id }) => sameId(topLevelIdOf(id), vnetId) && isOwned(ledger, id),
  );
}

/** All machines in the subnets that only this cluster serves, and this cluster's machines in the rest. */
async function machinesInVnet(scope: Scope, id: string, vnet: ArmBody): Promise<string[]> {
  const { context, ledger } = scope;
  const occupied = listAt(vnet, "properties.subnets").filter((each) => machinesIn(each).length > 0);
  if (occupied.length === 0) return [];

  const claims = await context.services.claims.othersInGroup(id, context.object.metadata.uid);
  const shared = new Set(claims.map((claim) => claim.id.toLowerCase()));
  const entry = entryOf(ledger, id);
  const servesAll =
    entry !== undefined &&
    isOurs(scope, entry, vnet) &&
    entriesOf(ledger).some((other) => VNET_WIDE.has(other.type) && isOwned(ledger, other.id));

  const certain: string[] = [];
  const possible: string[] = [];
  for (const subnet of occupied) {
    const { id: subnetId = "" } = subnet;
    const attached = attachmentsOf(subnet).map(([, other]) => other);
    const isServed = servesAll || [subnetId, ...attached].some((each) => isOwned(ledger, each));
    const machines = await machinesWithoutEndpoints(scope, subnet);
    (isServed && !shared.has(subnetId.toLowerCase()) ? certain : possible).push(...machines);
  }
  return [...certain, ...(await clusterMachinesAmong(scope, possible))].map(describeMachine);
}

/** The machines in a resource group that only this cluster uses, or with the cluster's owner tag. */
async function clusterMachinesAmong(scope: Scope, machines: string[]): Promise<string[]> {
  const { context, ledger } = scope;
  const found: string[] = [];
  for (const group of new Set(machines.map((id) => groupIdOf(id).toLowerCase()))) {
    if (!entryOf(ledger, group)) continue;
    const within = machines.filter((id) => sameId(groupIdOf(id), group));
    const others = await context.services.claims.othersInGroup(group, context.object.metadata.uid);
    const isExclusive = isOwned(ledger, group) && others.length === 0;
    const tagged = isExclusive ? undefined : await taggedMachinesIn(scope, group);
    found.push(...within.filter((id) => tagged?.has(id.toLowerCase()) ?? true));
  }
  return found;
}

async function taggedMachinesIn({ arm, ledger }: Scope, group: string): Promise<Set<string>> {
  const tagged = new Set<string>();
  for (const type of MACHINE_TYPES) {
    const listed = await listFromProvider(arm, group, type).catch(ignoreForbidden);
    for (const body of listed ?? []) {
      if (hasOwnerTag(ledger, body)) tagged.add(body.id?.toLowerCase() ?? "");
    }
  }
  return tagged;
}

/** A private endpoint has a network interface too, in its own group. */
async function machinesWithoutEndpoints({ arm }: Scope, subnet: ArmBody): Promise<string[]> {
  const machines = machinesIn(subnet);
  const groups = new Set(machines.map((id) => groupIdOf(id).toLowerCase()));
  const ofEndpoints = new Set<string>();
  for (const id of idsAt(subnet, "properties.privateEndpoints")) {
    if (!groups.has(groupIdOf(id).toLowerCase())) continue;
    const endpoint = await arm.get({ id, apiVersion: NETWORK_API }).catch(ignoreForbidden);
    const interfaces = (endpoint && privateEndpoint.companions?.(endpoint)) ?? [];
    for (const each of interfaces) ofEndpoints.add(each.toLowerCase());
  }
  return machines.filter((id) => !ofEndpoints.has(id.toLowerCase()));
}

/** `network interface vm-0-nic in machines`. Azure writes some of these names in upper case. */
function describeMachine(id: string): string {
  const label = sameId(typeOf(id), SCALE_SETS.name) ? "scale set" : "network interface";
  return `${label} ${nameOf(topLevelIdOf(id))} in ${groupNameOf(id)}`.toLowerCase();
}
