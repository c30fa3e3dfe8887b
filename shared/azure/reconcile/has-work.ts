import { entriesOf } from "./ledger/ledger.ts";
import { dueAt } from "./scheduling.ts";
import { ledgerIn, type ManagedResources } from "./scope.ts";

/** For a job's `warming`: whether any resource has work ahead of it, other than a retry. */
export function hasWorkIn<Checkpoint>(
  managed: ManagedResources<Checkpoint>,
): (checkpoint: Checkpoint) => boolean {
  return (checkpoint) => {
    const scope = ledgerIn(managed, checkpoint);
    if (scope.ledger.failure) return false;
    return entriesOf(scope.ledger).some(
      (entry) =>
        !entry.failure && !entry.failures && !entry.unconfirmed && dueAt(scope, entry) !== undefined,
    );
  };
}
