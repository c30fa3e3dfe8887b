import { ArmError } from "../azure/arm-error.ts";
import { Blocked } from "../engine/blocked.ts";
import { takeIn } from "./converge.ts";
import { entryOf } from "./ledger.ts";
import type { Subject } from "./observe.ts";
import type { NetworkPlan } from "./plan.ts";
import { isDue } from "./readiness.ts";
import { read } from "./reading.ts";
import { takeTurn } from "./turns.ts";
import { RESOURCE_TYPES } from "./types/index.ts";
import { isSettled } from "./verdicts.ts";
import type { Visit } from "./visit.ts";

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

  const readings = await Promise.allSettled(subjects.map(({ entry }) => read(visit, entry)));
  context.signal.throwIfAborted();
  for (const [index, subject] of subjects.entries()) {
    const reading = readings[index];
    if (reading?.status !== "fulfilled" || !isQuiet(subject)) continue;
    await takeIn(visit, plan, subject, reading.value).catch((error: unknown) => {
      if (!(error instanceof ArmError || error instanceof Blocked)) throw error;
    });
  }
}
