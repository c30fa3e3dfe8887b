import { under, type Problem } from "../../../model/problem.ts";
import { isResolved, placeholdersIn } from "./args.ts";
import { holds, parseCondition } from "./expression/condition.ts";
import { ExpressionError, mentions, type Expression } from "./expression/parse.ts";
import { settingsOf, type MetricSettings } from "./settings.ts";
import type { AnalysisRunSpec } from "./schema.ts";

const CANNOT_FAIL = "this gate cannot fail";

/** Warns of gates that would let a bad release through. Skips values that still await an arg. */
export function gateWarnings(spec: AnalysisRunSpec): Problem[] {
  const metrics = settingsOf(spec);
  const warnings = metrics.flatMap((settings, index) =>
    under(["spec", "metrics", index], metricWarnings(settings)),
  );
  if (metrics.length > 0 && metrics.every(({ dryRun }) => dryRun)) {
    warnings.push({
      path: ["spec", "dryRun"],
      message: `${CANNOT_FAIL}: every metric is a dry run`,
    });
  }
  return [...warnings, ...unusedArgs(spec)];
}

function metricWarnings(settings: MetricSettings): Problem[] {
  const { name, dryRun, provider, config } = settings;
  const ofProvider = under(["provider", provider.name], provider.warnings?.(config) ?? []);
  const all = [...(dryRun ? [] : weaknesses(settings)), ...ofProvider];
  return all.map(({ path, message }) => ({ path, message: `metric "${name}": ${message}` }));
}

function* weaknesses(settings: MetricSettings): Iterable<Problem> {
  const { successCondition, failureCondition, failureLimit, count } = settings;
  if (!successCondition && !failureCondition) {
    yield { path: [], message: `${CANNOT_FAIL}: it has no successCondition or failureCondition` };
  }
  for (const field of ["successCondition", "failureCondition"] as const) {
    const flaw = flawOf(settings[field], field === "successCondition");
    const isAlone = !successCondition || !failureCondition;
    const harm = isAlone && flaw?.lenient ? `${CANNOT_FAIL}: ` : "";
    if (flaw) yield { path: [field], message: `${harm}the condition ${flaw.text}` };
  }

  const path = ["failureLimit"];
  if (failureLimit === Infinity) {
    // With no limit, missing the successes in a row by the last measurement is the failure.
    if (settings.consecutiveSuccessLimit !== 0 && count !== Infinity) return;
    yield { path, message: `${CANNOT_FAIL}: a failureLimit of -1 puts up with every failure` };
  } else if (failureLimit >= count) {
    const message = `${CANNOT_FAIL}: it puts up with ${failureLimit} failure(s) in ${count} measurement(s); lower failureLimit, or raise count`;
    yield { path, message };
  }
}

interface Flaw {
  text: string;
  /** The condition can never fail a measurement. */
  lenient: boolean;
}

function flawOf(text: string | undefined, passing: boolean): Flaw | undefined {
  if (!text || !isResolved(text)) return undefined;
  try {
    const condition = parseCondition(text);
    if (!mentions(condition, "result")) {
      return { text: "ignores result", lenient: holds(condition, []) === passing };
    }
    if (!isNegativityTest(condition, passing)) return undefined;
    return { text: "gives the same answer for every rate or count from 0 up", lenient: true };
  } catch (error) {
    // Admission reports it.
    if (error instanceof ExpressionError) return undefined;
    throw error;
  }
}

/** `result[0] >= 0` for success, or `result[0] < 0` for failure. */
function isNegativityTest(condition: Expression, passing: boolean): boolean {
  if (condition.type !== "call" || condition.name !== (passing ? ">=" : "<")) return false;
  const [left, right] = condition.args;
  const isPlain = left?.type === "name" || (left?.type === "call" && left.name === "[]");
  return isPlain && right?.type === "literal" && right.value === 0;
}

/** A misspelt override would otherwise leave the template's default in force, unnoticed. */
function unusedArgs({ args = [], metrics }: AnalysisRunSpec): Problem[] {
  const used = new Set(placeholdersIn(metrics).map(({ name }) => name));
  return args.flatMap(({ name }, index) =>
    used.has(name)
      ? []
      : { path: ["spec", "args", index], message: `no metric uses the arg "${name}"` },
  );
}
