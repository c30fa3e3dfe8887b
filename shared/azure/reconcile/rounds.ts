import { resourceGroup } from "../types/resource-group.ts";
import type { Entry } from "./ledger/entry.ts";
import { indexOf, usedIds } from "./ledger/ledger-index.ts";
import { relativesOf, type TypedLedger } from "./ledger/ledger.ts";
import { isDue, MAX_OPERATIONS } from "./scheduling.ts";
import { AT_ONCE } from "./together.ts";

/**
 * Splits a phase's entries into rounds of those that are due and can be acted on at once. An entry
 * that an earlier one could affect begins a new round, so ask for each only after the last has ended.
 */
export function* roundsOf(
  scope: TypedLedger,
  entries: Entry[],
  now: () => number,
): Generator<Entry[]> {
  let round: Entry[] = [];
  for (const entry of entries.toSorted((a, b) => rankOf(scope, a) - rankOf(scope, b))) {
    if (round.length > 0 && !mayJoin(scope, round, entry)) {
      yield round;
      round = [];
    }
    if (isDue(scope, entry, now())) round.push(entry);
  }
  if (round.length > 0) yield round;
}

/** Deletions come first: a new resource may need their names or addresses. */
function rankOf({ types }: TypedLedger, { wanted, type }: Entry): number {
  if (wanted !== undefined) return 1;
  return types.get(type).createdBeforeRemoval ? 2 : 0;
}

function mayJoin(scope: TypedLedger, round: Entry[], entry: Entry): boolean {
  return (
    round.length < AT_ONCE &&
    hasRoomForOperation(scope, round, entry) &&
    // Azure takes one write at a time under a top-level resource.
    relativesOf(scope.types, entry, round).length === 0 &&
    round.every((other) => areIndependent(scope, entry, other))
  );
}

/** Each entry of the round may start an operation, or end one and so make room for this entry's. */
function hasRoomForOperation({ ledger }: TypedLedger, round: Entry[], entry: Entry): boolean {
  const mayStart = round.filter(({ operation }) => !operation).length;
  return (
    entry.operation !== undefined || indexOf(ledger).writing().length + mayStart < MAX_OPERATIONS
  );
}

function areIndependent(scope: TypedLedger, a: Entry, b: Entry): boolean {
  // What becomes of a group depends on the entries of other groups too.
  if (a.type === resourceGroup.name || b.type === resourceGroup.name) return false;
  return rankOf(scope, a) === rankOf(scope, b) && !refersTo(a, b) && !refersTo(b, a);
}

function refersTo(entry: Entry, { id }: Entry): boolean {
  const key = id.toLowerCase();
  return [...usedIds(entry), ...(entry.neededBy ?? [])].some((each) => each.toLowerCase() === key);
}
