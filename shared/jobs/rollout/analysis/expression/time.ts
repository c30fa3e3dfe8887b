import { isDuration, millisecondsOf } from "../../../../model/duration.ts";
import { ExpressionError, parseExpression, type Expression } from "./parse.ts";

const FORM = 'it must be now() or date("2030-01-31T12:00:00Z"), plus or minus duration("5m")';

/** The start or the end of a range query, in milliseconds since the epoch. */
export function timeOf(text: string, now: number): number {
  return instant(parseExpression(text), now);
}

function instant(expression: Expression, now: number): number {
  if (expression.type !== "call") throw new ExpressionError(FORM);
  const { name, args } = expression;
  const [left, right] = args;
  if (name === "now" && !left) return now;
  if ((name === "+" || name === "-") && left && right) {
    const duration = textGivenTo("duration", right);
    if (!isDuration(duration)) throw new ExpressionError(FORM);
    return instant(left, now) + (name === "+" ? 1 : -1) * millisecondsOf(duration);
  }
  const date = textGivenTo("date", expression);
  // Without a zone, JavaScript would take the worker's.
  const isExact = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(date);
  if (!isExact || Number.isNaN(Date.parse(date))) throw new ExpressionError(FORM);
  return Date.parse(date);
}

function textGivenTo(name: string, expression: Expression): string {
  const isCall = expression.type === "call" && expression.name === name;
  const [only, more] = isCall ? expression.args : [];
  if (only?.type === "literal" && typeof only.value === "string" && !more) return only.value;
  throw new ExpressionError(FORM);
}
