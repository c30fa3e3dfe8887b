import type { Findings } from "../../../model/kind.ts";
import { under, formatProblem, type FieldPath, type Problem } from "../../../model/problem.ts";
import { gateWarnings } from "./warnings.ts";
import { isResolved, placeholdersIn, plainValues, withArgs, type Placeholder } from "./args.ts";
import { metricProblems } from "./metric-problems.ts";
import { metricsNamed, providerOf } from "./settings.ts";
import type { AnalysisRunSpec, Metric } from "./schema.ts";

/** Bounds what substitution can grow to. */
const MAX_PLACEHOLDERS = 500;
const TOO_MANY: Problem = {
  path: ["spec", "metrics"],
  message: `use args over ${MAX_PLACEHOLDERS} times`,
};

/** Unlike a template, a run must have a value for every arg. */
export function runProblems(spec: AnalysisRunSpec): Problem[] {
  if (placeholders(spec.metrics).length > MAX_PLACEHOLDERS) return [TOO_MANY];
  const unset = (spec.args ?? []).flatMap(({ name, value, valueFrom }, index) => {
    if (value !== undefined || valueFrom) return [];
    return { path: ["spec", "args", index], message: `the arg "${name}" needs a value` };
  });
  return [...structureProblems(spec), ...unset, ...undeclaredArgs(spec), ...valueProblems(spec)];
}

/** What a Rollout's args or its other templates could still fix is only a warning. */
export function templateFindings(spec: AnalysisRunSpec): Findings {
  if (placeholders(spec.metrics).length > MAX_PLACEHOLDERS)
    return { problems: [TOO_MANY], warnings: [] };
  const problems = [...structureProblems(spec), ...inMetrics(spec.metrics)];
  const known = new Set(problems.map(formatProblem));
  const fixable = [...undeclaredArgs(spec), ...valueProblems(spec)];
  const warnings = fixable.filter((problem) => !known.has(formatProblem(problem)));
  return { problems, warnings: [...warnings, ...gateWarnings(spec)] };
}

function* structureProblems({ args = [], metrics }: AnalysisRunSpec): Iterable<Problem> {
  yield* duplicateNames(args, ["spec", "args"]);
  yield* duplicateNames(metrics, ["spec", "metrics"]);
  for (const [index, { value, valueFrom }] of args.entries()) {
    const path = ["spec", "args", index, "value"];
    if (value !== undefined && valueFrom) yield { path, message: "cannot go with valueFrom" };
    if (!isResolved(value)) yield { path, message: "cannot refer to another arg" };
  }
  for (const { path, text, name } of placeholders(metrics)) {
    if (name === undefined) yield { path, message: `${text} must be of the form {{args.NAME}}` };
    const isSecret = args.some((arg) => arg.name === name && arg.valueFrom);
    const [, , index, , , field] = path;
    const metric = metrics[Number(index)];
    const allowed = metric ? providerOf(metric).provider.secretFields : [];
    if (isSecret && !allowed.includes(String(field))) {
      yield { path, message: `${text} is a secret, which may go only in ${allowed.join(", ")}` };
    }
  }
}

function undeclaredArgs({ args = [], metrics }: AnalysisRunSpec): Problem[] {
  return placeholders(metrics)
    .filter(({ name }) => name !== undefined && !args.some((arg) => arg.name === name))
    .map(({ path, text }) => ({ path, message: `${text} is not among the args; declare it` }));
}

function* valueProblems(spec: AnalysisRunSpec): Iterable<Problem> {
  const metrics = withArgs(spec.metrics, plainValues(spec.args));
  yield* inMetrics(metrics);
  const names = metrics.map(({ name }) => name);
  if (!spec.metrics.every(({ name }) => isResolved(name))) {
    yield* duplicateNames(metrics, ["spec", "metrics"]);
  }
  for (const field of ["dryRun", "measurementRetention"] as const) {
    for (const [index, { metricName }] of (spec[field] ?? []).entries()) {
      if (metricsNamed(metricName, names).length > 0) continue;
      const message = `"${metricName}" matches none of the metrics: ${names.join(", ")}`;
      yield { path: ["spec", field, index, "metricName"], message };
    }
  }
}

function placeholders(metrics: Metric[]): Placeholder[] {
  return placeholdersIn(metrics, ["spec", "metrics"]);
}

function inMetrics(metrics: Metric[]): Problem[] {
  return metrics.flatMap((metric, at) => under(["spec", "metrics", at], metricProblems(metric)));
}

function duplicateNames(items: { name: string }[], path: FieldPath): Problem[] {
  return items.flatMap(({ name }, index) => {
    if (items.findIndex((other) => other.name === name) === index) return [];
    return { path: [...path, index, "name"], message: `"${name}" is used twice; rename one` };
  });
}
