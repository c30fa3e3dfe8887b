import { under, type Problem } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { parseCondition } from "./expression/condition.ts";
import { check, durationFrom, readableBy, type Rule } from "./fields.ts";
import { providerOf } from "./settings.ts";
import type { Metric } from "./schema.ts";

const LEAST = {
  count: 0,
  failureLimit: -1,
  inconclusiveLimit: 0,
  consecutiveErrorLimit: 0,
  consecutiveSuccessLimit: 0,
};

/** Skips each field that still awaits an arg. Paths start at the metric. */
export function* metricProblems(metric: Metric): Iterable<Problem> {
  for (const field of Object.keys(LEAST) as (keyof typeof LEAST)[]) {
    yield* check([field], metric[field], wholeNumberFrom(LEAST[field]));
  }
  yield* check(["interval"], metric.interval, durationFrom(SECOND));
  yield* check(["initialDelay"], metric.initialDelay, durationFrom(0));
  for (const field of ["successCondition", "failureCondition"] as const) {
    yield* check([field], metric[field]?.trim() || undefined, readableBy(parseCondition));
  }
  if (Number(metric.count) > 1 && !metric.interval) {
    yield { path: ["interval"], message: "is required when count is more than 1" };
  }
  const count = Number(metric.count ?? 0) || (metric.interval ? Infinity : 1);
  if (Number(metric.consecutiveSuccessLimit) > count) {
    const message = `can never be reached in ${count} measurement(s); lower it, or raise count`;
    yield { path: ["consecutiveSuccessLimit"], message };
  }
  const { provider, config } = providerOf(metric);
  yield* under(["provider", provider.name], provider.problems(config));
}

function wholeNumberFrom(least: number): Rule {
  return (text) =>
    /^-?\d{1,9}$/.test(text) && Number(text) >= least
      ? undefined
      : `must be a whole number, at least ${least}`;
}
