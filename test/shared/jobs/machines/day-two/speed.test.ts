import { beforeAll, expect, it } from "vitest";
import { HOUR } from "../../../../../shared/runtime/clock.ts";
import { build, HEALING_GOAL, SETTINGS, TIMEOUTS } from "../../../../bench/day-two-steps.ts";
import { timeHealing, timeRoll, untilWhole, type Site } from "../../../../bench/day-two-steps.ts";
import { rollFloor } from "../../../../bench/roll-floor.ts";
import { worldWithMachines } from "../../../../support/machines.ts";
import type { World } from "../../../../support/world.ts";

// The benchmark's goals on the virtual clock, where only Slipway's waits and requests show.

/** Set it to print the figures that docs/benchmark.md has. */
const ASKED = process.env["SLIPWAY_BENCH_WORKERS"];
const WORKERS = Number(ASKED ?? 3);

let world: World;
let site: Site;

beforeAll(async () => {
  world = await worldWithMachines(SETTINGS);
  world.subscribeToEvents();
  const headers = { authorization: `Bearer ${world.azure.issueToken("someone-else")}` };
  site = {
    api: world.api,
    speed: 1,
    now: () => world.clock.now(),
    pass: (duration) => world.pass(duration),
    vms: () => world.clusters.vms(),
    requests: () => world.azure.requests(),
    post: (url) => world.azure.handle({ method: "POST", url, headers }),
  };
  await build(site, WORKERS);
}, HOUR);

it(
  `rolls 3 + ${WORKERS} machines within 1.1 times the forced waits`,
  { timeout: HOUR },
  async () => {
    const calls = { arm: 0, bus: 0, table: 0, outbound: 0 };
    world.intercept = ({ target }, proceed) => {
      calls[target] += 1;
      return proceed();
    };
    const time = await timeRoll(site, WORKERS);
    const floor = rollFloor(3, WORKERS);
    if (ASKED) console.log({ time, ...floor, ...calls });

    expect(time / floor.ordered).toBeGreaterThanOrEqual(1);
    expect(time / floor.ordered).toBeLessThanOrEqual(1.1);
  },
);

it.each([
  ["worker", TIMEOUTS.usual],
  ["control-plane", TIMEOUTS.shortest],
] as const)(
  "starts to replace a %s machine within 90 s of a %i ms timeout",
  async (role, timeout) => {
    const { victim, machine, vm } = await timeHealing(site, role, timeout);
    if (ASKED) console.log({ role, timeout, machine, vm });

    expect(vm).toBeLessThanOrEqual(HEALING_GOAL);
    await untilWhole(site, WORKERS, [victim]);
  },
);
