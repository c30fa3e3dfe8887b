import { z } from "zod";
import { objectReference, quotedText, group } from "../fields.ts";
import { choice, count, countOrPercentage, duration, objectMeta } from "./fields.ts";
import { referenceV2, timestamp, integer } from "./fields.ts";
import { kubeadmConfigSpec } from "./kubeadm-config.ts";
import { machineNaming, readinessGates, taints } from "./machine-settings.ts";
import { timeoutsV1, timeoutsV2 } from "./machine-settings.ts";

const CONFIG = "How each machine is set up.";
const MACHINES = "What each machine is like.";
const INFRASTRUCTURE = "The template for each machine's VM.";
const REPAIRS = "How unhealthy machines are replaced.";
const RETRIES = "How often a failed repair is tried again.";
const RETRY_PERIOD = "How long to wait between tries.";
const HEALTHY_PERIOD = "After this long, a new failure is not a failed repair.";

const metadata = objectMeta("Handed on to each machine.");

const rollout = z.lazy(() =>
  z.strictObject({
    after: timestamp.optional().describe("Machines older than this time are replaced after it."),
    before: group("Replaces machines before their certificates end.", {
      certificatesExpiryDays: integer("How long before."),
    }),
    strategy: group("How machines are replaced.", {
      type: choice("Always RollingUpdate.", ["RollingUpdate"]),
      rollingUpdate: group("The pace.", {
        maxSurge: countOrPercentage.optional().describe("1 adds a machine first; 0 removes one."),
      }),
    }),
  }),
);

/** A template lacks these, since a Cluster's topology decides them. */
const size = {
  version: quotedText.describe("The Kubernetes version."),
  replicas: count.optional().describe("How many machines."),
};

const machineV1 = { metadata, ...timeoutsV1, readinessGates, taints };
const machineV2 = {
  deletion: group("How machines are deleted.", timeoutsV2),
  readinessGates,
  taints,
};

export const controlPlaneTemplateSpec = {
  v1beta1: z.lazy(() => {
    const { after, before, strategy } = rollout.unwrap().shape;
    return z.strictObject({
      kubeadmConfigSpec: kubeadmConfigSpec.v1beta1.optional().describe(CONFIG),
      machineTemplate: group(MACHINES, machineV1),
      machineNamingStrategy: machineNaming,
      rolloutAfter: after,
      rolloutBefore: before,
      rolloutStrategy: strategy,
      remediationStrategy: group(REPAIRS, {
        maxRetry: integer(RETRIES),
        retryPeriod: duration.optional().describe(RETRY_PERIOD),
        minHealthyPeriod: duration.optional().describe(HEALTHY_PERIOD),
      }),
    });
  }),
  v1beta2: z.lazy(() =>
    z.strictObject({
      kubeadmConfigSpec: kubeadmConfigSpec.v1beta2.optional().describe(CONFIG),
      machineTemplate: group(MACHINES, { metadata, spec: group(MACHINES, machineV2) }),
      machineNaming,
      rollout: rollout.optional().describe("When and how machines are replaced."),
      remediation: group(REPAIRS, {
        maxRetry: integer(RETRIES),
        retryPeriodSeconds: integer(RETRY_PERIOD),
        minHealthyPeriodSeconds: integer(HEALTHY_PERIOD),
      }),
    }),
  ),
};

export const controlPlaneSpec = {
  v1beta1: z.lazy(() =>
    controlPlaneTemplateSpec.v1beta1.unwrap().extend({
      ...size,
      machineTemplate: z
        .strictObject({ ...machineV1, infrastructureRef: objectReference.describe(INFRASTRUCTURE) })
        .describe(MACHINES),
    }),
  ),
  v1beta2: z.lazy(() => {
    const spec = z
      .strictObject({ ...machineV2, infrastructureRef: referenceV2.describe(INFRASTRUCTURE) })
      .describe(MACHINES);
    return controlPlaneTemplateSpec.v1beta2.unwrap().extend({
      ...size,
      machineTemplate: z.strictObject({ metadata, spec }).describe(MACHINES),
    });
  }),
};
