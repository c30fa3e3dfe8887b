// docs/performance.md works out its prices from these counts. Change the two together.
import { expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { applied, built, deleted, demo, reconciled } from "./scenes.ts";

/** Each message is also a function call. The timer's own query is not any one cluster's. */
async function costOf(world: World, work: () => Promise<unknown>) {
  const cost = { arm: 0, messages: 0, table: 0 };
  world.intercept = ({ target, label }, proceed) => {
    if (target === "arm") cost.arm += 1;
    if (target === "bus") cost.messages += 1;
    if (target === "table" && !label.includes("dueBy")) cost.table += 1;
    return proceed();
  };
  await work();
  return cost;
}

it("builds the default network in 27 s, at a known cost", async () => {
  const world = await built();
  const began = world.clock.now();
  const cost = await costOf(world, () => applied(world, demo));

  expect(cost).toEqual({ arm: 50, messages: 38, table: 289 });
  expect(Date.parse((await world.api.runs(demo))[0]!.finishedAt) - began).toBe(27_000);
});

it("asks for a subscription's regions once, not for each network", async () => {
  const world = await built(demo);
  await world.pass(MINUTE);
  expect((await costOf(world, () => applied(world, azureCluster("second")))).arm).toBe(49);
});

it("resyncs an idle network in one phase", async () => {
  const world = await built(demo);
  await world.pass(10 * MINUTE);
  const cost = await costOf(world, () => world.pass(10 * MINUTE));

  expect(cost).toEqual({ arm: 9, messages: 2, table: 20 });
  expect((await world.api.runs(demo))[0]).toMatchObject({
    trigger: "Resync",
    outcome: "Succeeded",
    phases: [{ name: "resource-group" }],
  });
});

it("checks a network on request with one read of each top-level resource", async () => {
  const world = await built(demo);
  await world.pass(MINUTE);
  expect(await costOf(world, () => reconciled(world))).toEqual({ arm: 9, messages: 9, table: 56 });
});

it("deletes the default network at a known cost", async () => {
  const world = await built(demo);
  await world.pass(MINUTE);
  expect(await costOf(world, () => deleted(world))).toEqual({ arm: 30, messages: 24, table: 191 });
});
