import { observeWithChildren, targetsOf } from "./observe.ts";
import { ignoreExpected } from "./failures.ts";
import type { PlannedResource, ResourcePlan, Target } from "./plan.ts";
import { isDue } from "./scheduling.ts";
import { read } from "./read.ts";
import { together } from "./together.ts";
import { takeTurn } from "./turns.ts";
import { isSettled } from "./status/resource-conditions.ts";
import type { Scope } from "./scope.ts";

/**
 * Reads, in parallel, every resource that matched the plan when last seen. Most resyncs find no
 * change and need no other phase. A resource that has changed, or cannot be read, is left to its phase.
 */
export async function readAllResources(scope: Scope, plan: ResourcePlan): Promise<void> {
  const { context, ledger, types } = scope;
  const isSettledAndDue = ({ entry }: Target): boolean =>
    isSettled(entry) &&
    !entry.operation &&
    !entry.unanswered &&
    isDue(scope, entry, context.clock.now());
  // A child in a list comes with its parent.
  const resources = types.all
    .filter(({ child }) => !child?.list)
    .flatMap((type) => plan.resources.filter((resource) => resource.type === type));
  // Its phase must send such an action anyway, and reads the resource first.
  const mayRest = ({ actions = [] }: PlannedResource): boolean =>
    actions.every(({ token }) => token !== undefined);
  const targets = targetsOf(ledger, resources.filter(mayRest)).filter(isSettledAndDue);
  const entries = targets.map(({ entry }) => entry);
  if (entries.length === 0 || !takeTurn(scope, entries)) return;

  // However many reads hang, this phase must have time left for its own work.
  const deadline = context.clock.now() + context.timing.call;
  const readings = await together(targets, async ({ entry }) =>
    context.clock.now() < deadline
      ? read(scope, entry).then((actual) => ({ actual }), ignoreExpected)
      : undefined,
  );
  context.signal.throwIfAborted();
  for (const [index, target] of targets.entries()) {
    const reading = readings[index];
    if (!reading || !isSettledAndDue(target)) continue;
    await observeWithChildren(scope, plan, target, reading.actual).catch(ignoreExpected);
  }
}
