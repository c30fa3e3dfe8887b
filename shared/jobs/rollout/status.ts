import { stampConditions, type ConditionUpdate } from "../../engine/conditions.ts";
import type { Report, ReportInput } from "../../engine/pipeline.ts";
import { DELETION_POLICY } from "../../model/annotations.ts";
import { conditionsOf } from "../../model/condition.ts";
import { formatSelector } from "../../model/label-selector.ts";
import { timestamp } from "../../runtime/clock.ts";
import { withReplicas } from "./cluster/replica-count.ts";
import type { Release, RolloutCheckpoint, SyncError } from "./checkpoint.ts";
import { describeStep, digestOf } from "./release/steps.ts";
import type { Rollout, SizedRollout } from "./schema.ts";
import type { RolloutStatus } from "./status-schema.ts";
import { stepsOf } from "./strategies/index.ts";

const OUTCOMES = {
  Healthy: "Succeeded",
  Progressing: "Waiting",
  Paused: "Waiting",
  Degraded: "Failed",
} as const;

interface Summary {
  phase: NonNullable<RolloutStatus["phase"]>;
  reason: string;
  message?: string | undefined;
}

export function report({
  object,
  checkpoint,
  failedPhases,
  now,
}: ReportInput<RolloutCheckpoint>): Report {
  const rollout = withReplicas(object as Rollout, checkpoint);
  const { generation } = rollout.metadata;
  const { release, history, handled } = checkpoint;
  const [failure] = Object.values(failedPhases);
  const error = failure ? { ...failure, severe: false } : checkpoint.trouble;
  const summary = summaryOf(rollout, checkpoint, error);
  const updates = conditionUpdates(rollout, checkpoint, summary);
  const requests = rollout.status?.requests?.filter(({ id }) => !handled.includes(id));
  const { waitsFor: _, ...view } = checkpoint.view ?? {};
  const status: RolloutStatus = {
    observedGeneration: String(generation),
    phase: summary.phase,
    message: summary.message,
    conditions: stampConditions(updates, conditionsOf(object), { generation, now }),
    ...(release && positionOf(release)),
    stableRS: checkpoint.stable,
    ...view,
    desiredReplicas: checkpoint.replicas,
    HPAReplicas: checkpoint.view?.replicas,
    selector: formatSelector(rollout.spec.selector),
    history,
    requests: requests?.length ? requests : undefined,
  };
  return { object: { ...object, status }, outcome: OUTCOMES[summary.phase] };
}

export function reportRemoval({ object, checkpoint, now }: ReportInput<RolloutCheckpoint>): Report {
  const { generation } = object.metadata;
  const { trouble: error, removed } = checkpoint;
  const advice = `to leave its pods as they are, annotate it ${DELETION_POLICY}: orphan`;
  const condition: ConditionUpdate = {
    type: "Ready",
    status: "False",
    severity: error?.severe ? "Error" : "Info",
    reason: error?.reason ?? "Deleting",
    ...(error && { message: `${error.message}; ${advice}` }),
  };
  const conditions = stampConditions([condition], conditionsOf(object), { generation, now });
  const status = { ...(object as Rollout).status, conditions };
  return { object: { ...object, status }, outcome: removed ? "Succeeded" : "Waiting" };
}

function positionOf(release: Release): RolloutStatus {
  const { pausedAt, inconclusive, aborted } = release;
  const pauses = [
    { reason: "CanaryPauseStep", at: pausedAt },
    { reason: "InconclusiveAnalysisRun", at: inconclusive?.at },
  ] as const;
  const pauseConditions = pauses.flatMap(({ reason, at }) =>
    at === undefined ? [] : { reason, startTime: timestamp(at) },
  );
  return {
    revision: release.revision,
    attempt: release.attempt,
    template: release.template,
    currentPodHash: release.hash,
    currentStepIndex: release.index,
    currentStepHash: release.steps,
    ...(pauseConditions.length > 0 && { pauseConditions, controllerPause: true }),
    ...(aborted && { abort: true, abortedAt: timestamp(aborted.at) }),
    ...(aborted && !aborted.isDone && { abortPending: true }),
    ...(release.full && { promoteFull: true }),
  };
}

/** The first phase that applies, in Argo's order of precedence. */
function summaryOf({ spec }: Rollout, checkpoint: RolloutCheckpoint, error?: SyncError): Summary {
  const release =
    checkpoint.release?.template === digestOf(spec.template) ? checkpoint.release : undefined;
  const waiting = checkpoint.view?.waitsFor && `waiting for ${checkpoint.view.waitsFor}`;
  const say = (
    phase: Summary["phase"],
    reason: string,
    ...parts: (string | undefined)[]
  ): Summary => {
    return { phase, reason, message: parts.filter(Boolean).join("; ") || undefined };
  };

  if (release?.aborted) {
    const what = `revision ${release.revision} is aborted: ${release.aborted.message}`;
    return say("Degraded", "RolloutAborted", what, error?.message ?? waiting);
  }
  if (error?.severe) return say("Degraded", error.reason, error.message);
  if (!release) return say("Progressing", error?.reason ?? "Starting", error?.message);
  if (release.timedOut)
    return say("Degraded", "ProgressDeadlineExceeded", "no progress by the deadline", waiting);

  const step = stepsOf(spec)[release.index];
  const place = step && `step ${release.index}: ${describeStep(step)}`;
  const detail = error?.message ?? waiting;
  if (release.inconclusive) {
    return say("Paused", "InconclusiveAnalysisRun", release.inconclusive.message, error?.message);
  }
  if (spec.paused) return say("Paused", "RolloutPaused", "spec.paused is true", error?.message);
  if (release.pausedAt !== undefined) return say("Paused", "CanaryPauseStep", place, detail);
  if (!detail && release.hash === checkpoint.stable) return say("Healthy", "RolloutHealthy");
  return say("Progressing", error?.reason ?? "ReplicaSetUpdated", place, detail);
}

function conditionUpdates(
  { spec }: SizedRollout,
  checkpoint: RolloutCheckpoint,
  summary: Summary,
): ConditionUpdate[] {
  const { phase, reason, message } = summary;
  const condition = (type: string, holds: boolean, why = reason): ConditionUpdate => {
    return { type, status: holds ? "True" : "False", reason: why };
  };
  const isHealthy = phase === "Healthy";
  const isAvailable = (checkpoint.view?.availableReplicas ?? -1) >= spec.replicas;
  const { release, stable } = checkpoint;
  const isStable = release?.template === digestOf(spec.template) && release.hash === stable;
  const severity = phase === "Degraded" ? "Error" : checkpoint.trouble ? "Warning" : "Info";
  return [
    {
      ...condition("Ready", isHealthy),
      ...(!isHealthy && { severity }),
      ...(message && { message }),
    },
    condition("Healthy", isHealthy),
    condition("Available", isAvailable, "AvailableReason"),
    condition("Progressing", phase !== "Degraded", isHealthy ? "NewReplicaSetAvailable" : reason),
    condition("Paused", phase === "Paused", "RolloutPaused"),
    condition("Completed", isStable, "RolloutCompleted"),
  ];
}
