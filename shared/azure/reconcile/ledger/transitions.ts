import type { PlannedResource } from "../plan.ts";
import { addressOf, guidOf } from "../ownership/identify.ts";
import type { Accepted, ArmBody, Progress } from "../../client/arm.ts";
import { ADOPTED, CURRENT_REVISION, revisionOf } from "./revisions.ts";
import type { Ledger } from "./ledger.ts";
import type { Facts, ResourceType } from "../../types/resource-type.ts";
import { invalidateIndex } from "./ledger-index.ts";
import type { Entry, Failing } from "./entry.ts";
import { partsOf } from "../diff/parts.ts";

// Every change to a ledger entry. docs/ledger.md shows how they follow one another.

function set<T extends Failing>(target: T, fields: NoInfer<Partial<T>>): void {
  Object.assign(target, fields);
}

function unset(entry: Entry, ...fields: (keyof Entry)[]): void {
  for (const field of fields) set(entry, { [field]: undefined });
}

// The plan

export function addEntry(
  ledger: Ledger,
  fields: Omit<Entry, "parts" | "checked" | "usable">,
): Entry {
  const entry = { ...fields, parts: [], checked: false, usable: false };
  ledger.entries[entry.id.toLowerCase()] = entry;
  invalidateIndex(ledger);
  return entry;
}

/** Azure shows a reference that no plan made, so the resource must be deleted before its target. */
export function markUses(ledger: Ledger, entry: Entry, id: string): void {
  set(entry, { stillUses: [...new Set([...(entry.stillUses ?? []), id])] });
  invalidateIndex(ledger);
}

export function dropEntry(ledger: Ledger, { id }: Entry): void {
  delete ledger.entries[id.toLowerCase()];
}

export function markPlanned(entry: Entry, resource: PlannedResource, wanted: string): void {
  const { prerequisites, neededBy, external, handedOver, apiVersion, retained } = resource;
  if (handedOver && !entry.handedOver) recheck(entry);
  set(entry, { neededBy, external, handedOver, apiVersion, retained });
  if (resource.existed) markExisted(entry);
  if (entry.wanted === wanted) return;
  const stillUses = [...new Set([...(entry.stillUses ?? []), ...entry.prerequisites])];
  set(entry, { wanted, prerequisites, stillUses, checked: false, failure: undefined });
}

export function markRetained(entry: Entry): void {
  if (entry.retained) return;
  set(entry, { retained: true });
  recheck(entry);
}

/** The resource has left the plan, and is to be deleted if it is ours. */
export function retire(entry: Entry): void {
  if (entry.wanted === undefined) return;
  clearFailure(entry);
  markUnchecked(entry);
  unset(entry, "wanted", "agreed", "change", "drift", "caveat", "ignored", "handedOver");
}

// Runs and retries

export function beginRun(entry: Entry): void {
  recheck(entry);
  unset(entry, "writes");
  repeatActions(entry);
}

/** Makes each action that has no token due again. */
export function repeatActions(entry: Entry): void {
  const done = Object.entries(entry.posted ?? {}).filter(([, token]) => token !== "");
  set(entry, { posted: entry.posted && Object.fromEntries(done) });
}

/** Makes the entry due at once, even if it has failed. */
export function recheck(entry: Entry): void {
  const { failure } = entry;
  markUnchecked(entry);
  retryNow(entry);
  if (failure && !entry.failure) set(entry, { unconfirmed: failure });
}

export function markUnchecked(entry: Entry): void {
  set(entry, { checked: false });
}

export function beginAttempt(entry: Entry): void {
  unset(entry, "unconfirmed");
}

export function postpone(entry: Entry, notBefore: number): void {
  set(entry, { failure: undefined, notBefore });
}

export function markFailed(failing: Failing, state: Failing): void {
  set(failing, state);
}

export function clearFailure(failing: Failing): void {
  set(failing, { failure: undefined, failures: undefined });
}

export function retryNow(failing: Failing): void {
  const { failure, notBefore } = failing;
  // A severe failure may be about an earlier spec, so it is kept only to explain a Retry-After.
  const isKept = failure && (failure.retryAt !== undefined || notBefore !== undefined);
  set(failing, { failure: isKept ? { ...failure, retryAt: 0 } : undefined });
}

export function outdateFailure(entry: Entry, message: string): void {
  set(entry, { unconfirmed: { severity: "Info", reason: "Waiting", message } });
}

// Ownership

export function markClaimed(entry: Entry, claimed: "owner" | "user", parts = entry.parts): void {
  set(entry, { claimed, standing: claimed === "owner" ? "ours" : "foreign", parts });
}

export function markReleased(entry: Entry): void {
  set(entry, { made: false, parts: [] });
  unset(entry, "claimed", "unanswered", "drift", "change");
}

/** The resource that exists is the one that we created or adopted. */
export function confirmOwned(entry: Entry, type: ResourceType, actual: ArmBody): void {
  set(entry, { made: true, guid: guidOf(actual), companions: type.companions?.(actual) });
  unset(entry, "justCreated", "sentAddress");
  if (type.createdOnce) markExisted(entry);
  if (entry.unanswered?.creates) unset(entry, "unanswered");
}

export function markExisted(entry: Entry): void {
  set(entry, { existed: true });
}

export function beginAdoption(entry: Entry, { mustBeOurs }: ResourceType): void {
  // Whoever tags a resource that we refused as incomplete asks us to complete it.
  const wasRefused = !mustBeOurs && entry.claimed === "user" && entry.agreed === undefined;
  set(entry, { revision: wasRefused ? CURRENT_REVISION : ADOPTED, addressed: false });
}

/** Someone else's create came before ours. */
export function disown(entry: Entry): void {
  markReplaced(entry);
  unset(entry, "justCreated", "unanswered", "activity", "change");
}

/** The resource that exists is not the one that we made. */
export function markReplaced(entry: Entry): void {
  set(entry, { made: false });
}

export function markOverwritten(entry: Entry): void {
  disown(entry);
  set(entry, { overwritten: true, standing: undefined });
}

export function markOwnerTagRemoved(entry: Entry): void {
  unset(entry, "overwritten");
}

/** A preview notes on its copy of the ledger what a run would find. */
export function assume(entry: Entry, fields: Partial<Pick<Entry, "standing" | "parts">>): void {
  set(entry, fields);
}

// Reads

export function markMissed(entry: Entry, missedAt: number): void {
  set(entry, { missedAt });
}

/** Applies a read to the record of our last write. Call it once no create can still be on its way. */
export function markRead(
  entry: Entry,
  type: ResourceType,
  actual: ArmBody | undefined,
  now: number,
): void {
  const { unanswered, sentAddress } = entry;
  if (actual || entry.made) unset(entry, "missedAt");
  if (!actual) {
    set(entry, { made: false, usable: false });
    unset(entry, "guid", "facts", "justCreated");
  } else if (unanswered?.creates && sentAddress && sentAddress !== addressOf(type, actual)) {
    disown(entry);
  } else if (entry.justCreated) {
    set(entry, { guid: guidOf(actual) });
  }
  if (!unanswered || now < unanswered.until) return;
  if (!(actual && unanswered.creates)) unset(entry, "unanswered");
}

export function markUnusable(entry: Entry): void {
  set(entry, { usable: false });
}

/** It does not exist, and is not ours to create. */
export function markMissing(entry: Entry): void {
  set(entry, { standing: "foreign", usable: false });
}

/** A part counts as written from the first read that shows it. */
export function markPartsWritten(entry: Entry, type: ResourceType, actual: ArmBody): void {
  if (!entry.unwritten) return;
  const present = new Set(partsOf(type, actual));
  set(entry, { unwritten: entry.unwritten.filter((part) => !present.has(part)) });
}

/** Call it before an update's parts are claimed, so that a part that Azure refuses can be withheld. */
export function markPartsUnwritten(entry: Entry, parts: string[]): void {
  if (revisionOf(entry) >= CURRENT_REVISION) return;
  const known = new Set(entry.parts);
  const added = parts.filter((part) => !known.has(part));
  set(entry, { unwritten: [...(entry.unwritten ?? []), ...added] });
}

export function markCompared(entry: Entry, drift: string | undefined, keptAddress: boolean): void {
  set(entry, { drift, addressed: entry.addressed || !keptAddress });
}

/** Azure matches the plan, and nothing is left to do. */
export function settle(
  entry: Entry,
  found: Partial<Pick<Entry, "facts" | "caveat" | "ignored" | "parts">>,
): void {
  clearFailure(entry);
  unset(
    entry,
    "unconfirmed",
    "notBefore",
    "ignored",
    "stillUses",
    "unwritten",
    "activity",
    "change",
    "setback",
    "sentFor",
  );
  set(entry, { checked: true, usable: true, agreed: entry.wanted, ...found });
}

export function setFacts(entry: Entry, facts: Facts | undefined): void {
  set(entry, { facts });
}

export function setDeclined(entry: Entry, declined: Record<string, string>): void {
  set(entry, { declined: Object.keys(declined).length > 0 ? declined : undefined });
}

// Writes

/** A resource that is recreated after drift keeps its revision, and so comes back as it was. */
export function resetRevision(entry: Entry): void {
  if (entry.claimed === "owner" && entry.agreed !== undefined) return;
  set(entry, { revision: CURRENT_REVISION });
}

export function needCreate(entry: Entry): void {
  set(entry, { activity: "Creating", posted: undefined });
}

export function needUpdate(entry: Entry, usable: boolean): void {
  set(entry, { activity: entry.activity ?? "Updating", usable });
}

/** Keeps the Event with the entry, so that a crash cannot lose what the write was for. */
export function prepareChange(entry: Entry, change: Entry["change"], creates: boolean): void {
  if (creates) set(entry, { change, addressed: true });
  else if (entry.activity !== "Creating") set(entry, { change });
}

/** Call it, and save the checkpoint, before a write is sent. */
export function beginWrite(
  entry: Entry,
  { activity, until, sentAddress }: Pick<Entry, "activity" | "sentAddress"> & { until: number },
): void {
  const creates = activity === "Creating";
  set(entry, { made: true, activity, unanswered: { until, creates } });
  if (creates) set(entry, { sentAddress });
}

/** `before` is the entry as it was before `beginWrite`. */
export function markWriteRefused(entry: Entry, before: Entry, status = 0): void {
  const creates = entry.activity === "Creating";
  // After a server error only a read can tell whether the write took effect.
  if (status >= 500) set(entry, { unanswered: { until: before.unanswered?.until ?? 0, creates } });
  else set(entry, { made: before.made, unanswered: before.unanswered });
  if (creates && status === 412) disown(entry);
}

export function markWriteAccepted(entry: Entry, before: Entry, accepted: Accepted): void {
  set(entry, { unanswered: before.unanswered, usable: false, failure: undefined });
  if ("operation" in accepted) set(entry, { operation: accepted.operation });
  else markSucceeded(entry);
}

/** A child that its parent's create carried is ours without an adoption. */
export function markCreatedWithParent(entry: Entry, name: string): void {
  set(entry, { made: true, change: { reason: "Created", message: name } });
}

export function markSetback(entry: Entry, setback: Entry["setback"]): void {
  set(entry, { setback, sentFor: undefined });
}

export function markSentFor(entry: Entry, sentFor: string): void {
  set(entry, { sentFor });
}

/** Its last write did not finish, and so says nothing of what Azure takes. */
export function markWriteUnfinished(entry: Entry): void {
  unset(entry, "declined", "sentFor");
}

/** The count stays, so that another failure waits as long as it would have. */
export function cutSetbackShort(entry: Entry): void {
  const { setback } = entry;
  if (setback) set(entry, { setback: { ...setback, failure: { ...setback.failure, retryAt: 0 } } });
}

export function markCreated(entry: Entry, guid: string | undefined): void {
  set(entry, { guid, justCreated: guid === undefined || undefined });
}

export function markActionAccepted(
  entry: Entry,
  posting: Entry["posting"],
  accepted: Accepted,
): void {
  set(entry, { posting, failure: undefined });
  if ("operation" in accepted) set(entry, { operation: accepted.operation, activity: "Updating" });
  else markSucceeded(entry);
}

export function markPolled(entry: Entry, progress: Progress): void {
  const { operation } = entry;
  unset(entry, "failure");
  if (progress.state === "succeeded") markSucceeded(entry);
  else if (progress.state === "ended") dropOperation(entry);
  else set(entry, { operation: operation && { ...operation, pollAt: progress.pollAt } });
}

export function dropOperation(entry: Entry): void {
  unset(entry, "operation", "posting");
}

function markSucceeded(entry: Entry): void {
  const { posting, posted, writes = 0 } = entry;
  dropOperation(entry);
  if (posting) set(entry, { posted: { ...posted, [posting.name]: posting.token } });
  else set(entry, { writes: writes + 1 });
}

// Children that are written through their parent.

export function beginBatch(parent: Entry, children: Map<Entry, boolean>, until: number): void {
  set(parent, { checked: false, isBatch: true });
  for (const [child, creates] of children) {
    set(child, { made: true, writes: 1, unanswered: { until, creates } });
  }
}

export function markBatchAccepted(child: Entry): void {
  set(child, { unanswered: undefined, usable: false });
}

/** Azure wrote nothing. Unless it refused the content, the next run may try a batch again. */
export function markBatchRefused(child: Entry, isSevere: boolean): void {
  const made = !child.unanswered?.creates;
  set(child, { made, writes: isSevere ? 1 : undefined, unanswered: undefined });
}

/** A batch counts as a write of each child, so the parent gets back its earlier count. */
export function endBatch(parent: Entry, writes: number | undefined): void {
  set(parent, { writes, isBatch: undefined });
}

// Deleting a resource group

export function chooseDisposal(group: Entry, disposal: Entry["disposal"]): void {
  set(group, { disposal });
}

/** Once our resources go one by one, nothing is left to show that the listing has caught up. */
export function markListing(group: Entry, lags: boolean, now: number): void {
  if (lags) set(group, { listingLagsSince: group.listingLagsSince ?? now });
  else if (group.disposal !== "piecemeal") unset(group, "listingLagsSince");
}
