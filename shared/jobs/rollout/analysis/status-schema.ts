import { z } from "zod";
import { commonStatus } from "../../../model/reported-status.ts";
import { METRIC_PROVIDERS } from "../metrics/index.ts";

const count = z.int().min(0);
const time = z.iso.datetime({ offset: true });
const verdict = z.enum(["Successful", "Failed", "Error", "Inconclusive"]);
const phase = z.enum(["Pending", "Running", ...verdict.options]);
const message = z.string().optional().describe("Why.");

const query = z.string().optional().describe("With secrets masked.");

const measurement = z.strictObject({
  phase: verdict.describe("The result, by the metric's conditions."),
  value: z.string().optional().describe("What the query gave."),
  message,
  startedAt: time.describe("When the query was sent."),
  finishedAt: time.describe("When it was judged."),
});

const counts = {
  successful: count.describe("How many were Successful."),
  failed: count.describe("How many were Failed."),
  inconclusive: count.describe("How many were Inconclusive."),
  error: count.describe("How many were Error."),
};

const metricResult = z.strictObject({
  name: z.string().describe("The metric."),
  phase: phase.describe("How it stands."),
  message,
  count: count.describe("Its measurements, apart from errors."),
  ...counts,
  consecutiveError: count.describe("Errors in a row, up to now."),
  consecutiveSuccess: count.describe("Successes in a row, up to now."),
  dryRun: z.boolean().optional().describe("It decides nothing."),
  metadata: z
    .strictObject(Object.fromEntries(METRIC_PROVIDERS.map(({ statusKey }) => [statusKey, query])))
    .describe("What is asked."),
  measurements: z.array(measurement).describe("The latest, oldest first."),
});

const summary = z.strictObject({ count: count.describe("How many metrics."), ...counts });

/** Argo's fields, with a Ready condition. */
export const runStatus = z.strictObject({
  ...commonStatus,
  phase: phase.describe("Pending or Running, and then the result."),
  message,
  startedAt: time.optional().describe("When the run began."),
  completedAt: time.optional().describe("When the run ended."),
  metricResults: z.array(metricResult).optional().describe("One for each metric, in order."),
  runSummary: summary.optional().describe("The metrics that decide."),
  dryRunSummary: summary.optional().describe("Those that do not."),
});

export type AnalysisPhase = z.infer<typeof phase>;
export type AnalysisVerdict = z.infer<typeof verdict>;
export type Measurement = z.infer<typeof measurement>;
export type MetricResult = z.infer<typeof metricResult>;
export type Summary = z.infer<typeof summary>;
export type AnalysisRunStatus = z.infer<typeof runStatus>;

export function isVerdict(state: AnalysisPhase | undefined): state is AnalysisVerdict {
  return state !== undefined && state !== "Pending" && state !== "Running";
}
