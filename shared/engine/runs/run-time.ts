import type { Run } from "../../store/rows.ts";

/**
 * How much of its timeout a run has used, before it takes a step. Time in a queue does not count.
 * A lease that ran out counts in full, so a phase that kills its worker still times out.
 */
export function timeUsed({ phases, lostLeases = 0 }: Run, leaseLength: number): number {
  return phases.reduce((sum, { durationMs }) => sum + durationMs, lostLeases * leaseLength);
}
