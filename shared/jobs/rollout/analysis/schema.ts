import { z } from "zod";
import { list, listOf } from "../../../model/fields.ts";
import { oneOf, refused } from "../implementations.ts";
import { METRIC_PROVIDERS } from "../metrics/index.ts";
import { arg } from "./args.ts";
import { shortText, text } from "./fields.ts";

const MAX_METRICS = 20;

const ARGO_PROVIDERS = [
  "kayenta",
  "web",
  "datadog",
  "wavefront",
  "newRelic",
  "job",
  "cloudWatch",
  "graphite",
  "influxdb",
  "skywalking",
  "plugin",
];

const numberOrArg = z.union([z.int(), shortText]).optional();

const SUPPORTED = METRIC_PROVIDERS.map(({ name }) => name).join(", ");
const refusals = Object.fromEntries(
  ARGO_PROVIDERS.map((name) => [
    name,
    refused(`the ${name} provider is not supported; Slipway measures with ${SUPPORTED} only`),
  ]),
);

const metric = z.strictObject({
  name: shortText.describe("Unique in a run."),
  initialDelay: shortText.optional().describe("Before the first measurement."),
  interval: shortText.optional().describe("From the end of a measurement to the next."),
  count: numberOrArg.describe("How many measurements. 1, or endless if there is an interval."),
  successCondition: text.optional().describe("An expression over result."),
  failureCondition: text.optional().describe("An expression over result."),
  failureLimit: numberOrArg.describe("Failures put up with: 0 by default, and any number if -1."),
  inconclusiveLimit: numberOrArg.describe("Inconclusive measurements put up with: 0 by default."),
  consecutiveErrorLimit: numberOrArg.describe("Errors in a row put up with: 4 by default."),
  consecutiveSuccessLimit: numberOrArg.describe("Successes in a row that end it as Successful."),
  provider: oneOf(METRIC_PROVIDERS, refusals).describe("Where the measurements come from."),
});

const metricName = shortText.describe("A metric's name, or a regular expression.");

const common = {
  metrics: z.array(metric).min(1).max(MAX_METRICS).describe("What to measure."),
  args: list("What {{args.NAME}} stands for.", 100, arg),
  dryRun: listOf("Metrics that are measured, and decide nothing.", 100, { metricName }),
  measurementRetention: listOf("How many measurements the status keeps, if not 10.", 100, {
    metricName,
    limit: z.int().min(1).max(100).describe("How many."),
  }),
};

export const templateSpec = z.strictObject({
  ...common,
  templates: refused("nested templates are not supported; list each one in the Rollout"),
});

export const runSpec = z.strictObject({
  ...common,
  terminate: z.boolean().optional().describe("Stops the run, for good."),
  ttlStrategy: refused("ttlStrategy is not supported; delete the run when you are done with it"),
});

export type Metric = z.infer<typeof metric>;
export type AnalysisTemplateSpec = z.infer<typeof templateSpec>;
export type AnalysisRunSpec = z.infer<typeof runSpec>;
