import { z } from "zod";
import { objectName } from "../../../../model/fields.ts";
import { unsupported } from "../../implementations.ts";
import { analysis, count, step } from "../../release/step-schema.ts";
import { trafficRouting } from "../../routers/traffic-routing.ts";

const MAX_STEPS = 100;

const NOT_A_SHARE = "must be a number of pods, or a percentage such as 25%";
const podsOrPercent = z.union([count, z.string().regex(/^\d{1,3}%$/, NOT_A_SHARE)]);

export const canarySchema = z.strictObject({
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

export type Canary = z.infer<typeof canarySchema>;
