import { Fault } from "../fault.ts";
import { type Budget, checkDepth } from "../limits.ts";
import { describe, type Dict, isTrue, sortedEntries, type Value } from "../values.ts";
import { type Call, type Functions, takes, takesAtLeast } from "./call.ts";

export const dicts: Functions = {
  dict: takesAtLeast(0, (call) => {
    const dict: Dict = new Map();
    for (let index = 0; index < call.values.length; index += 2) {
      const value = index + 1 < call.values.length ? call.values[index + 1] : "";
      dict.set(call.show(call.values[index]), value ?? null);
    }
    return dict;
  }),
  get: takes(2, (call) => (call.dict(0).has(call.text(1)) ? call.dict(0).get(call.text(1)) : "")),
  hasKey: takes(2, (call) => call.dict(0).has(call.text(1))),
  set: takes(3, (call) => call.dict(0).set(call.text(1), call.values[2] ?? null)),
  unset: takes(2, (call) => {
    call.dict(0).delete(call.text(1));
    return call.dict(0);
  }),
  keys: takesAtLeast(0, (call) =>
    dictsFrom(call, 0).flatMap((dict) => sortedEntries(dict, call.budget).map(([key]) => key)),
  ),
  values: takes(1, (call) => sortedEntries(call.dict(0), call.budget).map(([, value]) => value)),
  pick: takesAtLeast(1, (call) => select(call, true)),
  omit: takesAtLeast(1, (call) => select(call, false)),
  pluck: takesAtLeast(1, (call) => {
    const key = call.text(0);
    return dictsFrom(call, 1).flatMap((dict) => (dict.has(key) ? [dict.get(key)] : []));
  }),
  dig: takesAtLeast(3, dig),
  merge: takesAtLeast(1, (call) => mergeAll(call, false)),
  mergeOverwrite: takesAtLeast(1, (call) => mergeAll(call, true)),
  deepCopy: takes(1, ({ values, budget }) => copy(values[0], budget, 0)),
};

function dictsFrom(call: Call, first: number): Dict[] {
  return call.values.slice(first).map((_, index) => call.dict(first + index));
}

function select(call: Call, named: boolean): Dict {
  const keys = new Set(call.values.slice(1).map((_, index) => call.text(index + 1)));
  return new Map([...call.dict(0)].filter(([key]) => keys.has(key) === named));
}

/** `dig "a" "b" fallback map` */
function dig(call: Call): Value {
  const keyCount = call.values.length - 2;
  let value: Value = call.dict(keyCount + 1);
  for (let index = 0; index < keyCount; index += 1) {
    if (!(value instanceof Map)) throw new Fault(`cannot look for a key in ${describe(value)}`);
    if (!value.has(call.text(index))) return call.values[keyCount];
    value = value.get(call.text(index));
  }
  return value;
}

function mergeAll(call: Call, overwrite: boolean): Dict {
  const merge = (target: Dict, source: Dict, depth: number): Dict => {
    checkDepth(depth);
    for (const [key, value] of sortedEntries(source, call.budget)) {
      const present = target.get(key);
      if (present instanceof Map && value instanceof Map) merge(present, value, depth + 1);
      else if (overwrite || (value !== null && !isTrue(present))) target.set(key, value);
    }
    return target;
  };
  return dictsFrom(call, 0).reduce((target, source) => merge(target, source, 0));
}

function copy(value: Value, budget: Budget, depth: number): Value {
  checkDepth(depth);
  budget.spend();
  if (Array.isArray(value)) return value.map((item) => copy(item, budget, depth + 1));
  if (!(value instanceof Map)) return value;
  return new Map([...value].map(([key, item]) => [key, copy(item, budget, depth + 1)]));
}
