import type { ArmBody } from "../client/arm.ts";
import { sameId } from "../client/resource-id.ts";
import { listedChildren } from "./children.ts";
import { claimAsOwner, claimAsUser, refuseIfClosing } from "./ownership/claims.ts";
import {
  needsNewPlan,
  noteAdoption,
  noteCreation,
  noteUnwritten,
  noteWritten,
} from "./diff/corrections.ts";
import { decide, isOurs, type Decision } from "./decide.ts";
import { describeDifferences, type Difference } from "./diff/difference.ts";
import { clearFailure, recordFailure } from "./failures.ts";
import { ignoredFieldsOf, ignoredRangesOf } from "../network/ignored-fields.ts";
import {
  describeEntry,
  entriesOf,
  entryOf,
  parentIdOf,
  recheck,
  relativesOf,
  type Entry,
} from "./ledger/ledger.ts";
import { lookAgainSoon, mayYetAppear, recognise } from "./operations.ts";
import type { NetworkPlan, PlannedResource } from "./plan.ts";
import { missing, notOurs } from "./refusals.ts";
import { typeNamed } from "../types/index.ts";
import type { Visit } from "./visit.ts";

export interface Subject {
  resource: PlannedResource;
  entry: Entry;
}

export type Change = Extract<Decision, { body: ArmBody } | { action: "discard" }>;

/** Takes in a reading of a resource, and returns the write that it calls for, if any. */
export async function observe(
  visit: Visit,
  subject: Subject,
  actual: ArmBody | undefined,
): Promise<Change | undefined> {
  const { context, ledger } = visit;
  const { resource, entry } = subject;
  if (mayYetAppear(visit, entry, actual)) {
    lookAgainSoon(visit, entry);
    return undefined;
  }
  if (actual && isOurs(ledger, entry, actual)) await takeCharge(visit, subject, actual);
  if (actual) noteWritten(entry, resource, actual);
  // It stays due, and the next phase to run plans again.
  if (needsNewPlan(entry, resource)) return undefined;

  const decision = decide(ledger, entry, resource, actual);
  switch (decision.action) {
    case "wait":
      entry.usable = false;
      if (decision.state === "Deleting") await refuseIfClosing(context, entry);
      lookAgainSoon(visit, entry);
      return undefined;
    case "missing":
      entry.standing = "foreign";
      entry.usable = false;
      throw missing(entry);
    case "discard":
      entry.usable = false;
      return decision;
    case "use":
      await claimAsUser(context, entry);
      if (decision.lacks.length > 0) throw notOurs(ledger, resource, decision.lacks);
      settleForeign(visit, subject, actual);
      return undefined;
    case "create":
      noteCreation(entry);
      await claimAsOwner(context, entry, decision.parts);
      entry.activity = "Creating";
      return decision;
    case "update":
    case "keep":
      noteUnwritten(entry, decision.parts);
      await claimAsOwner(context, entry, decision.parts);
      entry.addressed ||= !decision.keptAddress;
      reportDrift(visit, entry, decision.unfixable);
      if (decision.action === "update") {
        entry.usable = !decision.changes.some(({ field }) => field === "provisioningState");
        entry.activity ??= "Updating";
        return decision;
      }
      if (entry.change) completeChange(visit, entry, entry.change);
      entry.parts = decision.parts;
      settle(subject, actual);
      return undefined;
  }
}

/** A child that comes with its parent, and needs no write, needs no read of its own either. */
export async function observeChildren(
  visit: Visit,
  plan: NetworkPlan,
  parent: Entry,
  actual: ArmBody | undefined,
): Promise<void> {
  const listed = listedChildren(parent.type, actual);
  if (!listed) return;
  for (const resource of plan.resources) {
    const { id, type } = resource;
    const entry = entryOf(visit.ledger, id);
    if (!type.child?.list || !entry || !sameId(parentIdOf(entry) ?? "", parent.id)) continue;
    if (entry.operation || (entry.checked && actual)) continue;

    const child = listed.get(id.toLowerCase());
    entry.checked = false;
    try {
      await observe(visit, { resource, entry }, child);
    } catch (error) {
      recordFailure(visit.context, entry, error, describeEntry(entry));
    }
  }
}

async function takeCharge(visit: Visit, subject: Subject, actual: ArmBody): Promise<void> {
  const { context } = visit;
  const { entry } = subject;
  await claimAsOwner(context, entry, entry.made ? [] : noteAdoption(visit.ledger, subject, actual));
  if (!entry.made) {
    entry.addressed = false;
    context.record({ type: "Normal", reason: "Adopted", message: describeEntry(entry) });
  }
  recognise(entry, actual);
}

function completeChange(visit: Visit, entry: Entry, change: NonNullable<Entry["change"]>): void {
  visit.context.record({ type: "Normal", ...change });
  // New ranges leave a VNet's peerings out of sync, and they were read before that.
  if (parentIdOf(entry)) return;
  const joining = entriesOf(visit.ledger).filter(({ type }) => typeNamed(type).joins);
  relativesOf(entry, joining).forEach(recheck);
}

function settle({ resource, entry }: Subject, actual: ArmBody | undefined): void {
  clearFailure(entry);
  entry.unconfirmed = undefined;
  entry.checked = true;
  entry.usable = true;
  entry.agreed = entry.wanted;
  entry.facts = actual && resource.type.facts?.(actual);
  entry.caveat = actual && resource.type.caveat?.(actual);
  entry.ignored = undefined;
  entry.stillUses = undefined;
  entry.unwritten = undefined;
  entry.activity = undefined;
  entry.change = undefined;
  entry.notBefore = undefined;
}

function settleForeign({ context }: Visit, subject: Subject, actual: ArmBody | undefined): void {
  const { resource, entry } = subject;
  const reported = entry.ignored;
  const ranges = entry.facts ? undefined : ignoredRangesOf(resource, actual);
  settle(subject, actual);
  entry.ignored = ignoredFieldsOf(resource, actual);
  for (const ignored of [ranges, entry.ignored]) {
    if (!ignored || ignored === reported) continue;
    const message = `${describeEntry(entry)} ${ignored}`;
    context.record({ type: "Warning", reason: "FieldsIgnored", message });
  }
}

function reportDrift({ context }: Visit, entry: Entry, unfixable: Difference[]): void {
  const drift = describeDifferences(unfixable) || undefined;
  if (drift && drift !== entry.drift) {
    const message = `${describeEntry(entry)} is left as it is: ${drift}`;
    context.record({ type: "Warning", reason: "ReplacementRequired", message });
  }
  entry.drift = drift;
}
