import { z } from "zod";
import { group, textMap } from "../../model/fields.ts";
import { querySelector } from "../../model/label-selector.ts";
import type { Stored } from "../../model/object.ts";
import { oneOf, unsupported } from "./implementations.ts";
import { count } from "./release/step-schema.ts";
import type { RolloutStatus } from "./status-schema.ts";
import { STRATEGIES } from "./strategies/index.ts";

/** The workload cluster validates the fields that are not listed here. */
const podTemplate = z.strictObject({
  metadata: z
    .looseObject({
      labels: textMap.describe("They must match spec.selector."),
      annotations: textMap.optional().describe("For each pod."),
    })
    .describe("Each pod's metadata."),
  spec: z
    .looseObject({
      containers: z
        .array(
          z.looseObject({
            name: z.string().min(1).describe("The container's name."),
            image: z.string().min(1).describe("What it runs."),
          }),
        )
        .min(1)
        .describe("As in a Pod."),
    })
    .describe("As in a Pod."),
});

export const rolloutSpec = z.strictObject({
  workloadRef: unsupported("move the Deployment's selector and template into this Rollout"),
  replicas: count
    .optional()
    .describe("How many pods carry all of the traffic. Without it: as many as are running, or 1."),
  selector: querySelector.describe("Selects its pods."),
  template: podTemplate.describe("A change to it starts a release."),
  strategy: oneOf(STRATEGIES, { blueGreen: unsupported("use canary") }).describe(
    "How a release goes.",
  ),
  paused: z.boolean().optional().describe("Holds a release where it is."),
  minReadySeconds: count.optional().describe("How long a pod must be ready to count."),
  revisionHistoryLimit: count.optional().describe("Old ReplicaSets to keep. Defaults to 10."),
  progressDeadlineSeconds: count.min(1).optional().describe("Time without progress. Default 600."),
  progressDeadlineAbort: z.boolean().optional().describe("Aborts at that deadline."),
  rollbackWindow: group("A return to a recent stable revision skips the steps.", {
    revisions: count.describe("How many revisions back."),
  }),
  analysis: group("How many finished AnalysisRuns to keep.", {
    successfulRunHistoryLimit: count.optional().describe("Defaults to 5."),
    unsuccessfulRunHistoryLimit: count.optional().describe("Defaults to 5."),
  }),
  restartAt: unsupported("change an annotation in the pod template"),
});

export type RolloutSpec = z.infer<typeof rolloutSpec>;
export type Rollout = Stored<{ spec: RolloutSpec; status?: RolloutStatus }>;
/** With `replicas` filled in, from the workload cluster if the Rollout has none. */
export type SizedSpec = RolloutSpec & { replicas: number };
export type SizedRollout = Rollout & { spec: SizedSpec };
