import type { ArmBody } from "../azure/arm.ts";
import { groupIdOf, sameId } from "../azure/resource-id.ts";
import { Blocked } from "../engine/blocked.ts";
import { describeKey } from "../objects/object.ts";
import { holderOf, release } from "./claims.ts";
import { isBusy, isOurs } from "./decide.ts";
import { describeEntry, entriesOf, recheck, relativesOf, type Entry } from "./ledger.ts";
import { lookAgainSoon, mayYetAppear, operationIsOver, recognise, send } from "./operations.ts";
import { read } from "./reading.ts";
import { awaited } from "./readiness.ts";
import { contentsOf, foreignAmong, listNames, surveyGroup } from "./survey.ts";
import { typeNamed } from "./types/index.ts";
import { resourceGroup } from "./types/resource-group.ts";
import type { Visit } from "./visit.ts";

/** Deletes a resource that is no longer wanted, if it is ours, and then gives up the claim. */
export async function remove(visit: Visit, entry: Entry): Promise<void> {
  const { context, ledger } = visit;
  if (!(await operationIsOver(visit, entry)) || awaited(ledger, entry)) return;
  const claim = await context.services.claims.get({ id: entry.id });
  if (claim?.holder.uid !== context.object.metadata.uid) return forget(visit, entry);

  const actual = await read(visit, entry);
  if (mayYetAppear(visit, entry, actual)) return lookAgainSoon(visit, entry);
  if (!actual) return gone(visit, entry);
  if (!isOurs(ledger, entry, actual)) return forget(visit, entry);
  recognise(entry, actual);
  if (isBusy(actual)) return lookAgainSoon(visit, entry);
  // An update that is still on its way could bring the resource back.
  if (entry.unanswered) return lookAgainSoon(visit, entry);

  const isGroup = entry.type === resourceGroup.name;
  if (!(await (isGroup ? groupMayGo(visit, entry) : mayGo(visit, entry, actual)))) return;
  const request = { method: "DELETE", ifMatch: actual.etag, activity: "Deleting" } as const;
  if ("finished" in (await send(visit, entry, request))) lookAgainSoon(visit, entry);
}

async function mayGo(visit: Visit, entry: Entry, actual: ArmBody): Promise<boolean> {
  const { context, ledger } = visit;
  const type = typeNamed(entry.type);
  const claims = type.shareable
    ? await context.services.claims.othersInGroup(entry.id, context.object.metadata.uid)
    : [];
  const users = claims
    .filter(({ id }) => sameId(id, entry.id))
    .map(({ holder }) => describeKey(holder.key));
  const contents = foreignAmong(ledger, await contentsOf(visit, entry, actual));
  if ((type.contents ?? type.listings) && contents.length + users.length > 0) {
    keep(visit, entry, [...contents, ...users]);
    await forget(visit, entry);
    return false;
  }
  if (users.length > 0) {
    throw new Blocked("InUse", `it is used by ${listNames(users)}`, { severity: "Warning" });
  }
  return true;
}

/** A group goes in one call only if, with new claims shut out, all that is in it is ours. */
async function groupMayGo(visit: Visit, group: Entry): Promise<boolean> {
  const { context, ledger } = visit;
  const claim = { id: group.id, holder: holderOf(context), parts: group.parts };
  await context.services.claims.acquire({ ...claim, deleting: true });
  const foreign = await surveyGroup(visit, group);
  if (foreign.length === 0) {
    group.disposal = "whole";
    return !awaited(ledger, group);
  }
  await context.services.claims.acquire(claim);
  group.disposal = "piecemeal";
  // It is looked at again once ours have gone, and by then the rest may have gone too.
  if (awaited(ledger, group)) return false;
  keep(visit, group, foreign);
  await forget(visit, group);
  return false;
}

function keep({ context }: Visit, entry: Entry, foreign: string[]): void {
  const message = `${describeEntry(entry)} stays for the sake of what is not this cluster's: ${listNames(foreign)}`;
  context.record({ type: "Warning", reason: "Kept", message });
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
