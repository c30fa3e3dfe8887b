import { ArmError } from "../client/arm-error.ts";
import type { Accepted, ArmBody } from "../client/arm.ts";
import { Blocked } from "../../engine/blocked.ts";
import { ownerTagIsWithdrawn } from "./ownership/creates.ts";
import { describeDifferences, type Difference } from "./diff/difference.ts";
import { describeEntry, type Entry } from "./ledger/ledger.ts";
import { requireGatewayUnused } from "../network/machine-check.ts";
import { observe, observeChildren, type Change, type Subject } from "./observe.ts";
import { lookAgainSoon, operationIsOver, send } from "./operations.ts";
import { read } from "./read.ts";
import type { NetworkPlan } from "./plan.ts";
import { awaited } from "./scheduling.ts";
import { servingAddress } from "../network/serving-address.ts";
import type { Visit } from "./visit.ts";

/** A resource that still differs after this many successful writes would do so for ever. */
const MAX_WRITES = 3;
/** How often a write that lost to someone else's is merged again at once, before backing off. */
const MAX_RACES = 3;

/** The one algorithm for every type: poll, observe, compare, merge, write. It never waits. */
export async function converge(visit: Visit, plan: NetworkPlan, subject: Subject): Promise<void> {
  const { entry } = subject;
  entry.checked = false;
  if (!(await operationIsOver(visit, entry)) || awaited(visit.ledger, entry)) return;

  let actual = await read(visit, entry);
  let races = 0;
  for (;;) {
    if (!(await ownerTagIsWithdrawn(visit, entry, actual))) return lookAgainSoon(visit, entry);
    const change = await takeIn(visit, plan, subject, actual);
    if (!change || awaited(visit.ledger, entry)) return;
    try {
      const accepted = await write(visit, subject, change, actual);
      if ("operation" in accepted) return;
      actual = accepted.finished ?? (await read(visit, entry));
    } catch (error) {
      races += 1;
      const lostRace = error instanceof ArmError && error.fault.status === 412;
      if (!lostRace || races > MAX_RACES) throw error;
      actual = await read(visit, entry);
    }
  }
}

/** Takes in a reading of a resource and its children, and returns the write that it calls for. */
export async function takeIn(
  visit: Visit,
  plan: NetworkPlan,
  subject: Subject,
  actual: ArmBody | undefined,
): Promise<Change | undefined> {
  const { resource, entry } = subject;
  const serving = await servingAddress(visit, resource, actual);
  const change = await observe(visit, subject, actual);
  if (serving) entry.facts = serving;
  if (entry.standing) await observeChildren(visit, plan, entry, actual);
  return change;
}

async function write(
  visit: Visit,
  { resource, entry }: Subject,
  change: Change,
  actual: ArmBody | undefined,
): Promise<Accepted> {
  if ((entry.writes ?? 0) >= MAX_WRITES) {
    const what = change.action === "create" ? "it is missing" : describeDifferences(change.changes);
    const message = `Azure accepts each write, yet ${what}; a policy may be undoing it`;
    throw new Blocked("NotConverging", message);
  }
  if (change.action === "discard") return discard(visit, entry, change.changes, actual);
  await prepareWrite(visit, { resource, entry }, change, actual);
  if (change.action === "create") {
    return send(visit, entry, { method: "PUT", body: change.body, activity: "Creating" });
  }
  const { updateWith: method = "PUT" } = resource.type;
  const body = method === "PATCH" ? { tags: change.body.tags } : change.body;
  return send(visit, entry, { method, body, ifMatch: actual?.etag, activity: "Updating" });
}

/** Checks that a create or an update may go ahead, and notes in the entry what it is for. */
export async function prepareWrite(
  visit: Visit,
  { resource, entry }: Subject,
  change: Extract<Change, { body: ArmBody }>,
  actual: ArmBody | undefined,
): Promise<void> {
  if (actual && !resource.replacesGateway) await requireGatewayUnused(visit, actual, change.body);
  // Saved with the write, so that a crash cannot lose what the repair was for.
  if (entry.activity !== "Creating" || change.action === "create") {
    entry.change = eventFor(entry, change);
  }
  if (change.action === "create") entry.addressed = true;
}

async function discard(
  visit: Visit,
  entry: Entry,
  ruin: Difference[],
  actual: ArmBody | undefined,
): Promise<Accepted> {
  const request = { method: "DELETE", ifMatch: actual?.etag, activity: "Deleting" } as const;
  const accepted = await send(visit, entry, request);
  const message = `${describeEntry(entry)} had ${describeDifferences(ruin)}, so it is made anew`;
  visit.context.record({ type: "Warning", reason: "Discarded", message });
  return "operation" in accepted ? accepted : { finished: undefined };
}

function eventFor(entry: Entry, change: Change): Entry["change"] {
  const subject = describeEntry(entry);
  if (change.action === "create") {
    return entry.agreed === undefined
      ? { reason: "Created", message: subject }
      : { reason: "DriftRepaired", message: `${subject} had been deleted, and was made again` };
  }
  const reason = entry.agreed === entry.wanted ? "DriftRepaired" : "Updated";
  return { reason, message: `${subject} had ${describeDifferences(change.changes)}` };
}
