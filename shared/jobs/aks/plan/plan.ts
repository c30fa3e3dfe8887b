import { groupIdOf, sameId, topLevelIdOf } from "../../../azure/client/resource-id.ts";
import { withProperties } from "../../../azure/reconcile/diff/body.ts";
import {
  entryOf,
  parentIdOf,
  type Ledger,
  type OwnerTag,
} from "../../../azure/reconcile/ledger/ledger.ts";
import { partName } from "../../../azure/reconcile/diff/parts.ts";
import type {
  PlannedAction,
  PlannedResource,
  ResourcePlan,
} from "../../../azure/reconcile/plan.ts";
import { countWithinBounds, isAutoscaled } from "../../../azure/types/aks/pool-body.ts";
import { ADOPT } from "../../../model/cluster-api/aks.ts";
import type { DeclaredCluster, DeclaredResource } from "../declared.ts";
import { AKS_TYPES } from "../types.ts";
import { inlinePools } from "./inline-pools.ts";
import { lastingAmong } from "./lasting.ts";
import { planUndeclared, refuseOtherCluster } from "./undeclared.ts";

export interface AksPlanInput {
  cluster: DeclaredCluster;
  /** A pool that is in the ledger, and neither here nor in the next two lists, is held as it is. */
  pools: DeclaredResource[];
  /** The ids of the pools to delete. */
  removed?: string[];
  /** The ids of the pools to give up, and leave in Azure. */
  orphaned?: string[];
  ledger: Ledger;
  ownerTag: OwnerTag;
  /** The managed cluster is ours even if it lacks the owner tag. */
  adopt: boolean;
  /** The lowercased ids of the other resources that are ours even if they lack it. */
  adopted?: ReadonlySet<string>;
  /** The object shows that the managed cluster has existed, even if the ledger has been lost. */
  existed?: boolean;
  actions?: PlannedAction[];
}

/** The one plan for a managed cluster, its pools and what they need. Throws Blocked. */
export function planAks(input: AksPlanInput): ResourcePlan {
  const { cluster, ledger, ownerTag, removed = [], orphaned = [] } = input;
  const clusterId = cluster.managedCluster.id;
  refuseOtherCluster(ledger, clusterId);

  const pools = input.pools.map(planPool);
  const others = cluster.others.map((declared) => planOther(declared, input));
  const declared = withLastingPrerequisites([...others, planCluster(input, pools), ...pools]);
  const named = [...declared.map(({ id }) => id), ...removed, ...orphaned];
  const { held, released } = planUndeclared(ledger, named);
  const isDeclared = (id: string): boolean => declared.some((each) => sameId(each.id, id));
  return {
    ownerTag,
    resources: [...declared, ...held],
    released: [...orphaned.filter((id) => !isDeclared(id)), ...released],
  };
}

function planCluster(input: AksPlanInput, pools: PlannedResource[]): PlannedResource {
  const { cluster, ledger, ownerTag, adopt, existed = false, actions = [] } = input;
  const { id, body, createOnly, external } = cluster.managedCluster;
  const resource = planWithinCluster(cluster.managedCluster);
  const tag = { [ownerTag.name]: ownerTag.value };
  // The create carries the pools, so it needs their subnets. Later, a pool waits for them alone.
  const neededByPools = entryOf(ledger, id)?.existed
    ? []
    : pools.flatMap(({ prerequisites }) => prerequisites);
  const outside = neededByPools.filter((other) => !sameId(topLevelIdOf(other), id));
  return {
    ...resource,
    desired: keepsOwnerTag(input, id, adopt) ? { ...body, tags: { ...body.tags, ...tag } } : body,
    createOnly: { ...createOnly, agentPoolProfiles: inlinePools(body, pools) },
    createOnlyTags: tag,
    prerequisites: [...new Set([...resource.prerequisites, ...outside])],
    handedOver: adopt || external === true,
    existed,
    // By ARM's convention, an action named `list…` only reads.
    actions: actions.map((action) => ({ readsOnly: action.name.startsWith("list"), ...action })),
    advice: {
      notOwned: `annotate the control plane ${ADOPT}: "true" to adopt it, or use another name`,
      vanished: "to build an empty one, delete the Cluster and apply it again",
    },
  };
}

/** An adoption sends no write, so a resource that came without the tag never gets it. */
function keepsOwnerTag({ ledger, ownerTag }: AksPlanInput, id: string, adopt: boolean): boolean {
  const entry = entryOf(ledger, id);
  return entry?.made ? entry.parts.includes(partName("tags", ownerTag.name)) : !adopt;
}

function planPool(declared: DeclaredResource): PlannedResource {
  const { body, createOnly = {} } = declared;
  const resource = planWithinCluster(declared);
  const count = countWithinBounds(withProperties(body, createOnly));
  // The manifest's count then follows the autoscaler, and that must not count as an edit.
  const desired = isAutoscaled(body) ? withProperties(body, { count: undefined }) : body;
  return { ...resource, desired, createOnly: { ...createOnly, count } };
}

/** An external cluster or pool is held and not merely used, so that its facts and actions work. */
function planWithinCluster(declared: DeclaredResource): PlannedResource {
  const resource = planResource(declared);
  return declared.external
    ? { ...resource, external: false, held: true, retained: true }
    : resource;
}

function planOther(declared: DeclaredResource, input: AksPlanInput): PlannedResource {
  const { id, body, external } = declared;
  if (external) return { ...planResource(declared), desired: {} };
  const handedOver = input.adopted?.has(id.toLowerCase()) === true;
  const resource = { ...planResource(declared), ...(handedOver && { handedOver }) };
  // In ARM, the resources that have a location are those that have tags.
  if (body.location === undefined) return resource;
  const tag = { [input.ownerTag.name]: input.ownerTag.value };
  return handedOver && !keepsOwnerTag(input, id, true)
    ? { ...resource, createOnlyTags: tag }
    : { ...resource, desired: { ...body, tags: { ...body.tags, ...tag } } };
}

function planResource(declared: DeclaredResource): PlannedResource {
  const { id, body, defaulted, createOnly, external, outlivesCluster } = declared;
  const type = AKS_TYPES.get(declared.type.name);
  const container = parentIdOf({ type: type.name, id }) ?? groupIdOf(id);
  const prerequisites = [...new Set([container, ...declared.prerequisites])];
  return {
    type,
    id,
    apiVersion: declared.apiVersion ?? type.apiVersion,
    desired: body,
    defaulted,
    createOnly,
    prerequisites: prerequisites.filter((other) => !sameId(other, id)),
    external,
    retained: outlivesCluster,
  };
}

function withLastingPrerequisites(resources: PlannedResource[]): PlannedResource[] {
  const lasting = lastingAmong(resources);
  return resources.map((each) => (lasting.has(each) ? { ...each, retained: true } : each));
}
