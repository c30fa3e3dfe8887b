import { ArmError } from "../../client/arm-error.ts";
import { etagOf, type ArmBody } from "../../client/arm.ts";
import { groupIdOf, sameId } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { holderOf, release, takeOnDeletion } from "../ownership/claims.ts";
import { removeMisplacedOwnerTag } from "../ownership/creates.ts";
import { isBusy } from "../decide.ts";
import { entriesOf, entryOf, parentIdOf, relativesOf } from "../ledger/ledger.ts";
import { chooseDisposal, confirmOwned, markUses, recheck } from "../ledger/transitions.ts";
import type { Entry } from "../ledger/entry.ts";
import { mayYetAppear, pollOperation, readAgainSoon, send } from "../operations.ts";
import { isStillOurs } from "../ownership/ownership.ts";
import { read } from "../read.ts";
import { blockerOf } from "../scheduling.ts";
import { reasonToKeep } from "./reason-to-keep.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { Scope } from "../scope.ts";
import { together } from "../together.ts";
import { noteSetback, waitOutSetback } from "../slow/setbacks.ts";
import { checkWrite, waitForAzure, wakeRelatives } from "../slow/waits.ts";
import { usedIds } from "../ledger/ledger-index.ts";
import { redactMessage, secretPaths } from "../diff/secrets.ts";

/** Deletes a resource that is no longer wanted, if it is ours, and then gives up the claim. */
export async function remove(scope: Scope, entry: Entry): Promise<void> {
  const { context, types, hooks } = scope;
  const type = types.get(entry.type);
  const isDeleting = entry.operation?.method === "DELETE";
  if (entry.retained) return forget(scope, entry);
  if (type.goesWithParent && context.object.metadata.deletionTimestamp) {
    return leaveToParent(scope, entry);
  }
  // With no plan, there is no telling which secrets the error of an earlier write quotes.
  const mayQuoteSecrets = secretPaths(type).length > 0 && !isDeleting;
  const isIdle = await pollOperation(scope, entry).catch((error: unknown) => {
    // A create that failed must not stand in the way of deleting what it left.
    if ((type.diagnose ?? type.slow) && !isDeleting && !entry.operation) return true;
    // Each try at deleting a pool evicts its pods, and holds up the cluster's other writes.
    if (type.slow && type.child && !entry.operation && error instanceof ArmError) {
      noteSetback(scope, { entry }, error);
      return true;
    }
    throw mayQuoteSecrets ? redactMessage(error) : error;
  });
  if (!isIdle || blockerOf(scope, entry)) return;
  if (!(await takeOnDeletion(scope, entry))) return forget(scope, entry);

  const actual = await read(scope, entry);
  if (mayYetAppear(scope, entry, actual)) return readAgainSoon(scope, entry);
  if (!actual && mayComeWithParent(scope, entry)) return readAgainSoon(scope, entry);
  if (!actual) return finishDeletion(scope, entry);
  if (!(await removeMisplacedOwnerTag(scope, entry, actual))) return readAgainSoon(scope, entry);
  if (!(await isStillOurs(scope, entry, actual))) return forget(scope, entry);
  confirmOwned(entry, type, actual);
  await hooks.afterConfirming?.(scope, entry);
  if (isBusy(actual) && type.slow) throw waitForAzure(actual);
  if (isBusy(actual)) return readAgainSoon(scope, entry);
  // An update that is still on its way could bring the resource back.
  if (entry.unanswered) return readAgainSoon(scope, entry);

  const isGroup = entry.type === resourceGroup.name;
  if (!(await (isGroup ? prepareGroupDeletion : prepareDeletion)(scope, entry, actual))) return;
  if (context.object.metadata.deletionTimestamp) await hooks.requireUnused?.(scope);
  else hooks.beforeRemoval?.(scope, entry, actual);
  waitOutSetback(scope, entry);
  await checkWrite(scope, entry, { actual, next: undefined });
  const request = { method: "DELETE", ifMatch: etagOf(actual), activity: "Deleting" } as const;
  if ("finished" in (await send(scope, entry, request))) readAgainSoon(scope, entry);
}

/** The parent's create may carry the child, and may still be on its way. */
function mayComeWithParent({ context, ledger, types }: Scope, entry: Entry): boolean {
  if (!types.get(entry.type).child?.createdWithParent) return false;
  const unanswered = entryOf(ledger, parentIdOf(entry) ?? "")?.unanswered;
  return unanswered?.creates === true && context.clock.now() < unanswered.until;
}

/** What the child uses cannot be deleted until the parent has gone. */
function leaveToParent(scope: Scope, entry: Entry): Promise<void> {
  const parent = entryOf(scope.ledger, parentIdOf(entry) ?? "");
  for (const id of usedIds(entry)) {
    if (parent && !sameId(id, parent.id)) markUses(scope.ledger, parent, id);
  }
  return forget(scope, entry);
}

async function prepareDeletion(scope: Scope, entry: Entry, actual: ArmBody): Promise<boolean> {
  const reason = await reasonToKeep(scope, entry, actual);
  if (reason) await keep(scope, entry, reason);
  return !reason;
}

/** True if the group can be deleted now: with new claims shut out, everything in it is ours. */
async function prepareGroupDeletion(scope: Scope, group: Entry, actual: ArmBody): Promise<boolean> {
  const { context } = scope;
  const { claims } = context.services;
  const claim = { id: group.id, holder: holderOf(context), parts: [...group.parts] };
  await claims.acquire({ ...claim, deleting: true });
  const reason = await reasonToKeep(scope, group, actual).catch(async (error: unknown) => {
    if (error instanceof Blocked) await claims.acquire(claim);
    throw error;
  });
  if (!reason) {
    chooseDisposal(group, "whole");
    return !blockerOf(scope, group);
  }
  await claims.acquire(claim);
  chooseDisposal(group, "piecemeal");
  // The group is checked again once our resources are deleted. By then it may be empty.
  if (!blockerOf(scope, group)) await keep(scope, group, reason);
  return false;
}

async function keep(scope: Scope, entry: Entry, reason: string): Promise<void> {
  const message = `${scope.types.describe(entry)} stays ${reason}`;
  scope.context.record({ type: "Warning", reason: "Kept", message });
  await forget(scope, entry);
}

async function finishDeletion(scope: Scope, entry: Entry): Promise<void> {
  const { context, ledger, types } = scope;
  if (entry.activity === "Deleting") {
    context.record({ type: "Normal", reason: "Deleted", message: types.describe(entry) });
    if (types.get(entry.type).slow) wakeRelatives(scope, entry);
  }
  const within = entriesOf(ledger).filter(({ id }) => sameId(groupIdOf(id), entry.id));
  await together(
    within.filter((other) => other !== entry),
    (other) => release(scope, other),
  );
  await forget(scope, entry);
}

async function forget(scope: Scope, entry: Entry): Promise<void> {
  const { ledger, types } = scope;
  await release(scope, entry);
  // Azure may have refused its parent or a sibling because of it, such as for an overlapping range.
  const staying = entriesOf(ledger).filter(({ wanted }) => wanted !== undefined);
  relativesOf(types, entry, staying).forEach(recheck);
}
