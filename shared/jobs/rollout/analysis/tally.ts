import type { MetricSettings } from "./settings.ts";
import { isVerdict } from "./status-schema.ts";
import type { AnalysisVerdict, Measurement, MetricResult } from "./status-schema.ts";

export interface Verdict {
  phase: AnalysisVerdict;
  message?: string | undefined;
}

const WORST_FIRST = ["Failed", "Error", "Inconclusive"] as const;
const NO_SUCCESS: Verdict = { phase: "Inconclusive", message: "no measurement was successful" };

export function emptyResult({ name, dryRun, provider, config }: MetricSettings): MetricResult {
  return {
    name,
    phase: "Pending",
    count: 0,
    successful: 0,
    failed: 0,
    inconclusive: 0,
    error: 0,
    consecutiveError: 0,
    consecutiveSuccess: 0,
    ...(dryRun && { dryRun }),
    metadata: { [provider.statusKey]: provider.query(config) },
    measurements: [],
  };
}

export function afterMeasurement(
  before: MetricResult,
  measurement: Measurement,
  settings: MetricSettings,
): MetricResult {
  const one = (phase: AnalysisVerdict): number => (measurement.phase === phase ? 1 : 0);
  const result: MetricResult = {
    ...before,
    phase: "Running",
    count: before.count + 1 - one("Error"),
    successful: before.successful + one("Successful"),
    failed: before.failed + one("Failed"),
    inconclusive: before.inconclusive + one("Inconclusive"),
    error: before.error + one("Error"),
    consecutiveError: one("Error") && before.consecutiveError + 1,
    consecutiveSuccess: one("Successful") && before.consecutiveSuccess + 1,
    measurements: [...before.measurements, measurement].slice(-settings.retention),
  };
  return { ...result, ...metricVerdict(result, settings) };
}

function metricVerdict(result: MetricResult, settings: MetricSettings): Verdict | undefined {
  const { failureLimit, inconclusiveLimit, consecutiveErrorLimit, consecutiveSuccessLimit } =
    settings;
  const { failed, inconclusive, consecutiveError, consecutiveSuccess } = result;
  if (failed > failureLimit) {
    return { phase: "Failed", message: `failed (${failed}) > failureLimit (${failureLimit})` };
  }
  if (inconclusive > inconclusiveLimit) {
    const message = `inconclusive (${inconclusive}) > inconclusiveLimit (${inconclusiveLimit})`;
    return { phase: "Inconclusive", message };
  }
  if (consecutiveError > consecutiveErrorLimit) {
    const cause = result.measurements.at(-1)?.message;
    const message = `consecutiveErrors (${consecutiveError}) > consecutiveErrorLimit (${consecutiveErrorLimit}): ${cause}`;
    return { phase: "Error", message };
  }
  if (consecutiveSuccessLimit > 0 && consecutiveSuccess >= consecutiveSuccessLimit) {
    return { phase: "Successful" };
  }
  if (result.count < settings.count) return undefined;
  const verdict = withinLimits(result, settings);
  const hadOnlyStreak = consecutiveSuccessLimit > 0 && failureLimit === Infinity;
  return hadOnlyStreak ? { ...verdict, phase: "Failed" } : verdict;
}

/** The verdict on a metric that broke no limit. Argo says Successful even with no success. */
function withinLimits({ successful }: MetricResult, settings: MetricSettings): Verdict {
  if (settings.consecutiveSuccessLimit > 0) {
    const message = `consecutiveSuccessLimit (${settings.consecutiveSuccessLimit}) was not reached`;
    return { phase: "Inconclusive", message };
  }
  return successful > 0 ? { phase: "Successful" } : NO_SUCCESS;
}

/** Gives a verdict to a metric that was still running when its run ended. */
export function stopEarly(result: MetricResult, settings: MetricSettings): MetricResult {
  if (isVerdict(result.phase)) return result;
  const { phase, message } = withinLimits(result, settings);
  return { ...result, phase, message: message ? `stopped early: ${message}` : "stopped early" };
}

/** The run's verdict, if it has one: one deciding metric has ended badly, or all have ended. */
export function runVerdict(results: MetricResult[]): Verdict | undefined {
  for (const phase of WORST_FIRST) {
    const worst = results.find((result) => !result.dryRun && result.phase === phase);
    if (worst)
      return { phase, message: `Metric "${worst.name}" assessed ${phase}: ${worst.message}` };
  }
  return results.every(({ phase }) => isVerdict(phase)) ? { phase: "Successful" } : undefined;
}
