import { SECOND } from "../../../runtime/clock.ts";
import type { AnalysisRun } from "./kinds.ts";
import { rulesOf, type Rules } from "./rules.ts";
import { isVerdict, type MetricResult } from "./status-schema.ts";
import { MATCHED_NOTHING, oneLine } from "./wording.ts";

/** For the query itself, and the queues. */
const GRACE = 15 * SECOND;
const SHOWN_VALUES = 5;

/** One line for each metric: what was asked, what came back, and what was required. */
export function evidenceOf({ spec, status }: AnalysisRun): string[] {
  return rulesOf(spec).map((rules, index) => {
    const result = status?.metricResults?.[index];
    const { successCondition, failureCondition } = rules;
    const lastError = result?.measurements.findLast(({ message }) => message);
    const parts = [
      `${oneLine(rules.name, 100)}: ${result?.phase ?? "Pending"}${rules.dryRun ? " (dry run)" : ""}`,
      valuesOf(result),
      successCondition && `successCondition ${oneLine(successCondition, 200)}`,
      failureCondition && `failureCondition ${oneLine(failureCondition, 200)}`,
      result && limitsOf(rules, result),
      lastError &&
        `last ${lastError.phase === "Error" ? "error" : "note"}: ${oneLine(lastError.message ?? "", 300)}`,
      `query ${oneLine(rules.provider.query(rules.config), 800)}`,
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

function limitsOf(rules: Rules, result: MetricResult): string {
  const { count, failureLimit, inconclusiveLimit, consecutiveErrorLimit } = rules;
  const { successful, failed, inconclusive, consecutiveError, consecutiveSuccess } = result;
  const parts = [
    `${successful} successful${count === Infinity ? "" : ` (count ${count})`}`,
    `${failed} failed (failureLimit ${failureLimit === Infinity ? -1 : failureLimit})`,
    inconclusive > 0 && `${inconclusive} inconclusive (inconclusiveLimit ${inconclusiveLimit})`,
    consecutiveError > 0 &&
      `${consecutiveError} error(s) in a row (consecutiveErrorLimit ${consecutiveErrorLimit})`,
    rules.consecutiveSuccessLimit > 0 &&
      `${consecutiveSuccess} in a row (consecutiveSuccessLimit ${rules.consecutiveSuccessLimit})`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** Why the run does not, right now, speak for going on. Not having failed is not enough. */
export function lackOfEvidence({ spec, status }: AnalysisRun, now: number): string | undefined {
  for (const [index, rules] of rulesOf(spec).entries()) {
    const lack = rules.dryRun ? undefined : lackIn(rules, status?.metricResults?.[index], now);
    if (lack) return `metric "${rules.name}" ${lack}`;
  }
  return undefined;
}

function lackIn(rules: Rules, result: MetricResult | undefined, now: number): string | undefined {
  if (result?.phase === "Successful") return undefined;
  if (isVerdict(result?.phase)) return `ended as ${result.phase}`;
  const latest = result?.measurements.at(-1);
  if (!latest) return "has not been measured yet";
  if (latest.phase !== "Successful") {
    const detail = latest.message ?? latest.value ?? "";
    return `was last measured as ${latest.phase}: ${oneLine(detail, 200)}`;
  }
  const isOverdue = now > Date.parse(latest.finishedAt) + rules.interval + GRACE;
  return isOverdue ? `has not been measured since ${latest.finishedAt}` : undefined;
}
