import { DEFAULT_NAMESPACE } from "../../shared/model/admission/metadata.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { stepsOf } from "../../shared/jobs/rollout/strategies/index.ts";
import type { RolloutSpec } from "../../shared/jobs/rollout/schema.ts";
import type { RolloutStatus } from "../../shared/jobs/rollout/status-schema.ts";

/** The server has validated the status against its schema. */
export function statusOf(rollout: StoredObject): RolloutStatus {
  return rollout["status"] ?? {};
}

/** Whether the status reflects the current spec, and every request has been applied. */
export function isCurrent(rollout: StoredObject): boolean {
  const { observedGeneration, requests = [] } = statusOf(rollout);
  return observedGeneration === String(rollout.metadata.generation) && requests.length === 0;
}

export function phaseOf(rollout: StoredObject): RolloutStatus["phase"] {
  return isCurrent(rollout) ? statusOf(rollout).phase : undefined;
}

export function specOf(rollout: StoredObject): RolloutSpec {
  return rollout["spec"] as RolloutSpec;
}

/** The names of the current step's AnalysisRun and of the background one. */
export function runNamesOf(rollout: StoredObject): string[] {
  const { currentStepAnalysisRunStatus: step, currentBackgroundAnalysisRunStatus: background } =
    statusOf(rollout).canary ?? {};
  return [step, background].flatMap((run) => run?.name ?? []);
}

/** What a person has to do, if the release goes no further without one. */
export function adviceOn(rollout: StoredObject): string | undefined {
  const { revision, currentStepIndex: step = 0, pauseConditions = [], abort } = statusOf(rollout);
  const { currentPodHash, stableRS } = statusOf(rollout);
  const { name, namespace = DEFAULT_NAMESPACE } = rollout.metadata;
  const subject = namespace === DEFAULT_NAMESPACE ? name : `${name} -n ${namespace}`;
  const phase = phaseOf(rollout);
  if (phase === "Degraded" && abort) {
    return `Apply a fix, or start again with: slipway rollout retry ${subject}`;
  }
  if (phase !== "Paused") return undefined;
  const isHeld = specOf(rollout).paused === true;
  if (isHeld && currentPodHash === stableRS) return "To go on, remove spec.paused.";

  const isTimed = stepsOf(specOf(rollout))[step]?.pause?.duration !== undefined;
  const needsPerson = pauseConditions.some(
    ({ reason }) => reason !== "CanaryPauseStep" || !isTimed,
  );
  if (!isHeld && !needsPerson) return undefined;
  return `To go on: slipway rollout promote ${subject} --revision ${revision} --step ${step}`;
}
