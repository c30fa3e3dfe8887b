import { expect, it } from "vitest";
import { merged, missingWarmUps } from "../../../../shared/engine/warming/schedule.ts";
import { SECOND } from "../../../../shared/runtime/clock.ts";

const at = (...seconds: number[]) => seconds.map((each) => each * SECOND);
const demand = (from: number, until: number, functions = ["a"]) => ({
  functions,
  from: from * SECOND,
  until: until * SECOND,
});

it.each([
  {
    name: "a cold function is kept warm through the longest cold start",
    schedule: {},
    demand: demand(105, 110),
    missing: { a: at(100, 120, 140, 160, 180, 200, 220) },
  },
  {
    name: "a warm function gets only what is asked for",
    schedule: { a: at(80) },
    demand: demand(105, 145),
    missing: { a: at(100, 120, 140) },
  },
  {
    name: "a warm function is kept warm while another starts",
    schedule: { a: at(100, 120, 140, 160) },
    demand: demand(105, 110, ["a", "b"]),
    missing: { a: at(180, 200, 220), b: at(100, 120, 140, 160, 180, 200, 220) },
  },
  {
    name: "a gap before another job's distant warm-ups is filled",
    schedule: { a: at(100, 160, 180) },
    demand: demand(105, 185),
    missing: { a: at(120, 140) },
  },
  {
    name: "nothing is sent twice",
    schedule: { a: at(100, 120, 140) },
    demand: demand(105, 145),
    missing: {},
  },
])("$name", (each) => {
  expect(missingWarmUps(each.schedule, each.demand)).toEqual(each.missing);
});

it("forgets the warm-ups that keep nothing warm any more", () => {
  const schedule = merged({ a: at(60, 80, 100), b: at(40) }, { a: at(100, 120) }, 105 * SECOND);
  expect(schedule).toEqual({ a: at(80, 100, 120) });
});
