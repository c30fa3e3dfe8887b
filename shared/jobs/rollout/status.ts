import { stampConditions, type ConditionUpdate } from "../../engine/conditions.ts";
import type { Report, ReportInput } from "../../engine/pipeline.ts";
import { DELETION_POLICY } from "../../model/annotations.ts";
import { conditionsOf } from "../../model/condition.ts";
import { formatSelector } from "../../model/label-selector.ts";
import { timestamp } from "../../runtime/clock.ts";
import { sized } from "./cluster/size.ts";
import type { Release, RolloutCheckpoint, Trouble } from "./checkpoint.ts";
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
  setbacks,
  now,
}: ReportInput<RolloutCheckpoint>): Report {
  const rollout = sized(object as Rollout, checkpoint);
  const { generation } = rollout.metadata;
  const { release, history, handled } = checkpoint;
  const [setback] = Object.values(setbacks);
  const trouble = setback ? { ...setback, severe: false } : checkpoint.trouble;
  const summary = summaryOf(rollout, checkpoint, trouble);
  const verdicts = verdictsOf(rollout, checkpoint, summary);
  const requests = rollout.status?.requests?.filter(({ id }) => !handled.includes(id));
  const { waitsFor: _, ...view } = checkpoint.view ?? {};
  const status: RolloutStatus = {
    observedGeneration: String(generation),
    phase: summary.phase,
    message: summary.message,
    conditions: stampConditions(verdicts, conditionsOf(object), { generation, now }),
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
  const { trouble, removed } = checkpoint;
  const way = `to leave its pods as they are, annotate it ${DELETION_POLICY}: orphan`;
  const verdict: ConditionUpdate = {
    type: "Ready",
    status: "False",
    severity: trouble?.severe ? "Error" : "Info",
    reason: trouble?.reason ?? "Deleting",
    ...(trouble && { message: `${trouble.message}; ${way}` }),
  };
  const conditions = stampConditions([verdict], conditionsOf(object), { generation, now });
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

/** The first that applies, in Argo's order. */
function summaryOf({ spec }: Rollout, checkpoint: RolloutCheckpoint, trouble?: Trouble): Summary {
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
    return say("Degraded", "RolloutAborted", what, trouble?.message ?? waiting);
  }
  if (trouble?.severe) return say("Degraded", trouble.reason, trouble.message);
  if (!release) return say("Progressing", trouble?.reason ?? "Starting", trouble?.message);
  if (release.timedOut)
    return say("Degraded", "ProgressDeadlineExceeded", "no progress by the deadline", waiting);

  const step = stepsOf(spec)[release.index];
  const place = step && `step ${release.index}: ${describeStep(step)}`;
  const detail = trouble?.message ?? waiting;
  if (release.inconclusive) {
    return say("Paused", "InconclusiveAnalysisRun", release.inconclusive.message, trouble?.message);
  }
  if (spec.paused) return say("Paused", "RolloutPaused", "spec.paused is true", trouble?.message);
  if (release.pausedAt !== undefined) return say("Paused", "CanaryPauseStep", place, detail);
  if (!detail && release.hash === checkpoint.stable) return say("Healthy", "RolloutHealthy");
  return say("Progressing", trouble?.reason ?? "ReplicaSetUpdated", place, detail);
}

function verdictsOf(
  { spec }: SizedRollout,
  checkpoint: RolloutCheckpoint,
  summary: Summary,
): ConditionUpdate[] {
  const { phase, reason, message } = summary;
  const verdict = (type: string, holds: boolean, why = reason): ConditionUpdate => {
    return { type, status: holds ? "True" : "False", reason: why };
  };
  const isHealthy = phase === "Healthy";
  const isAvailable = (checkpoint.view?.availableReplicas ?? -1) >= spec.replicas;
  const { release, stable } = checkpoint;
  const isStable = release?.template === digestOf(spec.template) && release.hash === stable;
  const severity = phase === "Degraded" ? "Error" : checkpoint.trouble ? "Warning" : "Info";
  return [
    {
      ...verdict("Ready", isHealthy),
      ...(!isHealthy && { severity }),
      ...(message && { message }),
    },
    verdict("Healthy", isHealthy),
    verdict("Available", isAvailable, "AvailableReason"),
    verdict("Progressing", phase !== "Degraded", isHealthy ? "NewReplicaSetAvailable" : reason),
    verdict("Paused", phase === "Paused", "RolloutPaused"),
    verdict("Completed", isStable, "RolloutCompleted"),
  ];
}
