import type { Run } from "../../store/rows.ts";

/**
 * How much of its timeout a run has used, before it takes a step. Time in a queue does not count.
 * A step that was taken and never finished does, so a phase that kills its worker still times out.
 */
export function timeUsed({ phases, notBefore, leasedUntil = notBefore }: Run): number {
  return phases.reduce((sum, { durationMs }) => sum + durationMs, leasedUntil - notBefore);
}
