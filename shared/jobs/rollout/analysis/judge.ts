import type { Result } from "../metrics/provider.ts";
import { holds, parseCondition } from "./expression/condition.ts";
import { ExpressionError, mentions, type Expression } from "./expression/parse.ts";
import type { MetricSettings } from "./settings.ts";
import type { AnalysisVerdict, Measurement } from "./status-schema.ts";
import { MATCHED_NOTHING } from "./wording.ts";

const SHOWN_VALUES = 10;

export type Judgement = Pick<Measurement, "phase" | "value" | "message">;

type Conditions = Pick<MetricSettings, "successCondition" | "failureCondition">;

/** Judges as Argo does, except that no data and NaN pass only where a condition provides for them. */
export function judge(conditions: Conditions, result: Result): Judgement {
  const [success, failure] = [conditions.successCondition, conditions.failureCondition].map(
    (text) => (text ? parseCondition(text) : undefined),
  );
  const providesFor = (...names: string[]): boolean =>
    [success, failure].some((condition) => condition && mentions(condition, ...names));
  const values = [result].flat();
  const value = formatResult(result);
  const isEmpty = values.length === 0;
  const nothing: Judgement = { phase: "Error", value, message: MATCHED_NOTHING };
  if (isEmpty && !providesFor("len", "default")) return nothing;

  let phase: AnalysisVerdict;
  try {
    phase = verdictOf(success, failure, result);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    const message = `a condition cannot be evaluated: ${error.message}`;
    return isEmpty ? nothing : { phase: "Error", value, message };
  }
  if (isEmpty) return { phase, value, message: MATCHED_NOTHING };
  if (!values.some(Number.isNaN) || providesFor("isNaN")) return { phase, value };
  const message = "the query gave NaN, as a ratio does with no traffic; only isNaN can accept that";
  return { phase: phase === "Successful" ? "Inconclusive" : phase, value, message };
}

function verdictOf(
  success: Expression | undefined,
  failure: Expression | undefined,
  result: Result,
): AnalysisVerdict {
  const succeeds = success && holds(success, result);
  if (failure && holds(failure, result)) return "Failed";
  if (succeeds !== false) return "Successful";
  return failure ? "Inconclusive" : "Failed";
}

function formatResult(result: Result): string {
  if (!Array.isArray(result)) return String(result).replace(/^Inf/, "+Inf").replace("inity", "");
  const more = result.length > SHOWN_VALUES ? [`… ${result.length - SHOWN_VALUES} more`] : [];
  return `[${[...result.slice(0, SHOWN_VALUES).map(formatResult), ...more].join(",")}]`;
}
