import { Fault } from "../fault.ts";
import { joinWithin } from "../limits.ts";
import { printf } from "../printf.ts";
import { compareText, describe, isNil, isTrue, type Value } from "../values.ts";
import { type Call, type Functions, takes, takesAtLeast } from "./call.ts";

/** The functions of text/template itself. */
export const builtins: Functions = {
  and: { ...takesAtLeast(1, ({ values }) => values.at(-1)), stopsAt: false },
  or: { ...takesAtLeast(1, ({ values }) => values.at(-1)), stopsAt: true },
  not: takes(1, ({ values }) => !isTrue(values[0])),
  eq: takesAtLeast(2, ({ values: [first, ...rest] }) => rest.some((item) => equal(first, item))),
  ne: takes(2, ({ values: [a, b] }) => !equal(a, b)),
  lt: takes(2, (call) => order(call) < 0),
  le: takes(2, (call) => order(call) <= 0),
  gt: takes(2, (call) => order(call) > 0),
  ge: takes(2, (call) => order(call) >= 0),
  len: takes(1, length),
  index: takesAtLeast(1, index),
  slice: { minArgs: 1, maxArgs: 3, run: slice },
  print: takesAtLeast(0, print),
  println: takesAtLeast(0, (call) => `${joinWithin(call.values, " ", (v) => call.show(v))}\n`),
  printf: takesAtLeast(1, (call) => printf(call.text(0), call.values.slice(1), call.budget)),
  urlquery: takesAtLeast(0, (call) =>
    new URLSearchParams({ "": print(call) })
      .toString()
      .slice(1)
      .replaceAll("*", "%2A")
      .replaceAll("%7E", "~"),
  ),
};

function equal(a: Value, b: Value): boolean {
  if (isNil(a) || isNil(b)) return isNil(a) && isNil(b);
  if (typeof a !== typeof b || typeof a === "object") throw incomparable(a, b);
  return a === b;
}

function order({ values: [a, b] }: Call): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  if (typeof a === "string" && typeof b === "string") return compareText(a, b);
  throw incomparable(a, b);
}

function incomparable(a: Value, b: Value): Fault {
  return new Fault(`cannot compare ${describe(a)} with ${describe(b)}`);
}

function length(call: Call): number {
  const [value] = call.values;
  if (typeof value === "string") return Buffer.byteLength(value);
  if (Array.isArray(value)) return value.length;
  if (value instanceof Map) return value.size;
  throw call.mismatch(0, "a string, a list or a map");
}

function index(call: Call): Value {
  let [value] = call.values;
  for (let position = 1; position < call.values.length; position += 1) {
    if (value instanceof Map) {
      value = value.get(call.text(position));
      continue;
    }
    const items = typeof value === "string" ? Buffer.from(value) : value;
    if (!Array.isArray(items) && !Buffer.isBuffer(items)) {
      throw new Fault(`cannot index ${describe(value)}`);
    }
    const at = call.integer(position);
    if (at < 0 || at >= items.length) {
      throw new Fault(`${at} is out of range for a length of ${items.length}`);
    }
    if (typeof value === "string") call.budget.spendOnText(value.length);
    value = items[at];
  }
  return value;
}

/** Sprig's slice, which replaces Go's and takes only lists, with Go's strings added back. */
function slice(call: Call): Value {
  const [value] = call.values;
  const items = typeof value === "string" ? Buffer.from(value) : call.list(0);
  if (Array.isArray(items) && items.length === 0) return null;
  const start = call.values.length > 1 ? call.integer(1) : 0;
  const end = call.values.length > 2 ? call.integer(2) : items.length;
  checkBounds(start, end, items.length);
  return Array.isArray(items) ? items.slice(start, end) : items.toString("utf8", start, end);
}

export function checkBounds(start: number, end: number, size: number): void {
  if (start < 0 || start > end || end > size) {
    throw new Fault(`${start} to ${end} is out of range for a length of ${size}`);
  }
}

/** Go puts a space between two values when neither is a string. */
function print(call: Call): string {
  return joinWithin(call.values, "", (value, position) => {
    const spaced =
      position > 0 && typeof value !== "string" && typeof call.values[position - 1] !== "string";
    return (spaced ? " " : "") + call.show(value);
  });
}
