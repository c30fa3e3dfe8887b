import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../../engine/blocked.ts";
import { asStored } from "../../../model/json/json-values.ts";
import { formatProblem, type Problem } from "../../../model/problem.ts";
import { firstFew } from "../../../runtime/first-few.ts";
import type { Arg } from "./args.ts";
import type { AnalysisTemplate } from "./kinds.ts";
import { settingsOf } from "./settings.ts";
import { runSpec, type AnalysisRunSpec } from "./schema.ts";
import { runProblems } from "./validate.ts";

const MAX_SHOWN = 5;

/** What a Rollout's gate adds to its AnalysisTemplates. */
export interface GateInputs {
  args: { name: string; value: string }[];
  dryRun?: { metricName: string }[] | undefined;
  measurementRetention?: { metricName: string; limit: number }[] | undefined;
  /** A step waits for the verdict, so none of its metrics may be endless. */
  mustEnd: boolean;
}

/** The spec of one run of all these templates, as admission would store it. Throws Blocked. */
export function composeRun(templates: AnalysisTemplate[], given: GateInputs): AnalysisRunSpec {
  const specs = templates.map(({ spec }) => spec);
  const merged = asStored({
    metrics: specs.flatMap(({ metrics }) => metrics),
    args: unlessEmpty(mergedArgs(templates, given)),
    dryRun: unlessEmpty([...specs, given].flatMap(({ dryRun = [] }) => dryRun)),
    measurementRetention: unlessEmpty(
      [...specs, given].flatMap(({ measurementRetention = [] }) => measurementRetention),
    ),
  });
  const { data: spec, error } = runSpec.safeParse(merged);
  if (!spec) {
    const faults = error.issues.map(({ path, message }) => ({
      path: path.filter((step) => typeof step !== "symbol"),
      message,
    }));
    throw invalid(templates, faults.map(formatProblem));
  }
  const problems = runProblems(spec);
  if (problems.length === 0 && given.mustEnd) problems.push(...endlessMetrics(spec));
  if (problems.length === 0) return spec;
  throw invalid(
    templates,
    problems.map((problem) => describeProblem(problem, spec)),
  );
}

function mergedArgs(templates: AnalysisTemplate[], given: GateInputs): Arg[] {
  const overrides = new Map(given.args.map(({ name, value }) => [name, { name, value }]));
  const args = new Map<string, Arg>();
  for (const arg of templates.flatMap(({ spec }) => spec.args ?? [])) {
    const earlier = args.get(arg.name);
    if (!earlier || !isSet(earlier)) args.set(arg.name, arg);
    else if (isSet(arg) && !isDeepStrictEqual(arg, earlier) && !overrides.has(arg.name)) {
      throw invalid(templates, [
        `they give the arg "${arg.name}" different values; set it in the Rollout`,
      ]);
    }
  }
  return [...new Map([...args, ...overrides]).values()];
}

function isSet({ value, valueFrom }: Arg): boolean {
  return value !== undefined || valueFrom !== undefined;
}

function endlessMetrics(spec: AnalysisRunSpec): Problem[] {
  return settingsOf(spec).flatMap(({ count }, index) => {
    const message = "is required in a step: with an interval and no count, it would never end";
    return count === Infinity ? { path: ["spec", "metrics", index, "count"], message } : [];
  });
}

/** Names the metric or arg, since its index in the merged list would mean nothing to the user. */
function describeProblem({ path, message }: Problem, spec: AnalysisRunSpec): string {
  const [, list, index, ...rest] = path;
  const item = list === "metrics" || list === "args" ? spec[list]?.[Number(index)] : undefined;
  if (!item) return `${list}: ${message}`;
  if (list === "args" && rest.length === 0) return message;
  const subject = `${list === "args" ? "arg" : "metric"} "${item.name}"`;
  return `${subject}: ${formatProblem({ path: rest, message })}`;
}

function invalid(templates: AnalysisTemplate[], faults: string[]): Blocked {
  const names = templates.map(({ kind, metadata }) => `${kind} ${metadata.name}`).join(", ");
  const shown = firstFew(faults, MAX_SHOWN).join(". ");
  return new Blocked("InvalidAnalysis", `${names || "an analysis with no template"}: ${shown}`);
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
