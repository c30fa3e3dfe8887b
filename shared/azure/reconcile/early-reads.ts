import type { Operation } from "../client/arm.ts";
import { isBusy } from "./decide.ts";
import type { Entry } from "./ledger/entry.ts";
import { markPolled } from "./ledger/transitions.ts";
import { read } from "./read.ts";
import type { Scope } from "./scope.ts";

// Each answer to a poll brings a new Retry-After, so a poll that comes too early delays the next.
// A read of the resource brings none. So a create that tends to end between its first two polls is
// read when the first is due, and again when it is likely to have ended. It is polled as soon as
// a read shows that it has, or else when the second poll would have been due.

/** When to look again after the first read, if a create ends between its first two polls. */
export function laterLooks(pollAt: number, now: number, createTime = 0): Operation["looksAt"] {
  const likelyAt = now + createTime;
  const secondAt = pollAt + (pollAt - now);
  return pollAt < likelyAt && likelyAt < secondAt ? [likelyAt, secondAt] : undefined;
}

/** True if a read shows that a poll would come too early. The entry is then due at its next look. */
export async function isTooEarlyToPoll(scope: Scope, entry: Entry): Promise<boolean> {
  const pollAt = entry.operation?.looksAt?.find((time) => time > scope.context.clock.now());
  if (pollAt === undefined) return false;
  const actual = await read(scope, entry);
  if (!actual || !isBusy(actual)) return false;
  markPolled(entry, { state: "running", pollAt });
  return true;
}
