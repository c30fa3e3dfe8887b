import type { ArmBody } from "../../client/arm.ts";
import { groupIdOf, sameId } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { holderOf, release } from "../ownership/claims.ts";
import { ownerTagIsWithdrawn } from "../ownership/creates.ts";
import { isBusy } from "../decide.ts";
import { describeEntry, entriesOf, recheck, relativesOf, type Entry } from "../ledger/ledger.ts";
import { requireNoMachines, requireNoMembers } from "../../network/machine-check.ts";
import { lookAgainSoon, mayYetAppear, operationIsOver, recognise, send } from "../operations.ts";
import { isStillOurs } from "../ownership/ownership.ts";
import { read } from "../read.ts";
import { awaited } from "../scheduling.ts";
import { reasonToKeep } from "./survey.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { Visit } from "../visit.ts";

/** Deletes a resource that is no longer wanted, if it is ours, and then gives up the claim. */
export async function remove(visit: Visit, entry: Entry): Promise<void> {
  const { context, ledger } = visit;
  if (!(await operationIsOver(visit, entry)) || awaited(ledger, entry)) return;
  const claim = await context.services.claims.get({ id: entry.id });
  if (claim?.holder.uid !== context.object.metadata.uid) return forget(visit, entry);

  const actual = await read(visit, entry);
  if (mayYetAppear(visit, entry, actual)) return lookAgainSoon(visit, entry);
  if (!actual) return gone(visit, entry);
  if (!(await ownerTagIsWithdrawn(visit, entry, actual))) return lookAgainSoon(visit, entry);
  if (!(await isStillOurs(visit, entry, actual))) return forget(visit, entry);
  recognise(entry, actual);
  if (isBusy(actual)) return lookAgainSoon(visit, entry);
  // An update that is still on its way could bring the resource back.
  if (entry.unanswered) return lookAgainSoon(visit, entry);

  const isGroup = entry.type === resourceGroup.name;
  if (!(await (isGroup ? groupMayGo : mayGo)(visit, entry, actual))) return;
  if (context.object.metadata.deletionTimestamp) await requireNoMachines(visit);
  else requireNoMembers(visit, entry, actual);
  const request = { method: "DELETE", ifMatch: actual.etag, activity: "Deleting" } as const;
  if ("finished" in (await send(visit, entry, request))) lookAgainSoon(visit, entry);
}

async function mayGo(visit: Visit, entry: Entry, actual: ArmBody): Promise<boolean> {
  const reason = await reasonToKeep(visit, entry, actual);
  if (reason) await keep(visit, entry, reason);
  return !reason;
}

/** A group goes in one call only if, with new claims shut out, all that is in it is ours. */
async function groupMayGo(visit: Visit, group: Entry, actual: ArmBody): Promise<boolean> {
  const { context, ledger } = visit;
  const { claims } = context.services;
  const claim = { id: group.id, holder: holderOf(context), parts: group.parts };
  await claims.acquire({ ...claim, deleting: true });
  const reason = await reasonToKeep(visit, group, actual).catch(async (error: unknown) => {
    if (error instanceof Blocked) await claims.acquire(claim);
    throw error;
  });
  if (!reason) {
    group.disposal = "whole";
    return !awaited(ledger, group);
  }
  await claims.acquire(claim);
  group.disposal = "piecemeal";
  // It is looked at again once ours have gone, and by then the rest may have gone too.
  if (!awaited(ledger, group)) await keep(visit, group, reason);
  return false;
}

async function keep(visit: Visit, entry: Entry, reason: string): Promise<void> {
  const message = `${describeEntry(entry)} stays ${reason}`;
  visit.context.record({ type: "Warning", reason: "Kept", message });
  await forget(visit, entry);
}

async function gone(visit: Visit, entry: Entry): Promise<void> {
  const { context, ledger } = visit;
  if (entry.activity === "Deleting") {
    context.record({ type: "Normal", reason: "Deleted", message: describeEntry(entry) });
  }
  const within = entriesOf(ledger).filter(({ id }) => sameId(groupIdOf(id), entry.id));
  for (const other of within) {
    if (other !== entry) await release(context, other);
  }
  await forget(visit, entry);
}

async function forget({ context, ledger }: Visit, entry: Entry): Promise<void> {
  await release(context, entry);
  // Its parent or a sibling may have been refused because of it, as over an address range.
  const staying = entriesOf(ledger).filter(({ wanted }) => wanted !== undefined);
  relativesOf(entry, staying).forEach(recheck);
}
