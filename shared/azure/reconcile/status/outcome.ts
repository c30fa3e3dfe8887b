import type { Report } from "../../../engine/pipeline.ts";
import type { Condition } from "../../../model/condition.ts";
import { entriesOf, type Ledger } from "../ledger/ledger.ts";
import { isInLine } from "../turns.ts";

interface RunState extends Pick<Condition, "severity"> {
  /** The job has done what was asked of it. */
  succeeded: boolean;
  isReady: boolean;
}

/** A run whose object is Ready still waits, while ARM's budget keeps it from reading Azure. */
export function runOutcome(ledger: Ledger, run: RunState): Report["outcome"] {
  if (run.isReady && isInLine(ledger)) return "Waiting";
  if (run.succeeded) return "Succeeded";
  return run.isReady || run.severity === "Info" ? "Waiting" : "Failed";
}

export function isFullyDeleted(ledger: Ledger): boolean {
  return ledger.current && !ledger.failure && entriesOf(ledger).length === 0;
}
