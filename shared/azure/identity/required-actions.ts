import type { RequiredAction } from "./access-check.ts";
import type { Arm } from "../client/arm.ts";
import type { Access } from "../client/azure.ts";
import { groupIdOf } from "../client/resource-id.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import type { Cluster } from "../../model/cluster-api/cluster.ts";
import type { ObjectKey, StoredObject } from "../../model/object.ts";
import { entriesOf, entryOf, parentIdOf, type Ledger } from "../reconcile/ledger/ledger.ts";
import type { Entry } from "../reconcile/ledger/entry.ts";
import { isSkipped } from "../reconcile/scheduling.ts";
import { loadBalancer } from "../types/load-balancer.ts";
import { natGateway } from "../types/nat-gateway.ts";
import { privateDnsLink } from "../types/private-dns.ts";
import { publicIp } from "../types/public-ip.ts";
import { resourceGroup } from "../types/resource-group.ts";
import { routeTable } from "../types/route-table.ts";
import { securityGroup } from "../types/security-group.ts";
import { subnet } from "../types/subnet.ts";
import { virtualNetwork } from "../types/virtual-network.ts";
import { vnetPeering } from "../types/vnet-peering.ts";
import { NETWORK_TYPES } from "../network/types.ts";

/** Tells doctor which credentials the objects of a kind use, and what for. */
export interface AzureUser {
  kind: Pick<ObjectKey, "group" | "kind">;
  /** Whether Slipway acts on the object. Default: it does. */
  appliesTo?(object: StoredObject): boolean;
  /** The identity or Secret that it signs in with. Throws Blocked if it names none. */
  credentialsKey(object: StoredObject): ObjectKey;
  /** Throws Blocked if the object cannot use its credentials. It has no checkpoint until it has run. */
  access(
    object: StoredObject,
    objects: Pick<ObjectReader, "get">,
    checkpoint: unknown,
    survey?: Survey,
  ): Promise<SignIn & { needs: RequiredAction[] }>;
}

export type SignIn = Pick<Access, "principal" | "cloud" | "subscription">;

/** Asks what an object would need if it were not observe-only, which its ledger cannot tell. */
export interface Survey {
  /** The Cluster that names the object. */
  cluster: Cluster;
  /** Lets the object read Azure. Undefined if Azure refuses. */
  read(signIn: SignIn, work: (arm: Arm) => Promise<Ledger>): Promise<Ledger | undefined>;
}

/** Azure checks a right on these whenever another resource is made to refer to one. */
const JOINED = [subnet, securityGroup, routeTable, natGateway, publicIp].map(({ name }) => name);

/** A write to a load balancer sends back its pools' IP members, each of which names one of these. */
const POOL_NETWORKS = [virtualNetwork.name, subnet.name];

/** The actions needed for a network with no optional parts and no foreign resources. */
export function defaultActions(scope: string): RequiredAction[] {
  const types = NETWORK_TYPES.all.filter(({ optional }) => !optional);
  const actions = [
    ...types.flatMap(({ name }) => manageActions(name)),
    ...JOINED.map((type) => `${type}/join/action`),
    ...POOL_NETWORKS.map((type) => `${type}/joinLoadBalancer/action`),
  ];
  return actions.map((action) => ({ action, scope }));
}

/** The actions for the network in a checkpoint, or for a default one in `group` if it has none yet. */
export function networkActions(checkpoint: unknown, group: string): RequiredAction[] {
  const ledger = (checkpoint as { network?: Ledger } | undefined)?.network;
  const known = ledger ? [...resourceActions(ledger), ...poolActions(ledger)] : [];
  return known.length > 0 ? known : defaultActions(group);
}

function resourceActions(ledger: Ledger): RequiredAction[] {
  return entriesOf(ledger).flatMap((entry) => {
    if (isSkipped(ledger, entry)) return [];
    const scope = scopeOf(ledger, entry);
    if (isForeign(entry)) return [{ action: readAction(entry.type), scope }];
    const joins = entry.prerequisites.flatMap((id) => {
      const target = entryOf(ledger, id);
      const action = target && !isSkipped(ledger, target) && joinAction(entry, target);
      return action ? [{ action, scope: scopeOf(ledger, target) }] : [];
    });
    return [...manageActions(entry.type).map((action) => ({ action, scope })), ...joins];
  });
}

function poolActions(ledger: Ledger): RequiredAction[] {
  const entries = entriesOf(ledger);
  if (!entries.some((entry) => entry.type === loadBalancer.name && !isForeign(entry))) return [];
  // A peered VNet has no subnet in the plan, and no machine in a pool.
  const subnets = entries.filter(({ type }) => type === subnet.name);
  const vnets = new Set(subnets.flatMap((each) => entryOf(ledger, parentIdOf(each) ?? "") ?? []));
  return [...vnets, ...subnets].map((entry) => ({
    action: `${entry.type}/joinLoadBalancer/action`,
    scope: scopeOf(ledger, entry),
  }));
}

function joinAction(entry: Entry, { id, type }: Entry): string | undefined {
  if (JOINED.includes(type)) return `${type}/join/action`;
  if (type !== virtualNetwork.name || id === parentIdOf(entry)) return undefined;
  if (entry.type === vnetPeering.name) return `${type}/peer/action`;
  return entry.type === privateDnsLink.name ? `${type}/join/action` : undefined;
}

function scopeOf(ledger: Ledger, entry: Entry): string {
  if (isForeign(entry)) return entry.id;
  const parent = entryOf(ledger, parentIdOf(entry) ?? "");
  return parent && isForeign(parent) ? parent.id : groupIdOf(entry.id);
}

function isForeign({ external, standing }: Entry): boolean {
  return external === true || standing === "foreign";
}

export function readAction(type: string): string {
  return `${operationsOn(type)}/read`;
}

export function manageActions(type: string): string[] {
  const actions = ["read", "write", "delete"].map((verb) => `${operationsOn(type)}/${verb}`);
  // A group is deleted once it lists nothing foreign, and Azure lists only what the caller may read.
  return type === resourceGroup.name ? [...actions, "*/read"] : actions;
}

function operationsOn(type: string): string {
  return type === resourceGroup.name ? "Microsoft.Resources/subscriptions/resourceGroups" : type;
}
