import { HOUR, MINUTE } from "../../runtime/clock.ts";
import type { TimerProgress } from "../../store/due-index.ts";
import { BadContinuationError } from "../../store/errors.ts";
import type { Environment } from "../environment.ts";

const AUDIT_INTERVAL = 6 * HOUR;
/** While an upgrade is deployed, instances of a release that had no index are still writing. */
const SECOND_AUDIT_AFTER = 5 * MINUTE;
const PAGES_PER_TICK = 10;

/**
 * Scans some of the objects' table, and files an entry for each due time in it. That builds the
 * index after an upgrade or a restore, and later mends it. Returns how far the scan has come.
 */
export async function auditDueIndex(
  { store, clock }: Environment,
  { auditAt, auditFrom }: TimerProgress,
  deadline: number,
): Promise<Pick<TimerProgress, "auditAt" | "auditFrom">> {
  let from = auditFrom;
  for (let pages = 0; pages < PAGES_PER_TICK && clock.now() < deadline; pages += 1) {
    const { entries, next } = await store.scanDueTimes({ from }).catch((error: unknown) => {
      if (error instanceof BadContinuationError) return store.scanDueTimes({});
      throw error;
    });
    await store.due.add(entries);
    if (next === undefined) {
      const interval = auditAt === undefined ? SECOND_AUDIT_AFTER : AUDIT_INTERVAL;
      return { auditAt: clock.now() + interval, auditFrom: undefined };
    }
    from = next;
  }
  return { auditAt, auditFrom: from };
}
