import type { RequestCounts } from "../client/budget.ts";
import { entriesOf, type Ledger } from "./ledger/ledger.ts";
import type { Entry } from "./ledger/entry.ts";
import { isDue } from "./scheduling.ts";
import { isSettled } from "./status/resource-conditions.ts";
import type { Scope } from "./scope.ts";

/**
 * Whether a phase may act on these entries now. When a subscription's objects want more than ARM
 * allows, they take turns, each a whole run, instead of being refused. Waiting is no failure.
 */
export function takeTurn(scope: Scope, entries: Entry[]): boolean {
  const { context, ledger, arm } = scope;
  const now = context.clock.now();
  const { turn } = ledger;
  const isOurTurn =
    turn !== undefined && turn.at <= now && (turn.run ?? context.run.id) === context.run.id;
  if (arm.budget.admit(demandOf(entries), isOurTurn)) {
    ledger.turn = { at: now, run: context.run.id };
    return true;
  }
  if (!waitsForTurn(ledger, now)) {
    const due = entriesOf(ledger).filter((entry) => isDue(scope, entry, now));
    ledger.turn = { at: arm.budget.enqueue(demandOf(due)) };
  }
  return false;
}

export function waitsForTurn({ turn }: Ledger, now: number): boolean {
  return turn !== undefined && turn.at > now;
}

/** Whether the run ended, with resources unread, because others were first. */
export function isInLine({ turn }: Ledger): boolean {
  return turn !== undefined && turn.run === undefined;
}

/** An operation takes a poll and a read. Any other entry takes a read, and a write unless settled. */
function demandOf(entries: Entry[]): RequestCounts {
  const polled = entries.filter(({ operation }) => operation);
  const changed = entries.filter((entry) => !entry.operation && !isSettled(entry));
  const deletes = changed.filter(({ wanted }) => wanted === undefined).length;
  return { reads: entries.length + polled.length, writes: changed.length - deletes, deletes };
}
