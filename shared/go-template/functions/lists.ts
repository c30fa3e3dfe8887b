import { deepEqual, isNil, isTrue, type Value } from "../values.ts";
import { type Call, type Functions, takes, takesAtLeast } from "./call.ts";

const list = takesAtLeast(0, ({ values }) => values);
const append = takes(2, (call) => [...call.list(0), call.values[1]]);

export const lists: Functions = {
  list,
  tuple: list,
  append,
  push: append,
  prepend: takes(2, (call) => [call.values[1], ...call.list(0)]),
  concat: takesAtLeast(0, (call) => call.values.flatMap((_, index) => call.list(index))),
  first: takes(1, (call) => call.list(0)[0]),
  last: takes(1, (call) => call.list(0).at(-1)),
  rest: takes(1, (call) => call.list(0).slice(1)),
  initial: takes(1, (call) => call.list(0).slice(0, -1)),
  reverse: takes(1, (call) => call.list(0).toReversed()),
  compact: takes(1, (call) => call.list(0).filter(isTrue)),
  has: takes(2, (call) => !isNil(call.values[1]) && includes(call, call.list(1), call.values[0])),
  without: takesAtLeast(1, (call) => {
    const unwanted = call.values.slice(1);
    return call.list(0).filter((item) => !includes(call, unwanted, item));
  }),
  uniq: takes(1, (call) => {
    const kept: Value[] = [];
    for (const item of call.list(0)) if (!includes(call, kept, item)) kept.push(item);
    return kept;
  }),
};

function includes(call: Call, items: Value[], wanted: Value): boolean {
  return items.some((item) => deepEqual(item, wanted, call.budget));
}
