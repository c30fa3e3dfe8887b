import { z } from "zod";
import { optionalText, quotedText, zeroAsAbsent, group, listOf, list } from "../fields.ts";
import { count, countOrPercentage, duration, gate, templateReference, text } from "./fields.ts";

// The machine fields that several kinds share, for each version.

const DRAIN = "How long a node may take to drain.";
const DETACH = "How long a node's volumes may take to detach.";
const DELETE = "How long to keep trying to delete a node.";
const STARTUP = "How long a machine may be without a node.";
const NODE_CONDITIONS = "Conditions that make a node unhealthy.";
const MACHINE_CONDITIONS = "Conditions that make a machine unhealthy.";

const condition = {
  type: z.string().min(1).max(316).describe("The condition's type."),
  status: quotedText.pipe(z.enum(["True", "False", "Unknown"])).describe("The unhealthy status."),
};
const conditionV1 = { ...condition, timeout: duration.describe("How long it may last.") };
const conditionV2 = { ...condition, timeoutSeconds: count.describe("How long it may last.") };

const unhealthyExpressions = list(
  "Rules that make a machine unhealthy, handed on as given.",
  100,
  z.record(z.string(), z.unknown()),
);
const mostUnhealthy = countOrPercentage.optional().describe("Repairs stop above this many.");
const unhealthyRange = z
  .string()
  .regex(/^\[\d{1,9}-\d{1,9}\]$/, 'must be a range, such as "[3-5]"')
  .optional()
  .describe("Repairs happen only while the number of unhealthy machines is in this range.");
const remediationTemplate = templateReference.optional().describe("A provider's way to repair.");
export const maxInFlight = countOrPercentage
  .optional()
  .describe("How many repairs may run at once.");
export const order = z
  .enum(["Random", "Newest", "Oldest"])
  .optional()
  .describe("Which machines go first.");
const strategyType = z.enum(["RollingUpdate", "OnDelete"]).optional().describe("The method.");
const pace = {
  maxUnavailable: countOrPercentage.optional().describe("How many machines may be missing."),
  maxSurge: countOrPercentage.optional().describe("How many extra machines there may be."),
};

export const readinessGates = listOf("More conditions for a machine to be ready.", 32, gate);
export const minReadySeconds = count.optional().describe("How long until ready is available.");
export const failureDomain = zeroAsAbsent(quotedText.max(256)).describe("The machines' zone.");
export const taints = listOf("Taints for the nodes.", 64, {
  key: z.string().min(1).max(317).describe("The taint's key."),
  value: optionalText.describe("The taint's value."),
  effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]).describe("What it does to pods."),
  propagation: z.enum(["Always", "OnInitialization"]).optional().describe("When it is set."),
});

export const timeoutsV1 = {
  nodeDrainTimeout: duration.optional().describe(DRAIN),
  nodeVolumeDetachTimeout: duration.optional().describe(DETACH),
  nodeDeletionTimeout: duration.optional().describe(DELETE),
};

export const healthCheckV1 = z.strictObject({
  nodeStartupTimeout: duration.optional().describe(STARTUP),
  unhealthyConditions: listOf(NODE_CONDITIONS, 100, conditionV1),
  unhealthyMachineConditions: listOf(MACHINE_CONDITIONS, 100, conditionV1),
  unhealthyExpressions,
  maxUnhealthy: mostUnhealthy,
  unhealthyRange,
  remediationTemplate,
});

export const strategyV1 = group("How machines are replaced.", {
  type: strategyType,
  rollingUpdate: group("The pace of a rolling update.", { ...pace, deletePolicy: order }),
  remediation: group("The pace of repairs.", { maxInFlight }),
});

export const timeoutsV2 = {
  nodeDrainTimeoutSeconds: count.optional().describe(DRAIN),
  nodeVolumeDetachTimeoutSeconds: count.optional().describe(DETACH),
  nodeDeletionTimeoutSeconds: count.optional().describe(DELETE),
};

export const checks = group("What makes a machine unhealthy.", {
  nodeStartupTimeoutSeconds: count.optional().describe(STARTUP),
  unhealthyNodeConditions: listOf(NODE_CONDITIONS, 100, conditionV2),
  unhealthyMachineConditions: listOf(MACHINE_CONDITIONS, 100, conditionV2),
  unhealthyExpressions,
});

export const remediation = {
  triggerIf: group("When repairs may happen.", {
    unhealthyLessThanOrEqualTo: mostUnhealthy,
    unhealthyInRange: unhealthyRange,
  }),
  templateRef: remediationTemplate,
};

export const strategyV2 = group("How machines are replaced.", {
  type: strategyType,
  rollingUpdate: group("The pace of a rolling update.", pace),
});

export const machineNaming = group("How machines are named.", {
  template: text("A Go template for the name."),
});
