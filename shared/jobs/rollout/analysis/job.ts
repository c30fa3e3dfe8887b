import { stampConditions, type ConditionUpdate } from "../../../engine/conditions.ts";
import type { Job, Report, ReportInput } from "../../../engine/pipeline.ts";
import type { KubeServices } from "../../../kube/connect.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { timestamp } from "../../../runtime/clock.ts";
import { analysisMeasure, type AnalysisCheckpoint } from "./measure.ts";
import { isVerdict } from "./status-schema.ts";
import type { AnalysisPhase, AnalysisRunStatus, MetricResult, Summary } from "./status-schema.ts";

export const analysisRunJob: Job<KubeServices, AnalysisCheckpoint> = {
  newCheckpoint: () => ({ metrics: [] }),

  // analysis-measure → update-status, which schedules the next measurement
  reconcile: {
    name: "analysis",
    phases: [analysisMeasure],
    // A resync must neither bring a measurement forward nor undo a verdict.
    refresh: () => {},
    report,
  },
};

function report(input: ReportInput<AnalysisCheckpoint>): Report {
  const { object, checkpoint, failedPhases, now } = input;
  const { generation } = object.metadata;
  const { startedAt, verdict } = checkpoint;
  const phase = verdict?.phase ?? (startedAt === undefined ? "Pending" : "Running");
  const message = verdict ? verdict.message : failedPhases[analysisMeasure.name]?.message;
  const results = checkpoint.metrics.map(({ result }) => result);
  const dry = results.filter(({ dryRun }) => dryRun);
  const ready = readyCondition(phase, message);
  const status: AnalysisRunStatus = {
    observedGeneration: generation,
    conditions: stampConditions([ready], conditionsOf(object), { generation, now }),
    phase,
    message,
    startedAt: startedAt === undefined ? undefined : timestamp(startedAt),
    completedAt: verdict && timestamp(verdict.at),
    metricResults: results,
    runSummary: summaryOf(results.filter(({ dryRun }) => !dryRun)),
    dryRunSummary: dry.length > 0 ? summaryOf(dry) : undefined,
  };
  const ended = phase === "Successful" ? "Succeeded" : "Failed";
  return { object: { ...object, status }, outcome: verdict ? ended : "Waiting" };
}

function readyCondition(reason: AnalysisPhase, message: string | undefined): ConditionUpdate {
  if (reason === "Successful") return { type: "Ready", status: "True", reason };
  const severity = isVerdict(reason) ? "Error" : "Info";
  return { type: "Ready", status: "False", severity, reason, message };
}

function summaryOf(results: MetricResult[]): Summary {
  const all = (wanted: AnalysisPhase): number =>
    results.filter(({ phase }) => phase === wanted).length;
  return {
    count: results.length,
    successful: all("Successful"),
    failed: all("Failed"),
    inconclusive: all("Inconclusive"),
    error: all("Error"),
  };
}
