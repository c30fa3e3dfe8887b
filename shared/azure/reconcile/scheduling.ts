import { groupIdOf, sameId } from "../client/resource-id.ts";
import {
  entriesOf,
  entryOf,
  relativesOf,
  type Entry,
  type Failing,
  type Ledger,
} from "./ledger/ledger.ts";
import { indexOf, usedIds } from "./ledger/ledger-index.ts";
import { isReadable } from "./ledger/stored-operation.ts";
import { typeNamed } from "../types/index.ts";
import { resourceGroup } from "../types/resource-group.ts";

/** An operation's signed URLs take kilobytes of the run's row, which holds at most 984 KiB. */
export const MAX_OPERATIONS = 50;

/** Whether the plan's condition for making it is known not to hold. */
export function isSkipped(ledger: Ledger, entry: Entry): boolean {
  if (entry.wanted === undefined || !entry.neededBy) return false;
  const consumers = indexOf(ledger).consumersOf(entry);
  for (const { standing } of consumers) if (standing !== "foreign") return false;
  return consumers.size === entry.neededBy.length;
}

/** When the entry can next be acted on. Undefined while it is done, stuck, or waits for another. */
export function dueAt(ledger: Ledger, entry: Entry): number | undefined {
  const time = retryAt(entry);
  if (time === undefined) return undefined;
  const { operation } = entry;
  if (operation) return isReadable(operation) ? Math.max(time, operation.pollAt) : time;
  const isDone = entry.checked && !entry.unanswered;
  if (isDone || isSkipped(ledger, entry) || awaited(ledger, entry)) return undefined;
  // A write that is still on its way may undo what now looks right, so look again after it.
  return entry.checked ? Math.max(time, entry.unanswered?.until ?? 0) : time;
}

export function isDue(ledger: Ledger, entry: Entry, now: number): boolean {
  return (dueAt(ledger, entry) ?? Infinity) <= now;
}

export function retryAt({ failure, notBefore = 0 }: Failing): number | undefined {
  if (failure && failure.retryAt === undefined) return undefined;
  return Math.max(notBefore, failure?.retryAt ?? 0);
}

/** Another entry that must move before this one can. */
export function awaited(ledger: Ledger, entry: Entry): Entry | undefined {
  const first =
    entry.wanted === undefined ? awaitedToGo(ledger, entry) : awaitedToBe(ledger, entry);
  return first ?? blockingWrite(ledger, entry);
}

function awaitedToBe(ledger: Ledger, entry: Entry): Entry | undefined {
  const consumers = [...indexOf(ledger).consumersOf(entry)];
  const undecided = consumers.some(({ standing }) => standing === "ours")
    ? undefined
    : consumers.find(({ standing }) => standing === undefined);
  return missingPrerequisite(ledger, entry) ?? undecided ?? predecessor(ledger, entry);
}

/** One that waits for its own has not been read in this run, and may have been deleted with it. */
function missingPrerequisite(ledger: Ledger, entry: Entry): Entry | undefined {
  // What is made only if this is ours cannot come before the read that tells whether it is.
  const awaitsThis = (other: Entry): boolean =>
    entry.standing === undefined && indexOf(ledger).consumersOf(other).has(entry);
  return entriesAt(ledger, entry.prerequisites).find(
    (other) =>
      !awaitsThis(other) &&
      !isSkipped(ledger, other) &&
      (!other.usable || (!other.checked && missingPrerequisite(ledger, other))),
  );
}

/** An entry that is to go, and until then holds something that this one needs to itself. */
function predecessor(ledger: Ledger, { prerequisites }: Entry): Entry | undefined {
  const needed = entriesAt(ledger, prerequisites).filter(({ type }) => typeNamed(type).exclusive);
  return needed
    .map((each) => indexOf(ledger).findUser(each, ({ wanted }) => wanted === undefined))
    .find((user) => user !== undefined);
}

function entriesAt(ledger: Ledger, ids: string[]): Entry[] {
  return ids.flatMap((id) => entryOf(ledger, id) ?? []);
}

/** Azure takes one write at a time under a VNet, or under any other parent. */
function blockingWrite(ledger: Ledger, entry: Entry): Entry | undefined {
  const writing = indexOf(ledger).writing();
  const isFull = writing.length >= MAX_OPERATIONS && !entry.operation;
  return isFull ? writing[0] : relativesOf(entry, writing)[0];
}

function awaitedToGo(ledger: Ledger, entry: Entry): Entry | undefined {
  if (entry.type !== resourceGroup.name) {
    const group = entryOf(ledger, groupIdOf(entry.id));
    if (group && (isUndecided(group) || goesWithGroup(ledger, entry))) return group;
    return indexOf(ledger).findUser(entry, (user) => user !== entry);
  }
  if (isUndecided(entry)) return undefined;
  const others = entriesOf(ledger).filter((other) => other !== entry);
  // Whatever stays out of the one call goes before it, and so does any write still in flight.
  return entry.disposal === "whole"
    ? others.find((other) => other.operation ?? !mayOutlast(ledger, other, entry))
    : others.find((other) => sameId(groupIdOf(other.id), entry.id));
}

function mayOutlast(ledger: Ledger, entry: Entry, group: Entry): boolean {
  const inGroup = (id: string): boolean => sameId(groupIdOf(id), group.id);
  const involved = inGroup(entry.id) || usedIds(entry).some(inGroup);
  return !involved || goesWithGroup(ledger, entry);
}

/** A group of ours that is to go, before anyone has looked at what else is in it. */
function isUndecided(group: Entry): boolean {
  return group.wanted === undefined && group.claimed === "owner" && group.disposal === undefined;
}

/** Azure can delete it along with its group, as long as it leads to nothing outside that group. */
function goesWithGroup(ledger: Ledger, entry: Entry): boolean {
  const group = groupIdOf(entry.id);
  if (entryOf(ledger, group)?.disposal !== "whole") return false;
  return usedIds(entry).every((id) => {
    const used = entryOf(ledger, id);
    return !used || (sameId(groupIdOf(id), group) && goesWithGroup(ledger, used));
  });
}
