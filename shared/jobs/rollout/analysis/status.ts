import { stampConditions, type ConditionUpdate } from "../../../engine/conditions.ts";
import { conditionsOf } from "../../../model/condition.ts";
import type { StoredObject } from "../../../model/object.ts";
import { timestamp } from "../../../runtime/clock.ts";
import type { AnalysisCheckpoint } from "./checkpoint.ts";
import { isVerdict } from "./status-schema.ts";
import type { AnalysisPhase, AnalysisRunStatus, MetricResult, Summary } from "./status-schema.ts";

/** `failure` says why the last attempt to measure was interrupted. */
export function statusOf(
  object: StoredObject,
  checkpoint: AnalysisCheckpoint,
  now: number,
  failure?: string,
): AnalysisRunStatus {
  const { generation } = object.metadata;
  const { startedAt, verdict } = checkpoint;
  const phase = verdict?.phase ?? (startedAt === undefined ? "Pending" : "Running");
  const message = verdict ? verdict.message : failure;
  const results = checkpoint.metrics.map(({ result }) => result);
  const dry = results.filter(({ dryRun }) => dryRun);
  const ready = readyCondition(phase, message);
  return {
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
