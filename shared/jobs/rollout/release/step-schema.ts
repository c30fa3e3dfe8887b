import { z } from "zod";
import { isDuration, NOT_A_DURATION } from "../../../model/duration.ts";
import { group, objectName, quotedText } from "../../../model/fields.ts";
import { unsupported } from "../implementations.ts";
import { ROUTER_NOUN } from "../routers/traffic-routing.ts";

export const count = z.int32().min(0);
const percent = z.int().min(0).max(100);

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
        fieldRef: group("A field of this Rollout.", {
          fieldPath: z.string().min(1).describe("Such as metadata.name."),
        }),
      })
      .refine((from) => Object.keys(from).length === 1, "needs podTemplateHashValue or fieldRef")
      .optional()
      .describe("Where its value comes from."),
  })
  .refine(({ value, valueFrom }) => (value === undefined) !== (valueFrom === undefined), {
    error: "needs either value or valueFrom",
  });

const metricName = z.string().min(1).describe("A metric's name, or a pattern.");

export const analysis = z.strictObject({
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

export const step = z.strictObject({
  setWeight: percent.optional().describe("Gives the canary this percentage of the traffic."),
  pause: group("Waits that long or, with no duration, for a promote.", {
    duration: pauseDuration.optional().describe("Seconds, or such as 5m."),
  }),
  analysis: analysis.optional().describe("Goes on if it succeeds, and aborts if it fails."),
  setCanaryScale: canaryScale.optional().describe("Scales the canary, leaving the traffic."),
  experiment: unsupported(`use ${STEPS}`),
  setHeaderRoute: unsupported(`a ${ROUTER_NOUN} cannot match headers`),
  setMirrorRoute: unsupported(`a ${ROUTER_NOUN} cannot mirror requests`),
  plugin: unsupported(`use ${STEPS}`),
});

export type Step = z.infer<typeof step>;
export type RolloutAnalysis = z.infer<typeof analysis>;
