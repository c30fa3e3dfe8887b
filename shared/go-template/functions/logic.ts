import { satisfies } from "../constraint.ts";
import { Fault } from "../fault.ts";
import { deepEqual, isNil, isTrue, type Value } from "../values.ts";
import { Version } from "../version.ts";
import { type Call, type Functions, ofText, takes, takesAtLeast } from "./call.ts";

const LONGEST_FAILURE = 1000;

/** Sprig's defaults, tests of type and versions. */
export const logic: Functions = {
  default: takesAtLeast(1, ({ values: [fallback, given] }) => (isTrue(given) ? given : fallback)),
  empty: takes(1, ({ values }) => !isTrue(values[0])),
  coalesce: takesAtLeast(0, ({ values }) => values.find(isTrue)),
  all: takesAtLeast(0, ({ values }) => values.every(isTrue)),
  any: takesAtLeast(0, ({ values }) => values.some(isTrue)),
  ternary: takes(3, (call) => call.values[call.boolean(2) ? 0 : 1]),
  deepEqual: takes(2, ({ values: [a, b], budget }) => deepEqual(a, b, budget)),
  fail: ofText((message) => {
    throw new Fault(message.slice(0, LONGEST_FAILURE));
  }),
  kindOf: takes(1, ({ values }) => kindOf(values[0])),
  kindIs: takes(2, (call) => isNamed(call, kindOf)),
  typeOf: takes(1, ({ values }) => typeOf(values[0])),
  typeIs: takes(2, (call) => isNamed(call, typeOf)),
  semver: ofText((text) => new Version(text)),
  semverCompare: takes(2, (call) => {
    call.budget.spend(call.text(0).length);
    return satisfies(new Version(call.text(1)), call.text(0));
  }),
};

function kindOf(value: Value): string {
  if (isNil(value)) return "invalid";
  if (Array.isArray(value)) return "slice";
  if (value instanceof Map) return "map";
  if (value instanceof Version) return "ptr";
  if (typeof value === "number") return "float64";
  return typeof value === "boolean" ? "bool" : "string";
}

function typeOf(value: Value): string {
  if (isNil(value)) return "<nil>";
  if (Array.isArray(value)) return "[]interface {}";
  if (value instanceof Map) return "map[string]interface {}";
  return value instanceof Version ? "*semver.Version" : kindOf(value);
}

function isNamed(call: Call, nameOf: (value: Value) => string): boolean {
  const name = call.text(0);
  const value = call.values[1];
  return name === "int" || name === "int64" ? Number.isInteger(value) : name === nameOf(value);
}
