import { expect, test } from "vitest";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import { RESOURCE_EVENTS } from "../../../../shared/azure/drift-events.ts";
import { identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

test("in the World, messages share a cold start, and their function goes cold after 30 s", async () => {
  const world = new World({}, { platform: { coldStart: 10 * SECOND } });
  const began = world.clock.now();
  for (const gap of [4, 35, 31, 11]) {
    await world.bus.send(RESOURCE_EVENTS, []);
    await world.pass(gap * SECOND);
  }
  const { calls, coldStarts, peakBusOperations } = world.platform!;
  const starts = calls.filter(({ name }) => name === RESOURCE_EVENTS);
  expect(starts.map(({ startedAt }) => (startedAt - began) / SECOND)).toEqual([10, 10, 39, 80]);
  expect(coldStarts).toEqual(new Map([[RESOURCE_EVENTS, 2]]));
  // Two receives and two settles.
  expect(peakBusOperations).toBe(4);
});

test("a user pays the API's cold start and each table call, and an observer neither", async () => {
  const platform = { coldStart: 10 * SECOND, coldHttp: true, latency: { table: 10 } };
  const world = new World({}, { platform });
  const began = world.clock.now();
  let reads = 0;
  await world.api.get(identity());
  expect(world.clock.now()).toBe(began);

  world.intercept = (_, proceed) => {
    reads += 1;
    return proceed();
  };
  await world.user.get(identity());
  expect(reads).toBeGreaterThan(0);
  expect(world.clock.now() - began).toBe(10 * SECOND + reads * 10);
});
