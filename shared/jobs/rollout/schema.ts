import { z } from "zod";
import { isDuration, NOT_A_DURATION } from "../../model/duration.ts";
import { namespaceName, objectName, quotedText, textMap } from "../../model/fields.ts";
import { querySelector } from "../../model/label-selector.ts";
import type { Stored } from "../../model/object.ts";
import type { RolloutStatus } from "./status-schema.ts";

export const OPENSHIFT_PLUGIN = "argoproj-labs/openshift";

const MAX_STEPS = 100;
const MAX_ROUTES = 20;

const count = z.int32().min(0);
const percent = z.int().min(0).max(100);

/** A field of Argo's that Slipway cannot act on. It is known, so that it is refused for that. */
function unsupported(advice: string): z.ZodOptional<z.ZodType> {
  return z
    .unknown()
    .refine((value) => value === undefined, `is not supported; ${advice}`)
    .optional()
    .describe("Not supported.");
}

const NOT_A_SHARE = "must be a number of pods, or a percentage such as 25%";
const podsOrPercent = z.union([count, z.string().regex(/^\d{1,3}%$/, NOT_A_SHARE)]);

const pauseDuration = z.union([
  count,
  z.string().refine((text) => /^\d{1,9}$/.test(text) || isDuration(text), NOT_A_DURATION),
]);

const argument = z
  .strictObject({
    name: z.string().min(1).describe("An argument of the templates."),
    value: quotedText.optional().describe("Its value."),
    valueFrom: z
      .strictObject({
        podTemplateHashValue: z.enum(["Stable", "Latest"]).optional().describe("Whose hash."),
        fieldRef: z
          .strictObject({ fieldPath: z.string().min(1).describe("Such as metadata.name.") })
          .optional()
          .describe("A field of this Rollout."),
      })
      .refine((from) => Object.keys(from).length === 1, "needs podTemplateHashValue or fieldRef")
      .optional()
      .describe("Where its value comes from."),
  })
  .refine(({ value, valueFrom }) => (value === undefined) !== (valueFrom === undefined), {
    error: "needs either value or valueFrom",
  });

const metricName = z.string().min(1).describe("A metric's name, or a pattern.");

const analysis = z.strictObject({
  templates: z
    .array(
      z.strictObject({
        templateName: objectName.describe("An AnalysisTemplate in this namespace."),
        clusterScope: z.boolean().optional().describe("It is a ClusterAnalysisTemplate."),
      }),
    )
    .min(1)
    .max(20)
    .describe("They merge into one run."),
  args: z.array(argument).max(100).optional().describe("Values for their arguments."),
  dryRun: z.array(z.strictObject({ metricName })).optional().describe("Metrics that never decide."),
  measurementRetention: z
    .array(z.strictObject({ metricName, limit: count.describe("How many to keep.") }))
    .optional()
    .describe("Metrics that keep other than ten measurements."),
  analysisRunMetadata: unsupported("remove it"),
});

const canaryScale = z
  .strictObject({
    replicas: count.optional().describe("This many canary pods."),
    weight: percent.optional().describe("This percentage of spec.replicas."),
    matchTrafficWeight: z.boolean().optional().describe("Back to following the weight."),
  })
  .refine(
    (scale) => Object.values(scale).filter((value) => value !== false).length === 1,
    "needs one of replicas, weight and matchTrafficWeight: true",
  );

const STEPS = "setWeight, pause, analysis or setCanaryScale";

const step = z.strictObject({
  setWeight: percent.optional().describe("Gives the canary this percentage of the traffic."),
  pause: z
    .strictObject({ duration: pauseDuration.optional().describe("Seconds, or such as 5m.") })
    .optional()
    .describe("Waits that long or, with no duration, for a promote."),
  analysis: analysis.optional().describe("Goes on if it succeeds, and aborts if it fails."),
  setCanaryScale: canaryScale.optional().describe("Scales the canary, leaving the traffic."),
  experiment: unsupported(`use ${STEPS}`),
  setHeaderRoute: unsupported("a Route cannot match headers"),
  setMirrorRoute: unsupported("a Route cannot mirror requests"),
  plugin: unsupported(`use ${STEPS}`),
});

const USE_ROUTES = `the one router is plugins["${OPENSHIFT_PLUGIN}"]`;
const OTHER_ROUTERS = [
  "alb",
  "ambassador",
  "apisix",
  "appMesh",
  "istio",
  "nginx",
  "smi",
  "traefik",
];

const openShift = z.strictObject({
  routes: z.array(z.string().min(1)).min(1).max(MAX_ROUTES).describe("Routes in this namespace."),
  namespace: namespaceName.optional().describe("Ignored, as by Argo's plugin."),
});

const trafficRouting = z.strictObject({
  plugins: z
    .object({ [OPENSHIFT_PLUGIN]: openShift.optional().describe("OpenShift Routes.") })
    .catchall(unsupported(USE_ROUTES))
    .optional()
    .describe("By the plugin's name."),
  maxTrafficWeight: z.literal(100).optional().describe("Weights are percentages."),
  managedRoutes: unsupported("a Route cannot match headers or mirror requests"),
  ...Object.fromEntries(OTHER_ROUTERS.map((name) => [name, unsupported(USE_ROUTES)])),
});

const canary = z.strictObject({
  steps: z.array(step).max(MAX_STEPS).optional().describe("What a new template goes through."),
  stableService: objectName.optional().describe("The Service that selects the stable pods."),
  canaryService: objectName.optional().describe("The Service that selects the canary pods."),
  trafficRouting: trafficRouting.optional().describe("Without it, pod counts share the traffic."),
  analysis: analysis
    .extend({ startingStep: count.optional().describe("The step that starts it, from 0.") })
    .optional()
    .describe("Runs in the background, beside the steps."),
  maxSurge: podsOrPercent.optional().describe("Without routing: extra pods. Defaults to 25%."),
  maxUnavailable: podsOrPercent.optional().describe("Without routing. Defaults to 25%."),
  dynamicStableScale: z.boolean().optional().describe("Shrinks stable as its traffic falls."),
  minPodsPerReplicaSet: count.optional().describe("For a ReplicaSet that has any pods."),
  scaleDownDelaySeconds: count.optional().describe("How long old stable pods stay. Default 30."),
  abortScaleDownDelaySeconds: count.optional().describe("Default 30. With 0 they never go."),
  scaleDownDelayRevisionLimit: unsupported("remove it"),
  replicaProgressThreshold: unsupported("a step waits for all of its pods"),
  canaryMetadata: unsupported("select pods by their rollouts-pod-template-hash label"),
  stableMetadata: unsupported("select pods by their rollouts-pod-template-hash label"),
  antiAffinity: unsupported("set affinity in the pod template"),
  pingPong: unsupported("use stableService and canaryService"),
});

/** The workload cluster is the judge of the rest. */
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
  strategy: z
    .strictObject({
      blueGreen: unsupported("use canary"),
      canary: canary.describe("The one strategy."),
    })
    .describe("How a release goes."),
  paused: z.boolean().optional().describe("Holds a release where it is."),
  minReadySeconds: count.optional().describe("How long a pod must be ready to count."),
  revisionHistoryLimit: count.optional().describe("Old ReplicaSets to keep. Defaults to 10."),
  progressDeadlineSeconds: count.min(1).optional().describe("Time without progress. Default 600."),
  progressDeadlineAbort: z.boolean().optional().describe("Aborts at that deadline."),
  rollbackWindow: z
    .strictObject({ revisions: count.describe("How many revisions back.") })
    .optional()
    .describe("A return to a recent stable revision skips the steps."),
  analysis: z
    .strictObject({
      successfulRunHistoryLimit: count.optional().describe("Defaults to 5."),
      unsuccessfulRunHistoryLimit: count.optional().describe("Defaults to 5."),
    })
    .optional()
    .describe("How many finished AnalysisRuns to keep."),
  restartAt: unsupported("change an annotation in the pod template"),
});

export type RolloutSpec = z.infer<typeof rolloutSpec>;
export type Step = z.infer<typeof step>;
export type RolloutAnalysis = z.infer<typeof analysis>;
export type Rollout = Stored<{ spec: RolloutSpec; status?: RolloutStatus }>;
/** With `replicas` filled in, from the workload cluster if the Rollout has none. */
export type SizedSpec = RolloutSpec & { replicas: number };
export type SizedRollout = Rollout & { spec: SizedSpec };
