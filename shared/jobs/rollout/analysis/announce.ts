import type { PhaseContext } from "../../../engine/pipeline.ts";
import { keyOf } from "../../../model/object.ts";
import type { AnalysisCheckpoint } from "./checkpoint.ts";
import type { AnalysisRun } from "./kinds.ts";
import { statusOf } from "./status.ts";

/**
 * Stores a bad result at once, and wakes the Rollout for a bad verdict. Left to `update-status` and
 * `wake-dependents`, either could wait for a cold start while the canary gets more traffic.
 */
export async function announceBadResult(
  context: PhaseContext<unknown, AnalysisCheckpoint>,
): Promise<void> {
  const { checkpoint, objects, clock } = context;
  const run = context.object as AnalysisRun;
  const owner = run.metadata.ownerReferences?.find(({ kind }) => kind === "Rollout");
  if (!owner || run.spec.terminate || !isBad(checkpoint)) return;

  await context.saveCheckpoint();
  await context.updateStatus((stored) => statusOf(stored, checkpoint, clock.now()));
  if (checkpoint.verdict) await objects.wake({ ...keyOf(run), kind: owner.kind, name: owner.name });
}

function isBad({ verdict, metrics }: AnalysisCheckpoint): boolean {
  if (verdict) return verdict.phase !== "Successful";
  return metrics.some(({ result }) => {
    const latest = result.measurements.at(-1);
    return !result.dryRun && latest !== undefined && latest.phase !== "Successful";
  });
}
