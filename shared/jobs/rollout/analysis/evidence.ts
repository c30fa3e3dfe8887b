import { SECOND } from "../../../runtime/clock.ts";
import type { AnalysisRun } from "./kinds.ts";
import { settingsOf, type MetricSettings } from "./settings.ts";
import { isVerdict, type MetricResult } from "./status-schema.ts";
import { MATCHED_NOTHING, oneLine } from "./wording.ts";

/** How late a measurement may be: time for the query itself, and for the queues. */
const GRACE = 15 * SECOND;
const SHOWN_VALUES = 5;

/** One line for each metric: what was asked, what came back, and what was required. */
export function evidenceOf({ spec, status }: AnalysisRun): string[] {
  return settingsOf(spec).map((settings, index) => {
    const result = status?.metricResults?.[index];
    const { successCondition, failureCondition } = settings;
    const lastError = result?.measurements.findLast(({ message }) => message);
    const parts = [
      `${oneLine(settings.name, 100)}: ${result?.phase ?? "Pending"}${settings.dryRun ? " (dry run)" : ""}`,
      valuesOf(result),
      successCondition && `successCondition ${oneLine(successCondition, 200)}`,
      failureCondition && `failureCondition ${oneLine(failureCondition, 200)}`,
      result && limitsOf(settings, result),
      lastError &&
        `last ${lastError.phase === "Error" ? "error" : "note"}: ${oneLine(lastError.message ?? "", 300)}`,
      `query ${oneLine(settings.provider.query(settings.config), 800)}`,
    ];
    return parts.filter(Boolean).join("; ");
  });
}

function valuesOf(result: MetricResult | undefined): string {
  const latest = result?.measurements.slice(-SHOWN_VALUES) ?? [];
  if (latest.length === 0) return "not measured";
  const values = latest.map(({ value }) => oneLine(value ?? "error", 60));
  return `values ${values.join(", ")}${values.includes("[]") ? ` (${MATCHED_NOTHING})` : ""}`;
}

function limitsOf(settings: MetricSettings, result: MetricResult): string {
  const { count, failureLimit, inconclusiveLimit, consecutiveErrorLimit } = settings;
  const { successful, failed, inconclusive, consecutiveError, consecutiveSuccess } = result;
  const parts = [
    `${successful} successful${count === Infinity ? "" : ` (count ${count})`}`,
    `${failed} failed (failureLimit ${failureLimit === Infinity ? -1 : failureLimit})`,
    inconclusive > 0 && `${inconclusive} inconclusive (inconclusiveLimit ${inconclusiveLimit})`,
    consecutiveError > 0 &&
      `${consecutiveError} error(s) in a row (consecutiveErrorLimit ${consecutiveErrorLimit})`,
    settings.consecutiveSuccessLimit > 0 &&
      `${consecutiveSuccess} in a row (consecutiveSuccessLimit ${settings.consecutiveSuccessLimit})`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Why the run does not support going on now. Each deciding metric needs a recent success. */
export function lackOfEvidence({ spec, status }: AnalysisRun, now: number): string | undefined {
  for (const [index, settings] of settingsOf(spec).entries()) {
    const lack = settings.dryRun
      ? undefined
      : lackIn(settings, status?.metricResults?.[index], now);
    if (lack) return `metric "${settings.name}" ${lack}`;
  }
  return undefined;
}

function lackIn(
  settings: MetricSettings,
  result: MetricResult | undefined,
  now: number,
): string | undefined {
  if (result?.phase === "Successful") return undefined;
  if (isVerdict(result?.phase)) return `ended as ${result.phase}`;
  const latest = result?.measurements.at(-1);
  if (!latest) return "has not been measured yet";
  if (latest.phase !== "Successful") {
    const detail = latest.message ?? latest.value ?? "";
    return `was last measured as ${latest.phase}: ${oneLine(detail, 200)}`;
  }
  const isOverdue = now > Date.parse(latest.finishedAt) + settings.interval + GRACE;
  return isOverdue ? `has not been measured since ${latest.finishedAt}` : undefined;
}
