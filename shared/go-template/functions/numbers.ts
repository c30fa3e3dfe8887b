import { Fault } from "../fault.ts";
import { checkItems } from "../limits.ts";
import { isDecimal, readNumber } from "../literals.ts";
import type { Value } from "../values.ts";
import { type Functions, ofText, takes, takesAtLeast, type TemplateFunction } from "./call.ts";

export const numbers: Functions = {
  int: takes(1, ({ values }) => toInteger(values[0])),
  int64: takes(1, ({ values }) => toInteger(values[0])),
  float64: takes(1, ({ values }) => toFloat(values[0])),
  atoi: ofText((text) => (/^[+-]?\d+$/.test(text) ? exact(Number(text)) : 0)),
  add: folding((a, b) => a + b),
  add1: takes(1, ({ values }) => exact(toInteger(values[0]) + 1)),
  mul: folding((a, b) => a * b),
  max: folding((a, b) => Math.max(a, b)),
  min: folding((a, b) => Math.min(a, b)),
  sub: { ...folding((a, b) => a - b), minArgs: 2, maxArgs: 2 },
  div: { ...folding((a, b) => (a - (a % divisor(b))) / b), minArgs: 2, maxArgs: 2 },
  mod: { ...folding((a, b) => a % divisor(b)), minArgs: 2, maxArgs: 2 },
  floor: takes(1, ({ values }) => Math.floor(toFloat(values[0]))),
  ceil: takes(1, ({ values }) => Math.ceil(toFloat(values[0]))),
  until: takes(1, (call) => steps(0, call.integer(0), Math.sign(call.integer(0)))),
  untilStep: takes(3, (call) => steps(call.integer(0), call.integer(1), call.integer(2))),
};

function folding(combine: (a: number, b: number) => number): TemplateFunction {
  return takesAtLeast(1, ({ values }) =>
    values.map(toInteger).reduce((a, b) => exact(combine(a, b))),
  );
}

/** Sprig takes whatever is not a number to be 0. */
function toInteger(value: Value): number {
  if (typeof value !== "string") return exact(Math.trunc(toFloat(value)));
  const hasExponent = isDecimal(value) && /e/i.test(value);
  return hasExponent ? 0 : exact(Math.trunc(readNumber(value) ?? 0));
}

function toFloat(value: Value): number {
  if (typeof value === "string" && !isDecimal(value)) return 0;
  const number = typeof value === "object" ? 0 : Number(value);
  return Number.isFinite(number) ? number : 0;
}

function exact(number: number): number {
  if (!Number.isSafeInteger(number)) throw new Fault("the number is too large to be exact");
  return number;
}

function divisor(number: number): number {
  if (number === 0) throw new Fault("cannot divide by zero");
  return number;
}

function steps(start: number, stop: number, step: number): number[] {
  const length = step === 0 ? 0 : Math.max(0, Math.ceil((stop - start) / step));
  checkItems(length);
  return Array.from({ length }, (_, index) => start + index * step);
}
