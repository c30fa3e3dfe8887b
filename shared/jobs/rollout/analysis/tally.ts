import type { Rules } from "./rules.ts";
import { isVerdict } from "./status-schema.ts";
import type { AnalysisVerdict, Measurement, MetricResult } from "./status-schema.ts";

export interface Ending {
  phase: AnalysisVerdict;
  message?: string | undefined;
}

const WORST_FIRST = ["Failed", "Error", "Inconclusive"] as const;
const NO_SUCCESS: Ending = { phase: "Inconclusive", message: "no measurement was successful" };

export function unmeasured({ name, dryRun, provider, config }: Rules): MetricResult {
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
  rules: Rules,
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
    measurements: [...before.measurements, measurement].slice(-rules.retention),
  };
  return { ...result, ...endingOf(result, rules) };
}

function endingOf(result: MetricResult, rules: Rules): Ending | undefined {
  const { failureLimit, inconclusiveLimit, consecutiveErrorLimit, consecutiveSuccessLimit } = rules;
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
  if (result.count < rules.count) return undefined;
  const ending = withinLimits(result, rules);
  const hadOnlyStreak = consecutiveSuccessLimit > 0 && failureLimit === Infinity;
  return hadOnlyStreak ? { ...ending, phase: "Failed" } : ending;
}

/** Argo calls this Successful even if nothing ever succeeded. */
function withinLimits({ successful }: MetricResult, rules: Rules): Ending {
  if (rules.consecutiveSuccessLimit > 0) {
    const message = `consecutiveSuccessLimit (${rules.consecutiveSuccessLimit}) was not reached`;
    return { phase: "Inconclusive", message };
  }
  return successful > 0 ? { phase: "Successful" } : NO_SUCCESS;
}

/** A metric once its run has ended, whether or not it had. */
export function stopped(result: MetricResult, rules: Rules): MetricResult {
  if (isVerdict(result.phase)) return result;
  const { phase, message } = withinLimits(result, rules);
  return { ...result, phase, message: message ? `stopped early: ${message}` : "stopped early" };
}

/** The run's verdict, if it has one: one deciding metric has ended badly, or all have ended. */
export function runEnding(results: MetricResult[]): Ending | undefined {
  for (const phase of WORST_FIRST) {
    const worst = results.find((result) => !result.dryRun && result.phase === phase);
    if (worst)
      return { phase, message: `Metric "${worst.name}" assessed ${phase}: ${worst.message}` };
  }
  return results.every(({ phase }) => isVerdict(phase)) ? { phase: "Successful" } : undefined;
}
