import { z } from "zod";
import { flag, group } from "../../model/fields.ts";
import { commonStatus } from "../../model/reported-status.ts";

const count = z.int().min(0);
const time = z.iso.datetime({ offset: true });

const backend = z.strictObject({
  weight: count.describe("Its share of the traffic, in percent."),
  serviceName: z.string().optional().describe("Its Service."),
  podTemplateHash: z.string().optional().describe("The pods that this Service selects."),
});

const runStatus = z.strictObject({
  name: z.string().describe("The AnalysisRun."),
  status: z.string().describe("Its phase."),
  message: z.string().optional().describe("Why."),
});

const replicaSet = z.strictObject({
  name: z.string().describe("Its name in the workload cluster."),
  role: z.enum(["stable", "canary", "old"]).describe("What it is to this release."),
  revision: count.describe("The latest revision that used it."),
  images: z.array(z.string()).describe("Those of its containers."),
  replicas: count.describe("How many pods it is asked for."),
  available: count.describe("How many can serve."),
  scaleDownAt: time.optional().describe("When its pods go."),
});

const historyEntry = z.strictObject({
  at: time.describe("When it happened."),
  action: z
    .enum(["Started", "Promoted", "PromotedFully", "Passed", "Aborted", "Retried", "Completed"])
    .describe("What happened. Passed is an analysis step's success."),
  revision: count.describe("The revision that it happened to."),
  step: count.optional().describe("The step that it was at, from 0."),
  by: z.string().optional().describe("Who asked for it. Absent if Slipway decided."),
  message: z.string().describe("What happened, for people."),
  evidence: z.array(z.string()).optional().describe("What the analyses showed at the time."),
});

const request = z.strictObject({
  id: z.string().describe("Tells it from others."),
  action: z.enum(["promote", "promote-full", "abort", "retry"]).describe("What is asked."),
  by: z.string().describe("Who asked."),
  template: z.string().describe("The digest of the pod template that it is about."),
  attempt: count.optional().describe("The attempt that a promote is about."),
  step: count.optional().describe("The step that a promote is about."),
});

const pauseCondition = z.strictObject({
  reason: z.enum(["CanaryPauseStep", "InconclusiveAnalysisRun"]).describe("What paused it."),
  startTime: time.describe("Since when."),
});

/** Argo's fields, and after them Slipway's own. */
export const rolloutStatus = z.strictObject({
  conditions: commonStatus.conditions,
  observedGeneration: z.string().optional().describe("The generation described, as text."),
  phase: z.enum(["Healthy", "Progressing", "Paused", "Degraded"]).optional().describe("In short."),
  message: z.string().optional().describe("Why it is in that phase."),
  currentStepIndex: count.optional().describe("From 0. The number of steps once all are done."),
  currentStepHash: z.string().optional().describe("Changes when the steps do."),
  currentPodHash: z.string().optional().describe("The hash of the template in the spec."),
  stableRS: z.string().optional().describe("The hash of the stable ReplicaSet."),
  pauseConditions: z.array(pauseCondition).optional().describe("Why it is paused."),
  controllerPause: flag("A step or an analysis has paused it."),
  abort: flag("The release is aborted."),
  abortedAt: time.optional().describe("Since when."),
  promoteFull: flag("The remaining steps are skipped."),
  canary: group("Traffic and analyses.", {
    weights: group("What the router says.", {
      canary: backend.describe("The alternate backend."),
      stable: backend.describe("The main backend."),
      verified: z.boolean().describe("The router was read back with these weights."),
    }),
    currentStepAnalysisRunStatus: runStatus.optional().describe("This step's analysis."),
    currentBackgroundAnalysisRunStatus: runStatus.optional().describe("The background's."),
  }),
  replicas: count.optional().describe("Pods of all revisions."),
  updatedReplicas: count.optional().describe("Pods of the current template."),
  readyReplicas: count.optional().describe("Pods that are ready."),
  availableReplicas: count.optional().describe("Pods that have been ready for minReadySeconds."),
  HPAReplicas: count.optional().describe("As replicas, for the scale subresource."),
  selector: z.string().optional().describe("The label selector, as text."),

  revision: count.optional().describe("Counts the changes of the pod template."),
  attempt: count.optional().describe("Counts the times that the steps have started from 0."),
  template: z.string().optional().describe("The digest of the pod template described."),
  desiredReplicas: count
    .optional()
    .describe("spec.replicas or, without it, the count that was running."),
  abortPending: flag("It is aborted, but the canary may still get traffic."),
  replicaSets: z.array(replicaSet).optional().describe("Those that have pods, or a role."),
  history: z.array(historyEntry).optional().describe("The latest decisions, oldest first."),
  requests: z.array(request).optional().describe("Steering that has yet to be acted on."),
});

export type RolloutStatus = z.infer<typeof rolloutStatus>;
export type HistoryEntry = z.infer<typeof historyEntry>;
export type SteeringRequest = z.infer<typeof request>;
