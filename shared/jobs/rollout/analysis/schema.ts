import { z } from "zod";
import { objectName, quotedText, textOrNumber } from "../../../model/fields.ts";

const MAX_METRICS = 20;

/** A field of Argo's that Slipway knows, and does not act on. */
function refused(why: string): z.ZodOptional<z.ZodUnknown> {
  return z
    .unknown()
    .refine((value) => value === undefined, why)
    .optional()
    .describe("Not supported.");
}

const OTHER_PROVIDERS = [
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

const text = z.string().max(8000);
const shortText = z.string().min(1).max(253);
const numberOrArg = z.union([z.int(), shortText]).optional();
const otherSignIn = (name: string): z.ZodOptional<z.ZodUnknown> =>
  refused(`${name} is not supported; use basicAuth, or a token in headers`);

const prometheus = z.strictObject({
  address: text.min(1).describe("The server's URL. A WorkloadCluster maps in-cluster ones."),
  query: text.min(1).describe("PromQL."),
  timeout: z.int().min(1).optional().describe("In seconds. The phase's timeout also bounds it."),
  insecure: z.boolean().optional().describe("Accepts any certificate, unless a CA is mapped."),
  headers: z
    .array(
      z.strictObject({
        key: shortText.describe("Its name."),
        value: text.describe("Sent as it is."),
      }),
    )
    .max(20)
    .optional()
    .describe("Sent with the query."),
  rangeQuery: z
    .strictObject({
      start: shortText.describe('Such as now() - duration("5m").'),
      end: shortText.describe("Such as now()."),
      step: shortText.describe("A duration."),
    })
    .optional()
    .describe("Asks for every value in a span of time."),
  authentication: z
    .strictObject({
      basicAuth: z
        .strictObject({
          username: text.min(1).describe("The user."),
          password: text.min(1).describe("Best given as an arg from a Secret."),
        })
        .optional()
        .describe("HTTP basic authentication."),
      oauth2: otherSignIn("oauth2"),
      sigv4: otherSignIn("sigv4"),
    })
    .optional()
    .describe("How to sign in."),
});

const otherProviders: object = Object.fromEntries(
  OTHER_PROVIDERS.map((name) => [
    name,
    refused(`the ${name} provider is not supported; Slipway measures with prometheus only`),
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
  provider: z
    .strictObject({ ...otherProviders, prometheus: prometheus.describe("A Prometheus query.") })
    .describe("Where the measurements come from."),
});

const arg = z.strictObject({
  name: shortText.describe("As in {{args.NAME}}."),
  value: textOrNumber(quotedText.max(8000)).optional().describe("A Rollout may override it."),
  valueFrom: z
    .strictObject({
      secretKeyRef: z
        .strictObject({
          name: objectName.describe("A Secret in Slipway, in the run's namespace."),
          key: shortText.describe("Its key."),
        })
        .describe("Read for each measurement, and never shown."),
    })
    .optional()
    .describe("Instead of a value."),
});

const metricName = shortText.describe("A metric's name, or a regular expression.");

const common = {
  metrics: z.array(metric).min(1).max(MAX_METRICS).describe("What to measure."),
  args: z.array(arg).max(100).optional().describe("What {{args.NAME}} stands for."),
  dryRun: z
    .array(z.strictObject({ metricName }))
    .max(100)
    .optional()
    .describe("Metrics that are measured, and decide nothing."),
  measurementRetention: z
    .array(z.strictObject({ metricName, limit: z.int().min(1).max(100).describe("How many.") }))
    .max(100)
    .optional()
    .describe("How many measurements the status keeps, if not 10."),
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
export type Arg = z.infer<typeof arg>;
export type PrometheusQuery = z.infer<typeof prometheus>;
export type AnalysisTemplateSpec = z.infer<typeof templateSpec>;
export type AnalysisRunSpec = z.infer<typeof runSpec>;
