import type { TypeList } from "../type-list.ts";
import { topLevelIdOf } from "../../client/resource-id.ts";
import type { Entry, Failing } from "./entry.ts";

/**
 * One object's Azure resources, kept in its job's checkpoint. Its own failure stops every phase, as
 * a missing identity does. This is a stored format: add fields, never change them.
 */
export interface Ledger extends Failing {
  /** By lowercased id. */
  entries: Record<string, Entry>;
  /** Every resource group that it has ever had an entry in. */
  groups?: string[];
  ownerTag?: OwnerTag;
  /** The tags of the object's earlier Clusters, which our resources may still have. */
  formerOwnerTags?: OwnerTag[] | undefined;
  /** The corrections that wait for the user, as InSync reports them. */
  pendingCorrections?: string | undefined;
  /** By lowercased id: the defaults and corrected parts seen in a resource in observe-only mode. */
  observedParts?: Record<string, string[]> | undefined;
  /** The entries follow the plan of the latest full run. */
  current: boolean;
  /** The object's generation when a phase last ran. */
  generation?: number | undefined;
  /** The latest full run began by reading every resource, and runs only the phases with work. */
  lookedOver?: boolean | undefined;
  /** The deletion's latest check found that nothing uses the resources. */
  vacated?: boolean | undefined;
  /** When it may next call ARM, if other objects were first; then the run that uses that turn. */
  turn?: { at: number; run?: string } | undefined;
  /** Every resource has matched the plan at once, so later changes are repairs or edits. */
  wasBuilt?: boolean | undefined;
  /** The latest full run and its follow-ups go before other work that waits for ARM's budget. */
  isRepair?: boolean | undefined;
}

/** Upstream's tag on the resources that belong to a cluster. */
export interface OwnerTag {
  name: string;
  value: string;
  /** What the names of other clusters' tags start with too. */
  prefix?: string;
}

/** A ledger, with the types that its entries name. */
export interface TypedLedger {
  ledger: Ledger;
  types: TypeList;
}

export function newLedger(): Ledger {
  return { entries: {}, current: false };
}

export function entryOf(ledger: Ledger, id: string): Entry | undefined {
  return ledger.entries[id.toLowerCase()];
}

export function entriesOf(ledger: Ledger): Entry[] {
  return Object.values(ledger.entries);
}

export function apiVersionOf(types: TypeList, { apiVersion, type }: Entry): string {
  return apiVersion ?? types.get(type).apiVersion;
}

/** The id of the resource that a child lives in. A child's type has its parent's as a prefix. */
export function parentIdOf({ type, id }: Pick<Entry, "type" | "id">): string | undefined {
  return type.split("/").length > 2 ? id.split("/").slice(0, -2).join("/") : undefined;
}

/** The other entries whose writes keep the same top-level resource busy as this entry's do. */
export function relativesOf(types: TypeList, entry: Entry, among: Entry[]): Entry[] {
  if (among.length === 0) return [];
  const topLevelIdsOf = ({ id, type, prerequisites }: Entry): string[] =>
    (types.get(type).joins ? prerequisites : [id]).map((each) => topLevelIdOf(each).toLowerCase());
  const ids = topLevelIdsOf(entry);
  return among.filter(
    (other) => other !== entry && topLevelIdsOf(other).some((id) => ids.includes(id)),
  );
}
