import type { Entry } from "./ledger/entry.ts";
import { entriesOf, type TypedLedger } from "./ledger/ledger.ts";
import { dueAt } from "./scheduling.ts";
import { ledgerIn, type ManagedResources } from "./scope.ts";
import { isSettled } from "./status/resource-conditions.ts";

/** For a job's `warming`: whether any resource has new work ahead of it. */
export function hasWorkIn<Checkpoint>(
  managed: ManagedResources<Checkpoint>,
): (checkpoint: Checkpoint) => boolean {
  return (checkpoint) => {
    const scope = ledgerIn(managed, checkpoint);
    if (scope.ledger.failure) return false;
    return entriesOf(scope.ledger).some(
      (entry) => !isRetried(entry) && !isRoutine(scope, entry) && dueAt(scope, entry) !== undefined,
    );
  };
}

function isRetried({ failure, failures, unconfirmed }: Entry): boolean {
  return Boolean(failure ?? unconfirmed ?? failures);
}

/** Every resync takes it to its phase, to report the same drift or to read a slow type. */
function isRoutine({ types }: TypedLedger, entry: Entry): boolean {
  if (entry.operation || entry.wanted === undefined) return false;
  return (
    entry.drift !== undefined || (types.get(entry.type).slow !== undefined && isSettled(entry))
  );
}
