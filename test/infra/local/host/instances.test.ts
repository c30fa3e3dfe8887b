import { expect, test } from "vitest";
import { alwaysReadyIn } from "../../../../infra/local/host/always-ready.ts";
import { Instances } from "../../../../infra/local/host/instances.ts";

const MODEL = { coldStart: 10, idleLimit: 30, alwaysReady: ["ready"] };

test.each([
  ["calls during a cold start share it", "begin a 0, begin a 4, begin a 11", [10, 6, 0]],
  ["each function starts separately", "begin a 0, begin b 20", [10, 10]],
  ["a function stays warm for a while", "begin a 0, end a 12, begin a 41", [10, 0]],
  ["and then goes cold", "begin a 0, end a 12, begin a 42", [10, 10]],
  ["a running call keeps it warm", "begin a 0, begin a 10, end a 12, begin a 99", [10, 0, 0]],
  ["a start goes on when its call is given up", "begin a 0, end a 1, begin a 39", [10, 0]],
  ["an always-ready function never waits", "begin ready 0, end ready 1, begin ready 99", [0, 0]],
])("%s", (_, script, waits) => {
  const instances = new Instances(MODEL);
  const seen = [];
  for (const step of script.split(", ")) {
    const [action, name = "", time] = step.split(" ");
    if (action === "begin") seen.push(instances.begin(name, Number(time)).wait);
    else instances.end(name, Number(time));
  }
  expect(seen).toEqual(waits);
});

test("the deployment's variables choose the always-ready functions", () => {
  expect(alwaysReadyIn({})).toEqual([]);
  const both = {
    SLIPWAY_ALWAYS_READY: "true",
    SLIPWAY_ALWAYS_READY_FUNCTIONS: "commands, rollout-step,",
  };
  expect(alwaysReadyIn(both)).toEqual(["http", "commands", "rollout-step"]);
  expect(() => alwaysReadyIn({ SLIPWAY_ALWAYS_READY: "http" })).toThrow("Use true or false");
});
