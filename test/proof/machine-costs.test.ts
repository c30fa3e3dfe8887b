import { expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../shared/runtime/clock.ts";
import { machineChains } from "../bench/machine-floor.ts";
import { ADDON_LABELS, usualAddons } from "../bench/usual-addons.ts";
import { wholeCluster, worldWithMachines } from "../support/machines.ts";
import type { World } from "../support/world.ts";
import { MachineScenario } from "./machine-scenario.ts";

// The benchmark's goals on the virtual clock, where only Slipway's waits and requests show.

/** docs/benchmark.md has the figures for 100, which take minutes. */
const WORKERS = Number(process.env["SLIPWAY_BENCH_WORKERS"] ?? 12);
const FEW = Math.max(4, WORKERS / 10);
const RESYNC = 10 * MINUTE;

it.each([1, 3])("joins %i + 3 machines within 1.1 times the floor", async (controlPlanes) => {
  const { floor } = (await machineChains())(controlPlanes).ordered;
  const world = await worldWithMachines();
  const began = world.clock.now();
  await world.api.apply(...wholeCluster({ controlPlanes, workers: 3 }));
  const joined = () => world.clusters.vms().filter(({ state }) => state === "Joined");
  await world.until(() => joined().length === controlPlanes + 3);

  const time = world.clock.now() - began;
  expect(time).toBeGreaterThanOrEqual(floor);
  expect(time / floor).toBeLessThanOrEqual(1.1);
});

it(`costs no more for each of ${WORKERS} workers than of ${FEW}`, { timeout: HOUR }, async () => {
  const [small, large] = [await costsOf(FEW), await costsOf(WORKERS)];
  if (process.env["SLIPWAY_BENCH_WORKERS"]) console.log({ [FEW]: small, [WORKERS]: large });

  for (const step of ["build", "removal"] as const) {
    for (const target of ["arm", "bus", "table"] as const) {
      const each = large[step][target] / WORKERS;
      expect(each, `${step}: ${target}`).toBeLessThanOrEqual(small[step][target] / FEW);
    }
  }
  expect(large.resync.arm).toBeLessThanOrEqual(25);
  expect(large.resync.bus).toBeLessThanOrEqual(12);
});

it("reads no Machine when a Cluster is woken while its workers go", async () => {
  const readsWith = async (workers: number) => {
    const scenario = await MachineScenario.start();
    const { world } = scenario;
    const demo = scenario.ask({ controlPlanes: 1, workers });
    await world.api.apply(...demo);
    await world.until(() => world.clusters.vms().length === 1 + workers);
    await world.pass(10 * SECOND);
    await world.api.delete(demo.cluster);
    await world.pass(SECOND / 2);
    // So that only the Cluster's run is counted.
    world.bus.loseMessages();
    const { table } = await count(world, async () => {
      await world.api.reconcile(demo.cluster);
      await world.pass(SECOND / 10);
    });
    expect(world.bus.sent.at(-1)).toMatchObject({ body: { key: { kind: "Cluster" } } });
    return table;
  };

  expect(await readsWith(4)).toBe(await readsWith(1));
});

async function costsOf(workers: number) {
  const scenario = await MachineScenario.start({ resyncs: true });
  const { world } = scenario;
  const demo = scenario.ask({ controlPlanes: 3, workers }, { labels: ADDON_LABELS });
  const build = await count(world, async () => {
    await world.api.apply(...usualAddons(), ...demo);
    await world.until(async () => (await scenario.readiness(demo.cluster))?.status === "True");
  });
  expect(world.requestsSince().filter(({ status }) => status === 429)).toEqual([]);
  await world.pass(2 * RESYNC);
  const resync = await count(world, () => world.pass(RESYNC));
  const removal = await count(world, async () => {
    await world.api.delete(demo.cluster);
    await world.until(async () => !(await scenario.stored(demo.cluster)));
  });

  expect(world.logs.filter((line) => line.includes("TimedOut"))).toEqual([]);
  expect(scenario.violations).toEqual([]);
  return { build, resync, removal };
}

async function count(world: World, work: () => Promise<void>) {
  const calls = { arm: 0, bus: 0, table: 0, outbound: 0 };
  const began = world.clock.now();
  world.intercept = ({ target }, proceed) => {
    calls[target] += 1;
    return proceed();
  };
  await work();
  return { ...calls, seconds: Math.round((world.clock.now() - began) / 1000) };
}
