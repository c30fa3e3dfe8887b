import { ExpressionError, type Scalar } from "./parse.ts";

export type Value = Scalar | Value[];

/** Arguments come unevaluated, so that `&&` can stop early and `all` can give `#` a value. */
type Argument = (element?: Value) => Value;

interface Operation {
  /** How many arguments it takes: the least, and the most. */
  takes: [number, number];
  /** Its second argument may use `#`. */
  iterates?: boolean;
  apply(first: Argument, second: Argument, all: Argument[]): Value;
}

/** A value that the result does not have. Only `default` tolerates it. */
class MissingValue extends ExpressionError {}

function mismatch(wanted: string, value: Value): ExpressionError {
  if (Array.isArray(value)) {
    return new ExpressionError(`expected ${wanted}, not a list; take one value, as in result[0]`);
  }
  return new ExpressionError(
    `expected ${wanted}, not ${value === null ? "nil" : `a ${typeof value}`}`,
  );
}

function number(value: Value): number {
  if (typeof value === "number") return value;
  throw mismatch("a number", value);
}

export function truth(value: Value): boolean {
  if (typeof value === "boolean") return value;
  throw mismatch("true or false", value);
}

function list(value: Value): Value[] {
  if (Array.isArray(value)) return value;
  throw mismatch("a list", value);
}

/** JavaScript would call a list unequal to a number, and so let `result != 0` pass anything. */
function equal(a: Value, b: Value): boolean {
  if (a === null || b === null) return a === b;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((each, index) => equal(each, b[index] ?? null));
  }
  if (typeof a === typeof b) return a === b;
  throw Array.isArray(a) ? mismatch(`a ${typeof b}`, a) : mismatch(`a ${typeof a}`, b);
}

function elementAt(values: Value[], index: number): Value {
  const value = Number.isInteger(index) ? values.at(index) : undefined;
  if (value !== undefined) return value;
  throw new MissingValue(`there is no [${index}] in a list of ${values.length}`);
}

function orDefault(first: Argument, fallback: Argument): Value {
  try {
    const value = first();
    return value === null || (Array.isArray(value) && value.length === 0) ? fallback() : value;
  } catch (error) {
    if (error instanceof MissingValue) return fallback();
    throw error;
  }
}

function asFloat(value: Value): number {
  const isNumeric = typeof value === "string" && value.trim() !== "" && !Number.isNaN(+value);
  return isNumeric ? Number(value) : number(value);
}

const unary = (apply: (value: Value) => Value): Operation => ({
  takes: [1, 1],
  apply: (a) => apply(a()),
});
const binary = (apply: Operation["apply"]): Operation => ({ takes: [2, 2], apply });
const numeric = (apply: (a: number, b: number) => Value): Operation =>
  binary((a, b) => apply(number(a()), number(b())));
/** A NaN made here would slip through a failureCondition, unseen by the rule for NaN results. */
const arithmetic = (apply: (a: number, b: number) => number): Operation =>
  numeric((a, b) => {
    const value = apply(a, b);
    if (!Number.isNaN(value) || Number.isNaN(a) || Number.isNaN(b)) return value;
    throw new ExpressionError(`arithmetic on ${a} and ${b} gives NaN`);
  });
const iterating = (
  apply: (values: Value[], test: (each: Value) => boolean) => Value,
): Operation => ({
  ...binary((a, b) => apply(list(a()), (each) => truth(b(each)))),
  iterates: true,
});
const aggregate = (apply: (values: number[]) => number): Operation => ({
  takes: [1, Infinity],
  apply(_first, _second, all) {
    const values = all.flatMap((each) => each()).map(number);
    if (values.length === 0) throw new MissingValue("the list is empty");
    return apply(values);
  },
});
const sum = (values: number[]): number => values.reduce((a, b) => a + b);

/** All that a condition can do. */
export const OPERATIONS: ReadonlyMap<string, Operation> = new Map(
  Object.entries<Operation>({
    "&&": binary((a, b) => truth(a()) && truth(b())),
    "||": binary((a, b) => truth(a()) || truth(b())),
    "!": unary((a) => !truth(a)),
    "?:": { takes: [3, 3], apply: (a, b, [, , c = b]) => (truth(a()) ? b() : c()) },
    "==": binary((a, b) => equal(a(), b())),
    "!=": binary((a, b) => !equal(a(), b())),
    "<": numeric((a, b) => a < b),
    "<=": numeric((a, b) => a <= b),
    ">": numeric((a, b) => a > b),
    ">=": numeric((a, b) => a >= b),
    "+": arithmetic((a, b) => a + b),
    "-": arithmetic((a, b) => a - b),
    "*": arithmetic((a, b) => a * b),
    "/": arithmetic((a, b) => a / b),
    "%": arithmetic((a, b) => a % b),
    "**": arithmetic((a, b) => a ** b),
    "[]": binary((a, b) => elementAt(list(a()), number(b()))),
    negative: unary((a) => -number(a)),
    list: { takes: [0, Infinity], apply: (_first, _second, all) => all.map((each) => each()) },
    in: binary((a, b) => {
      const sought = a();
      return list(b()).some((each) => equal(sought, each));
    }),
    len: unary((a) => list(a).length),
    default: binary(orDefault),
    isNaN: unary((a) => Number.isNaN(number(a))),
    isInf: unary((a) => Math.abs(number(a)) === Infinity),
    isNil: unary((a) => a === null),
    asFloat: unary(asFloat),
    asInt: unary((a) => Math.trunc(asFloat(a))),
    abs: unary((a) => Math.abs(number(a))),
    all: iterating((values, test) => values.every(test)),
    any: iterating((values, test) => values.some(test)),
    none: iterating((values, test) => !values.some(test)),
    one: iterating((values, test) => values.filter(test).length === 1),
    count: iterating((values, test) => values.filter(test).length),
    filter: iterating((values, test) => values.filter(test)),
    max: aggregate((values) => values.reduce((a, b) => Math.max(a, b))),
    min: aggregate((values) => values.reduce((a, b) => Math.min(a, b))),
    sum: aggregate(sum),
    mean: aggregate((values) => sum(values) / values.length),
  }),
);
