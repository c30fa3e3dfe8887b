import type { ArmBody } from "../client/arm.ts";
import { sameId } from "../client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import { SECOND } from "../../runtime/clock.ts";
import { claimAsOwner, claimAsUser, refuseIfGroupDeleting } from "./ownership/claims.ts";
import { needsNewPlan, partsAdopted } from "./ownership/adoption.ts";
import { decide, type Decision } from "./decide.ts";
import { isOurs } from "./ownership/identify.ts";
import { describeDifferences, type Difference } from "./diff/difference.ts";
import {
  beginAdoption,
  confirmOwned,
  markCompared,
  markCreatedWithParent,
  markMissed,
  markMissing,
  markPartsUnwritten,
  markPartsWritten,
  markUnchecked,
  markUnusable,
  needCreate,
  needUpdate,
  recheck,
  resetRevision,
  setDeclined,
  setFacts,
  settle,
} from "./ledger/transitions.ts";
import { recordFailure } from "./failures.ts";
import { entriesOf, entryOf, parentIdOf, relativesOf, type Ledger } from "./ledger/ledger.ts";
import type { Entry } from "./ledger/entry.ts";
import { mayYetAppear, nextAction, readAgainSoon } from "./operations.ts";
import type { PlannedAction, PlannedResource, ResourcePlan, Target } from "./plan.ts";
import { together } from "./together.ts";
import type { Scope } from "./scope.ts";
import { describeIgnored, notFoundError, notOwnedError, vanishedError } from "./refusals.ts";
import type { Merged } from "./diff/merge.ts";
import { childrenIn } from "./diff/body.ts";
import { declinedWarning, digestsOf, noteLackingAtAdoption } from "./slow/declined.ts";
import { waitFor, wakeRelatives } from "./slow/waits.ts";

const LOSS_CONFIRMED_AFTER = 10 * SECOND;

export type BodyChange = Extract<Decision, { body: ArmBody }>;

export type Change =
  | BodyChange
  | Extract<Decision, { action: "discard" }>
  | { action: "post"; planned: PlannedAction };

export function targetsOf(ledger: Ledger, resources: PlannedResource[]): Target[] {
  return resources.flatMap((resource) => {
    const entry = entryOf(ledger, resource.id);
    return entry ? { resource, entry } : [];
  });
}

/** Records a read of a resource, and returns the write that it calls for, if any. */
export async function observe(
  scope: Scope,
  target: Target,
  actual: ArmBody | undefined,
): Promise<Change | undefined> {
  const { resource, entry } = target;
  if ((!actual && mayReappear(scope, entry)) || mayYetAppear(scope, entry, actual)) {
    readAgainSoon(scope, entry);
    return undefined;
  }
  if (actual && isOurs(scope, entry, actual)) await takeOwnership(scope, target, actual);
  if (actual) markPartsWritten(entry, resource.type, actual);
  // Such a resource may not settle for an hour, and its status must not be that old.
  if (actual && resource.type.slow) setFacts(entry, resource.type.facts?.(actual, entry.facts));
  // The entry stays due, and the next phase to run plans again.
  if (needsNewPlan(entry, resource)) return undefined;

  const decision = decide(scope, entry, resource, actual);
  switch (decision.action) {
    case "wait":
      markUnusable(entry);
      if (decision.state === "Deleting") await refuseIfGroupDeleting(scope.context, entry);
      if (!resource.type.slow) readAgainSoon(scope, entry);
      else
        recordFailure(scope.context, entry, waitFor(decision.state), scope.types.describe(entry));
      return undefined;
    case "missing":
      if (resource.held && !resource.type.mustBeOurs) return settleAbsent(entry);
      if (resource.type.implicit) return reserve(scope, entry);
      if (entry.existed) throw vanishedError(resource);
      markMissing(entry);
      throw notFoundError(entry);
    case "discard":
      markUnusable(entry);
      return decision;
    case "use":
      if (resource.type.mustBeOurs) markUnusable(entry);
      await claimAsUser(scope, entry);
      if (decision.lacks.length > 0) throw notOwnedError(scope.ledger, resource, decision.lacks);
      settleForeign(scope, target, actual);
      return undefined;
    case "create":
      resetRevision(entry);
      await claimAsOwner(scope, entry, decision.parts);
      needCreate(entry);
      return decision;
    case "update":
    case "keep":
      if (actual) failIfFaulty(target, actual);
      markPartsUnwritten(entry, decision.parts);
      await claimAsOwner(scope, entry, decision.parts);
      reportDrift(scope, entry, decision);
      setDeclined(entry, digestsOf(decision.declined ?? []));
      if (decision.action === "keep") return settleOwned(scope, target, actual, decision);
      needUpdate(entry, isUsable(resource, decision.changes));
      return decision;
  }
}

/** As `observe`, and also for the children in the body, which then need no read of their own. */
export async function observeWithChildren(
  scope: Scope,
  plan: ResourcePlan,
  target: Target,
  actual: ArmBody | undefined,
): Promise<Change | undefined> {
  const { resource, entry } = target;
  const facts = actual && (await resource.readFacts?.(scope.arm, actual));
  const change = await observe(scope, target, actual);
  if (facts) setFacts(entry, facts);
  if (entry.standing) await observeChildren(scope, plan, entry, actual);
  return change;
}

/** The loss of such a resource has it replaced, so one answer of 404 is not enough. */
function mayReappear({ context }: Scope, entry: Entry): boolean {
  // One that is still to be adopted has not been made, and has not been found lost either.
  if (!entry.existed || (!entry.made && entry.claimed === "owner")) return false;
  const now = context.clock.now();
  const { missedAt = now } = entry;
  markMissed(entry, missedAt);
  return now < missedAt + LOSS_CONFIRMED_AFTER;
}

/** Claims the name of a resource that Azure will create along with another. */
async function reserve(scope: Scope, entry: Entry): Promise<undefined> {
  await claimAsOwner(scope, entry, []);
  settle(entry, {});
  return undefined;
}

function settleAbsent(entry: Entry): undefined {
  settle(entry, {});
  return undefined;
}

/** A managed cluster may have failed because of a pool, which only a write to that pool can mend. */
function isUsable({ type }: PlannedResource, changes: Difference[]): boolean {
  return Boolean(type.slow) || !changes.some(({ field }) => field === "provisioningState");
}

function failIfFaulty({ resource: { type }, entry }: Target, actual: ArmBody): void {
  const fault = type.diagnose?.(actual);
  if (!fault) return;
  markUnusable(entry);
  setFacts(entry, type.facts?.(actual));
  throw new Blocked(fault.reason, fault.message);
}

async function observeChildren(
  scope: Scope,
  plan: ResourcePlan,
  parent: Entry,
  actual: ArmBody | undefined,
): Promise<void> {
  const { context, ledger, types } = scope;
  const lists = types.listedIn(parent.type);
  if (lists.length === 0) return;
  const listed = childrenIn(actual, lists);
  const children = targetsOf(ledger, plan.resources).filter(({ resource, entry }) => {
    if (!resource.type.child?.list || !sameId(parentIdOf(entry) ?? "", parent.id)) return false;
    if (entry.operation || (entry.checked && actual && !resource.type.slow)) return false;
    // The list lacks whatever the parent's API version does not know.
    return !actual || (entry.apiVersion ?? parent.apiVersion) === parent.apiVersion;
  });
  // Each child may need a claim, and a VNet may have 3,000.
  await together(children, async ({ resource, entry }) => {
    markUnchecked(entry);
    try {
      await observe(scope, { resource, entry }, listed.get(entry.id.toLowerCase()));
    } catch (error) {
      recordFailure(context, entry, error, types.describe(entry));
    }
  });
}

async function takeOwnership(
  scope: Scope,
  { resource, entry }: Target,
  actual: ArmBody,
): Promise<void> {
  const { context, ledger, types } = scope;
  if (!entry.made && resource.type.child?.createdWithParent && entry.activity === "Creating") {
    markCreatedWithParent(entry, types.describe(entry));
  }
  if (entry.made) {
    await claimAsOwner(scope, entry, []);
  } else {
    beginAdoption(entry, resource.type);
    noteLackingAtAdoption({ resource, entry }, actual);
    await claimAsOwner(scope, entry, partsAdopted(ledger, resource, actual));
    context.record({ type: "Normal", reason: "Adopted", message: types.describe(entry) });
  }
  confirmOwned(entry, resource.type, actual);
  await scope.hooks.afterConfirming?.(scope, entry);
}

/** Settles a resource that matches the plan, unless it has an action to send first. */
function settleOwned(
  scope: Scope,
  { resource, entry }: Target,
  actual: ArmBody | undefined,
  { parts, declined = [] }: { parts: string[]; declined?: Difference[] },
): Change | undefined {
  const { context, ledger, types } = scope;
  const planned = nextAction(entry, actual ?? {}, resource.actions);
  if (planned) return { action: "post", planned };
  if (entry.change && resource.type.slow) wakeRelatives(scope, entry);
  if (entry.change) context.record({ type: "Normal", ...entry.change });
  if (entry.change && !parentIdOf(entry)) {
    // The change affects the resources that join this one to others, and they were read before it.
    const joining = entriesOf(ledger).filter(({ type }) => types.get(type).joins);
    relativesOf(types, entry, joining).forEach(recheck);
  }
  const { facts, caveat = declinedWarning(declined) } = foundIn(resource, actual);
  settle(entry, { facts, caveat, parts });
  return undefined;
}

function settleForeign(
  { context, types }: Scope,
  { resource, entry }: Target,
  actual: ArmBody | undefined,
): void {
  const { mismatch, fields } = describeIgnored(resource, actual);
  // An entry has facts once it has settled, so a mismatch is reported only the first time.
  for (const ignored of [entry.facts ? undefined : mismatch, fields]) {
    if (!ignored || ignored === entry.ignored) continue;
    const message = `${types.describe(entry)} ${ignored}`;
    context.record({ type: "Warning", reason: "FieldsIgnored", message });
  }
  settle(entry, { ...foundIn(resource, actual), ignored: fields });
}

function foundIn({ type }: PlannedResource, actual?: ArmBody): Pick<Entry, "facts" | "caveat"> {
  return { facts: actual && type.facts?.(actual), caveat: actual && type.warning?.(actual) };
}

function reportDrift({ context, types }: Scope, entry: Entry, merged: Merged): void {
  const drift = describeDifferences(merged.unfixable) || undefined;
  if (drift && drift !== entry.drift) {
    const message = `${types.describe(entry)} is left as it is: ${drift}`;
    context.record({ type: "Warning", reason: "ReplacementRequired", message });
  }
  markCompared(entry, drift, merged.keptAddress);
}
