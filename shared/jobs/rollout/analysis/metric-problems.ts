import { isDuration, millisecondsOf, NOT_A_DURATION } from "../../../model/duration.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { HOUR, SECOND } from "../../../runtime/clock.ts";
import { isResolved } from "./args.ts";
import { parseCondition } from "./expression/condition.ts";
import { ExpressionError } from "./expression/parse.ts";
import { timeOf } from "./expression/time.ts";
import type { Metric, PrometheusQuery } from "./schema.ts";

const LEAST = {
  count: 0,
  failureLimit: -1,
  inconclusiveLimit: 0,
  consecutiveErrorLimit: 0,
  consecutiveSuccessLimit: 0,
};

const MAX_QUERY_LENGTH = 16_000;
const OUR_HEADERS = /^(host|connection|content-(length|type)|transfer-encoding|upgrade|expect)$/i;

type Rule = (text: string) => string | undefined;

/** Passes over each field that still awaits an arg. Paths start at the metric. */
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
  for (const { path, message } of queryProblems(metric.provider.prometheus)) {
    yield { path: ["provider", "prometheus", ...path], message };
  }
}

/** No message quotes a value, which may hold a secret. */
export function* queryProblems(query: PrometheusQuery): Iterable<Problem> {
  yield* check(["address"], query.address, addressRule);
  if (query.query.length > MAX_QUERY_LENGTH) {
    yield { path: ["query"], message: `is over ${MAX_QUERY_LENGTH} characters with its args` };
  }
  const seen = new Set(query.authentication?.basicAuth ? ["authorization"] : []);
  for (const [index, { key, value }] of (query.headers ?? []).entries()) {
    yield* check(["headers", index, "key"], key, (name) => {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return "must be the name of an HTTP header";
      if (OUR_HEADERS.test(name)) return "is a header that Slipway sets itself; remove it";
      return seen.has(name.toLowerCase()) ? "is already set, here or by basicAuth" : undefined;
    });
    seen.add(key.toLowerCase());
    yield* check(["headers", index, "value"], value.trim(), (text) =>
      /^[\t -~]*$/.test(text) ? undefined : "must be one line of ASCII",
    );
  }
  const time = readableBy((text) => timeOf(text, 0));
  yield* check(["rangeQuery", "start"], query.rangeQuery?.start, time);
  yield* check(["rangeQuery", "end"], query.rangeQuery?.end, time);
  yield* check(["rangeQuery", "step"], query.rangeQuery?.step, durationFrom(SECOND));
}

function check(path: FieldPath, value: string | number | undefined, rule: Rule): Problem[] {
  const message = value !== undefined && isResolved(value) ? rule(String(value)) : undefined;
  return message ? [{ path, message }] : [];
}

function wholeNumberFrom(least: number): Rule {
  return (text) =>
    /^-?\d{1,9}$/.test(text) && Number(text) >= least
      ? undefined
      : `must be a whole number, at least ${least}`;
}

function durationFrom(least: number): Rule {
  return (text) => {
    if (!isDuration(text)) return NOT_A_DURATION;
    const isInRange = millisecondsOf(text) >= least && millisecondsOf(text) <= 168 * HOUR;
    return isInRange ? undefined : `must be from ${least / SECOND}s to 168h`;
  };
}

function readableBy(read: (text: string) => unknown): Rule {
  return (text) => {
    try {
      read(text);
      return undefined;
    } catch (error) {
      if (error instanceof ExpressionError) return `is not a valid expression: ${error.message}`;
      throw error;
    }
  };
}

function addressRule(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return "must be an http:// or https:// URL";
  return url.username || url.password ? "must hold no password; use basicAuth" : undefined;
}
