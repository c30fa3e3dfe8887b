import type { ArmBody } from "../client/arm.ts";
import type { CorrectedPart, Withheld } from "./diff/corrections.ts";
import type { Ledger } from "./ledger/ledger.ts";
import type { ResourceType } from "../types/resource-type.ts";

export interface PlannedResource {
  type: ResourceType;
  id: string;
  /** Only the properties that matter to us. `null` means that a property must be unset. */
  desired: ArmBody;
  /** Properties that are sent when it is created, and never compared or changed afterwards. */
  createOnly?: Record<string, unknown>;
  /** The ids that must exist first, and be deleted after. A parent is one of them. */
  prerequisites: string[];
  /** Made only if one of these is ours: a NAT gateway is no use for someone else's subnet. */
  neededBy?: string[];
  /** It must exist already, and is only ever used, whatever its tags say. */
  external?: boolean;
  /** Restored state says that it is this cluster's, which counts as the owner tag does. */
  handedOver?: boolean;
  /** Someone else's will do only if it is as we would make it, even where its type is less strict. */
  exact?: boolean;
  /** On a load balancer: the rule whose frontend is the address to pass on. */
  servingRule?: string | undefined;
  /** On a subnet: its NAT gateway is detached only to be made again, which machines do not hold up. */
  replacesGateway?: boolean;
  /** A prerequisite whose address, once that is known, decides some properties. */
  pointsAt?: { id: string; properties(address: string): Record<string, unknown> };
  /** Objects that give the same name here cannot both use the resource, even if neither owns it. */
  usedAs?: string;
  /** Entries that another tool put in it for this cluster, to be removed if no longer desired. */
  inherited?: string[];
  /** Parts of `desired` that it must not get unasked, should it turn out to exist without them. */
  corrected?: CorrectedPart[];
  /** For someone else's, which is used as it is: the fields of the spec that it does not match. */
  unmetFields?: (actual: ArmBody) => string[];
}

/** What a job wants of Azure. Phases and deletion both work from this list. */
export interface NetworkPlan {
  /** Upstream's mark on the resources that belong to this cluster. */
  ownerTag: {
    name: string;
    value: string;
    /** What other clusters' marks start with too. */
    prefix?: string;
  };
  resources: PlannedResource[];
  /** What is left out of `resources` because it would change a live network unasked. */
  withheld?: Withheld[];
  /** The plan again, for a ledger that has since learnt which resources are adopted. */
  replan?(ledger: Ledger): NetworkPlan;
}

export function idIn(group: string, type: ResourceType, name: string): string {
  return `${group}/providers/${type.name}/${name}`;
}

/** Something that the spec refers to, and that someone else provides. */
export function external(type: ResourceType, id: string): PlannedResource {
  return { type, id, external: true, prerequisites: [], desired: {} };
}
