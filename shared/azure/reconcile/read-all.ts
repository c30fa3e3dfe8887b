import pLimit from "p-limit";
import { takeIn } from "./converge.ts";
import { ignoreExpected } from "./failures.ts";
import { entryOf } from "./ledger/ledger.ts";
import type { Subject } from "./observe.ts";
import type { NetworkPlan } from "./plan.ts";
import { isDue } from "./scheduling.ts";
import { read } from "./read.ts";
import { takeTurn } from "./turns.ts";
import { RESOURCE_TYPES } from "../types/index.ts";
import { isSettled } from "./status/resource-conditions.ts";
import type { Visit } from "./visit.ts";

const READS_AT_ONCE = 8;

/**
 * Reads, side by side, all that was right when last seen. Most resyncs find that it still is, and so
 * need no other phase. What has changed, or cannot be read, is left for its own phase to read again.
 */
export async function lookOver(visit: Visit, plan: NetworkPlan): Promise<void> {
  const { context, ledger } = visit;
  const isQuiet = ({ entry }: Subject): boolean =>
    isSettled(entry) &&
    !entry.operation &&
    !entry.unanswered &&
    isDue(ledger, entry, context.clock.now());
  // A child in a list comes with its parent.
  const subjects = RESOURCE_TYPES.filter(({ child }) => !child?.list)
    .flatMap((type) => plan.resources.filter((resource) => resource.type === type))
    .flatMap((resource) => {
      const entry = entryOf(ledger, resource.id);
      return entry ? { resource, entry } : [];
    })
    .filter(isQuiet);
  if (
    subjects.length === 0 ||
    !takeTurn(
      visit,
      subjects.map(({ entry }) => entry),
    )
  )
    return;

  // However many reads hang, this phase must have time left for its own work.
  const deadline = context.clock.now() + context.timing.call;
  const readings = await pLimit(READS_AT_ONCE).map(subjects, async ({ entry }) =>
    context.clock.now() < deadline
      ? read(visit, entry).then((actual) => ({ actual }), ignoreExpected)
      : undefined,
  );
  context.signal.throwIfAborted();
  for (const [index, subject] of subjects.entries()) {
    const reading = readings[index];
    if (!reading || !isQuiet(subject)) continue;
    await takeIn(visit, plan, subject, reading.actual).catch(ignoreExpected);
  }
}
