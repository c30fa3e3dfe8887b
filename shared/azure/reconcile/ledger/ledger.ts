import type { Operation } from "../../client/arm.ts";
import { groupIdOf, nameOf, topLevelIdOf } from "../../client/resource-id.ts";
import type { Condition } from "../../../model/condition.ts";
import { digest } from "../../../store/keys.ts";
import { invalidateIndex } from "./ledger-index.ts";
import type { NetworkPlan } from "../plan.ts";
import { CURRENT_REVISION } from "./revisions.ts";
import { typeNamed } from "../../types/index.ts";
import type { Caveat, Facts } from "../../types/resource-type.ts";

// The checkpoint of a network's runs. This is a stored format: add fields, never change them.

export interface Failure {
  severity: NonNullable<Condition["severity"]>;
  reason: string;
  message: string;
  /** Absent when only a change or the next resync is worth another try. */
  retryAt?: number | undefined;
}

export interface Failing {
  failure?: Failure | undefined;
  /** How many in a row, for the backoff. */
  failures?: number | undefined;
  /** From Retry-After. Unlike a backoff, nothing cuts it short. */
  notBefore?: number | undefined;
}

/** One resource. It is saved before it is claimed, and dropped after it is released. */
export interface Entry extends Failing {
  id: string;
  type: string;
  /** A digest of what the plan wants. Absent once the resource is to go. */
  wanted?: string | undefined;
  /** The digest at which Azure last matched it. */
  agreed?: string | undefined;
  prerequisites: string[];
  /** Earlier prerequisites, which it refers to in Azure until it next matches the plan. */
  stillUses?: string[] | undefined;
  neededBy?: string[] | undefined;
  external?: boolean | undefined;
  handedOver?: boolean | undefined;
  usedAs: string;

  /** Whose it is, or will be once it is made. Absent until a read has shown that. */
  standing?: "ours" | "foreign" | undefined;
  claimed?: "owner" | "user" | undefined;
  /** We made or adopted it, and `guid` tells it from a namesake that has replaced it since. */
  made?: boolean | undefined;
  guid?: string | undefined;
  /** Azure's reply said that our create made it, and gave no GUID. The first read supplies that. */
  justCreated?: boolean | undefined;
  /** For a child with no tags: the ranges or address in a create that may be unanswered. */
  sentAddress?: string | undefined;
  /** Azure took our create as an update of someone else's, which has our owner tag for now. */
  overwritten?: boolean | undefined;
  /** The cluster's cloud provider made it, and it was claimed only to be deleted. */
  leftover?: boolean | undefined;
  /** The ids of what Azure made along with it. */
  companions?: string[] | undefined;
  /** Its addresses were the plan's at some time, so a difference in them is not just history. */
  addressed?: boolean | undefined;
  parts: string[];
  /** The parts that were claimed for an update, and that no reading has shown yet. */
  unwritten?: string[] | undefined;
  /** The revision of the plan that it was built to, which decides the corrections that it gets. */
  revision?: number | undefined;

  /** Nothing more is to be done for it until the next full run. */
  checked: boolean;
  /** A severe failure that is up for another try, and stands until that try has been made. */
  unconfirmed?: Failure | undefined;
  /** It existed, and was not being written, when last seen. */
  usable: boolean;
  activity?: "Creating" | "Updating" | "Deleting" | undefined;
  operation?: Operation | undefined;
  /** Its latest write was made only to carry its children. */
  isBatch?: boolean | undefined;
  /** A write was sent, and it is not known whether Azure got it. It may land until this time. */
  unanswered?: { until: number; creates: boolean } | undefined;
  /** Writes that succeeded since the last full run began. */
  writes?: number | undefined;
  /** The event to record when the change under way is seen to be complete. */
  change?: { reason: string; message: string } | undefined;
  /** How it differs from the plan in ways that are reported and not repaired. */
  drift?: string | undefined;
  caveat?: Caveat | undefined;
  /** On someone else's: names the fields of the spec that it does not match. */
  ignored?: string | undefined;
  /** On a group that is being deleted: in one call, or after each resource in it. */
  disposal?: "whole" | "piecemeal" | undefined;
  /** On a group that is being deleted: since when its listing has lacked a resource of ours. */
  listingLagsSince?: number | undefined;
  facts?: Facts | undefined;
}

/** Its own failure is one that stops every phase, such as a missing identity. */
export interface Ledger extends Failing {
  /** By lowercased id. */
  entries: Record<string, Entry>;
  /** Every group that it has ever had an entry in. */
  groups?: string[];
  ownerTag?: NetworkPlan["ownerTag"];
  /** The tags of the Clusters that the network belonged to before, which what we made may still have. */
  formerOwnerTags?: NetworkPlan["ownerTag"][] | undefined;
  /** The corrections that wait for the user, as InSync reports them. */
  pendingCorrections?: string | undefined;
  /** By lowercased id: the defaults and corrected parts seen in a resource while only observing. */
  observedParts?: Record<string, string[]> | undefined;
  /** The entries reflect the object as the latest full run found it. */
  current: boolean;
  /** The object's, when a phase last ran. */
  generation?: number | undefined;
  /** The latest full run began by reading everything, and visits only the phases with work. */
  lookedOver?: boolean | undefined;
  /** The deletion's latest check found no machines in the network. */
  vacated?: boolean | undefined;
  /** When it may next call ARM, if others were first; then the run that is using that turn. */
  turn?: { at: number; run?: string } | undefined;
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

export function describeEntry({ type, id }: Pick<Entry, "type" | "id">): string {
  return `${typeNamed(type).label} ${nameOf(id)}`;
}

/** The id of the resource that a child lives in. */
export function parentIdOf({ type, id }: Pick<Entry, "type" | "id">): string | undefined {
  return typeNamed(type).child && id.split("/").slice(0, -2).join("/");
}

/** The lowercased ids of the top-level resources that a write to this one keeps busy. */
export function familiesOf({ id, type, prerequisites }: Entry): string[] {
  const ids = typeNamed(type).joins ? prerequisites : [id];
  return ids.map((each) => topLevelIdOf(each).toLowerCase());
}

/** The other entries that share a top-level resource with this one. */
export function relativesOf(entry: Entry, among: Entry[]): Entry[] {
  if (among.length === 0) return [];
  const families = familiesOf(entry);
  return among.filter(
    (other) => other !== entry && familiesOf(other).some((id) => families.includes(id)),
  );
}

/** Has everything looked at again. Backoffs are cut short; Retry-After and operations stand. */
export function refresh(ledger: Ledger): void {
  ledger.current = false;
  ledger.lookedOver = undefined;
  retryNow(ledger);
  for (const entry of entriesOf(ledger)) {
    recheck(entry);
    entry.writes = undefined;
  }
}

export function recheck(entry: Entry): void {
  const { failure } = entry;
  entry.checked = false;
  retryNow(entry);
  if (failure && !entry.failure) entry.unconfirmed = failure;
}

/** An edit may have put right what failed, so until a look those resources are only not ready. */
export function followGeneration(ledger: Ledger, generation: number | undefined): void {
  if (ledger.generation === generation) return;
  ledger.generation = generation;
  for (const entry of entriesOf(ledger)) {
    entry.unconfirmed &&= { severity: "Info", reason: "Waiting", message: describeEntry(entry) };
  }
}

function retryNow(failing: Failing): void {
  const { failure, notBefore } = failing;
  // A severe failure may be about an earlier spec, so it shows on only to explain a Retry-After.
  const isKept = failure && (failure.retryAt !== undefined || notBefore !== undefined);
  failing.failure = isKept ? { ...failure, retryAt: 0 } : undefined;
}

/** Brings the entries into line with a plan. True if there are new ones, which must be saved. */
export function followPlan(ledger: Ledger, plan: NetworkPlan, uid: string): boolean {
  const unplanned = new Set(entriesOf(ledger));
  let grew = false;
  for (const resource of plan.resources) {
    const { type, id, desired, prerequisites, neededBy, external, usedAs = uid } = resource;
    const blank = { id, type: type.name, prerequisites, usedAs, checked: false, usable: false };
    grew ||= !entryOf(ledger, id);
    const entry = (ledger.entries[id.toLowerCase()] ??= {
      ...blank,
      parts: [],
      revision: CURRENT_REVISION,
    });
    unplanned.delete(entry);
    entry.neededBy = neededBy;
    entry.external = external;
    if (resource.handedOver && !entry.handedOver) recheck(entry);
    entry.handedOver = resource.handedOver;

    const wanted = digest(JSON.stringify(desired)).slice(0, 16);
    if (entry.wanted === wanted) continue;
    const stillUses = [...new Set([...(entry.stillUses ?? []), ...entry.prerequisites])];
    Object.assign(entry, { wanted, prerequisites, stillUses, checked: false, failure: undefined });
  }
  unplanned.forEach(retire);
  invalidateIndex(ledger);
  const groups = plan.resources.map(({ id }) => groupIdOf(id).toLowerCase());
  ledger.groups = [...new Set([...(ledger.groups ?? []), ...groups])];
  followOwnerTag(ledger, plan.ownerTag);
  ledger.current = true;
  return grew;
}

function followOwnerTag(ledger: Ledger, tag: NetworkPlan["ownerTag"]): void {
  const { ownerTag: former, formerOwnerTags = [] } = ledger;
  if (former && former.name !== tag.name) {
    ledger.formerOwnerTags = [
      ...formerOwnerTags.filter(({ name }) => name !== former.name),
      former,
    ];
  }
  ledger.ownerTag = tag;
}

export function retire(entry: Entry): void {
  if (entry.wanted === undefined) return;
  const fresh = { failure: undefined, failures: undefined, change: undefined, drift: undefined };
  Object.assign(entry, { wanted: undefined, agreed: undefined, checked: false, ...fresh });
  entry.caveat = undefined;
  entry.ignored = undefined;
  entry.handedOver = undefined;
}
