import { expect, it, onTestFinished } from "vitest";
import { AKS_DURATIONS } from "../../../../infra/local/arm/simulator.ts";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { aksCluster, worldWithAks } from "../../../support/aks.ts";
import { built } from "./control-plane/scenes.ts";

// docs/benchmark.md has the figures that this prints.
it.for([
  { takes: 200, requests: 18 },
  { takes: 250, requests: 27 },
  { takes: 289, requests: 33 },
  { takes: 384, requests: 44 },
  { takes: 450, requests: 51 },
  { takes: 600, requests: 63 },
])("is Ready within 1.05 times a create of $takes s", async ({ takes, requests }) => {
  const usual = AKS_DURATIONS.createCluster;
  onTestFinished(() => void (AKS_DURATIONS.createCluster = usual));
  AKS_DURATIONS.createCluster = takes;
  const world = await worldWithAks();
  const demo = aksCluster();
  const began = world.clock.now();
  await world.api.apply(...demo);
  await world.until(() => world.api.isReady(demo.cluster));
  const time = (world.clock.now() - began) / SECOND;
  await world.settle();

  console.log(`AKS takes ${takes} s: Ready in ${time} s, ${world.requestsSince().length} requests`);
  expect(time).toBeGreaterThanOrEqual(takes);
  expect(time).toBeLessThanOrEqual(1.05 * takes);
  expect(world.requestsSince().length).toBeLessThanOrEqual(requests);
});

// docs/costs.md works out the monthly cost from these counts.
it.for([
  { api: "aso", arm: 3 },
  { api: "managed", arm: 4 },
] as const)("takes $arm ARM requests a resync with the $api API", async ({ api, arm }) => {
  const { world } = await built({ api });
  await world.pass(11 * MINUTE);
  const calls = { arm: 0, bus: 0, table: 0, outbound: 0 };
  world.intercept = ({ target }, proceed) => {
    calls[target] += 1;
    return proceed();
  };
  await world.pass(HOUR);

  const [resyncs, timerQueries] = [6, 60];
  expect(calls).toMatchObject({ arm: resyncs * arm, bus: resyncs * 7, outbound: resyncs });
  expect(calls.table - timerQueries).toBeLessThanOrEqual(resyncs * 130);
});
