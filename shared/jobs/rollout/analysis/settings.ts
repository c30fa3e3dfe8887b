import { RE2JS } from "re2js";
import { millisecondsOf } from "../../../model/duration.ts";
import { selected } from "../implementations.ts";
import { METRIC_PROVIDERS } from "../metrics/index.ts";
import type { MetricProvider } from "../metrics/provider.ts";
import { maskedValues, withArgs } from "./args.ts";
import type { AnalysisRunSpec, Metric } from "./schema.ts";

/** A metric with its args and Argo's defaults filled in, and its secrets masked. */
export interface MetricSettings {
  name: string;
  provider: MetricProvider;
  config: unknown;
  successCondition: string | undefined;
  failureCondition: string | undefined;
  /** In milliseconds, as is `interval`. */
  initialDelay: number;
  interval: number;
  /** Infinite for an endless metric. */
  count: number;
  /** Infinite if disabled. */
  failureLimit: number;
  inconclusiveLimit: number;
  consecutiveErrorLimit: number;
  /** 0 if off. */
  consecutiveSuccessLimit: number;
  dryRun: boolean;
  retention: number;
}

/** One for each metric. In a template, a number that awaits an arg is NaN. */
export function settingsOf(spec: AnalysisRunSpec): MetricSettings[] {
  const metrics = withArgs(spec.metrics, maskedValues(spec.args));
  const names = metrics.map(({ name }) => name);
  const dry = new Set(spec.dryRun?.flatMap(({ metricName }) => metricsNamed(metricName, names)));
  const retention = new Map(
    spec.measurementRetention?.flatMap(({ metricName, limit }) =>
      metricsNamed(metricName, names).map((name) => [name, limit] as const),
    ),
  );
  return metrics.map((metric) => ({
    name: metric.name,
    ...providerOf(metric),
    successCondition: metric.successCondition?.trim() || undefined,
    failureCondition: metric.failureCondition?.trim() || undefined,
    initialDelay: millisecondsOf(metric.initialDelay ?? "0"),
    interval: millisecondsOf(metric.interval ?? "0"),
    count: countOf(metric),
    failureLimit: Number(metric.failureLimit) === -1 ? Infinity : Number(metric.failureLimit ?? 0),
    inconclusiveLimit: Number(metric.inconclusiveLimit ?? 0),
    consecutiveErrorLimit: Number(metric.consecutiveErrorLimit ?? 4),
    consecutiveSuccessLimit: Number(metric.consecutiveSuccessLimit ?? 0),
    dryRun: dry.has(metric.name),
    retention: retention.get(metric.name) ?? 10,
  }));
}

export function providerOf(metric: Metric): Pick<MetricSettings, "provider" | "config"> {
  const [provider, config] = selected(METRIC_PROVIDERS, metric.provider);
  return { provider, config };
}

/** To Argo, a count of 0 is one that is not set. */
function countOf({ count = 0, interval }: Metric): number {
  if (Number(count) !== 0) return Number(count);
  return interval ? Infinity : 1;
}

/** As in Argo: the metric of that very name, else those in which the expression finds a match. */
export function metricsNamed(pattern: string, names: readonly string[]): string[] {
  if (names.includes(pattern)) return [pattern];
  try {
    const expression = RE2JS.compile(pattern);
    return names.filter((name) => expression.matcher(name).find());
  } catch {
    return [];
  }
}
