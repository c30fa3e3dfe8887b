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
  const demandOfRun = (): RequestCounts =>
    demandOf(entriesOf(ledger).filter((entry) => isDue(scope, entry, now)));
  if (!ledger.isRepair && beginsRepair(scope, entries) && arm.budget.grantRepair(demandOfRun())) {
    ledger.isRepair = true;
  }
  const priority = ledger.isRepair ? "repair" : isOurTurn ? "waiter" : "newcomer";
  // The resyncs of one tick go together, as they then share an instance's billed second.
  const isBulk = !ledger.isRepair && context.run.trigger !== "Resync";
  if (arm.budget.admit(demandOf(entries), priority, isBulk)) {
    ledger.turn = { at: now, run: context.run.id };
    return true;
  }
  if (ledger.isRepair || !waitsForTurn(ledger, now)) {
    ledger.turn = { at: arm.budget.enqueue(demandOfRun(), priority) };
  }
  return false;
}

/** An object that has been built was woken or edited, or its resync has found something to do. */
function beginsRepair({ context, ledger }: Scope, entries: Entry[]): boolean {
  const { object, run } = context;
  if (!ledger.wasBuilt || object.metadata.deletionTimestamp) return false;
  if (ledger.lookedOver) return !entries.every(isSettled);
  // Only a run's first phase asks, or each function's process would grant a share of its own.
  return run.trigger === "Change" && ledger.turn?.run !== run.id;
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
