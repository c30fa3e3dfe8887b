import type { Stored } from "../../model/object.ts";
import type { Rollout } from "./rollout.ts";

export interface Measurement {
  phase: string;
  value?: string;
  message?: string;
  finishedAt: string;
}

export interface MetricResult {
  name: string;
  phase: string;
  message?: string;
  dryRun?: boolean;
  metadata?: { ResolvedPrometheusQuery?: string };
  measurements: Measurement[];
}

export interface Conditions {
  successCondition?: string | undefined;
  failureCondition?: string | undefined;
}

/** The fields of an AnalysisRun that the console shows. */
export type AnalysisRun = Stored<{
  spec: { metrics: (Conditions & { name: string })[]; args?: { name: string; value?: string }[] };
  status?: { phase: string; message?: string; metricResults?: MetricResult[] };
}>;

/** The AnalysisRuns of the Rollout's current revision, newest first. */
export function runsOf({ metadata, status }: Rollout, runs: AnalysisRun[]): AnalysisRun[] {
  const isOwn = ({ metadata: { ownerReferences, annotations } }: AnalysisRun): boolean =>
    annotations?.["rollout.argoproj.io/revision"] === String(status?.revision) &&
    (ownerReferences ?? []).some(({ uid }) => uid === metadata.uid);
  const number = (run: AnalysisRun): number => Number(run.metadata.name.split("-").at(-1));
  return runs.filter(isOwn).sort((a, b) => number(b) - number(a));
}

/** With the run's args filled in. An arg from a Secret has no value here, and stays as written. */
export function conditionsFor({ spec }: AnalysisRun, metric: string): Conditions {
  const values = new Map(spec.args?.map(({ name, value }) => [name, value]));
  const fill = (text: string | undefined): string | undefined =>
    text?.replace(
      /\{\{\s*args\.([^\s{}]+)\s*\}\}/g,
      (all, name: string) => values.get(name) ?? all,
    );
  const found = spec.metrics.find(({ name }) => fill(name) === metric);
  return {
    successCondition: fill(found?.successCondition),
    failureCondition: fill(found?.failureCondition),
  };
}

/** The finite numbers of a value such as `0.5`, `[0.5,NaN]` or `[]`. */
export function valuesOf({ value = "" }: Measurement): number[] {
  const parts = value.replace(/^\[|\]$/g, "").split(",");
  return parts.filter(Boolean).map(Number).filter(Number.isFinite);
}

export interface Threshold {
  value: number;
  /** Such as `passes ≥ 0.95`. */
  label: string;
}

const NUMBER = String.raw`-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?`;
const RESULT = String.raw`result(?:\[0\])?`;
const SUBJECT = String.raw`(?:${RESULT}|asFloat\(${RESULT}\)|default\(${RESULT},${NUMBER}\))`;
const OPERATOR = "[<>]=?|[=!]=";
const FORWARD = new RegExp(`^${SUBJECT}(${OPERATOR})(${NUMBER})$`);
const BACKWARD = new RegExp(`^(${NUMBER})(${OPERATOR})${SUBJECT}$`);
const EACH = new RegExp(String.raw`^(?:all|any)\(result,\{?#(${OPERATOR})(${NUMBER})\}?\)$`);
/** These ask whether there is a value at all, so they give no threshold. */
const GUARD = new RegExp(
  String.raw`^(?:len\(result\)(?:${OPERATOR})\d+|!?is(?:NaN|Inf)\(${RESULT}\))$`,
);
const SIGNS: Record<string, string> = { ">=": "≥", "<=": "≤", "==": "=", "!=": "≠" };

/** One for each number that the result is compared with, lowest first. */
export function thresholdsOf({ successCondition, failureCondition }: Conditions): Threshold[] {
  const labels = new Map<number, string[]>();
  const conditions = { passes: successCondition, fails: failureCondition };
  for (const [verb, condition = ""] of Object.entries(conditions)) {
    for (const [operator, value] of comparisonsIn(condition)) {
      const label = `${verb} ${SIGNS[operator] ?? operator} ${value}`;
      labels.set(value, [...(labels.get(value) ?? []), label]);
    }
  }
  return [...labels]
    .map(([value, each]) => ({ value, label: each.join(", ") }))
    .sort((a, b) => a.value - b.value);
}

/** None unless every term is understood: a wrong line is worse than no line. */
function comparisonsIn(condition: string): [operator: string, value: number][] {
  const found: [string, number][] = [];
  for (const spaced of condition.split(/&&|\|\||\band\b|\bor\b/)) {
    const term = spaced.replace(/\s/g, "").replace(/^\((.*)\)$/, "$1");
    const [, operator, value] = FORWARD.exec(term) ?? EACH.exec(term) ?? [];
    const [, first, reversed] = BACKWARD.exec(term) ?? [];
    if (operator) found.push([operator, Number(value)]);
    else if (reversed) found.push([mirrored(reversed), Number(first)]);
    else if (!GUARD.test(term)) return [];
  }
  return found.filter(([, value]) => Number.isFinite(value));
}

function mirrored(operator: string): string {
  return operator.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"));
}

/** Round numbers, evenly spaced, from below the least value to above the greatest. */
export function ticksFor(values: number[]): number[] {
  const [least, greatest] = [Math.min(...values), Math.max(...values)];
  const range = Math.max(greatest - least, Math.abs(greatest) * 1e-6);
  const rough = (greatest === least ? Math.abs(greatest) / 5 || 1 : range) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((each) => each * power >= rough) ?? 10);
  const first = Math.floor(least / step - 0.01);
  const length = Math.ceil(greatest / step + 0.01) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
