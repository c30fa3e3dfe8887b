// docs/benchmark.md lists these ceilings. Change the two together.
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
    if (target === "table" && !label.includes("rowRange")) cost.table += 1;
    return proceed();
  };
  await work();
  return cost;
}

type Cost = Awaited<ReturnType<typeof costOf>>;

function expectAtMost(cost: Cost, ceiling: Cost) {
  for (const what of ["arm", "messages", "table"] as const) {
    expect(cost[what], what).toBeGreaterThan(0);
    expect(cost[what], what).toBeLessThanOrEqual(ceiling[what]);
  }
}

it("builds the default network in 23 s, within its ceilings", async () => {
  const world = await built();
  const began = world.clock.now();
  const cost = await costOf(world, () => applied(world, demo));

  expectAtMost(cost, { arm: 55, messages: 42, table: 320 });
  expect(Date.parse((await world.api.runs(demo))[0]!.finishedAt) - began).toBe(23_000);
});

it("asks for a subscription's regions once, not for each network", async () => {
  const world = await built();
  const first = await costOf(world, () => applied(world, demo));
  await world.pass(MINUTE);
  const second = await costOf(world, () => applied(world, azureCluster("second")));
  expect(second.arm).toBeLessThan(first.arm);
});

it("resyncs an idle network in one phase", async () => {
  const world = await built(demo);
  await world.pass(10 * MINUTE);
  const cost = await costOf(world, () => world.pass(10 * MINUTE));

  expectAtMost(cost, { arm: 9, messages: 2, table: 22 });
  expect((await world.api.runs(demo))[0]).toMatchObject({
    trigger: "Resync",
    outcome: "Succeeded",
    phases: [{ name: "resource-group" }],
  });
});

it("checks a network on request with one read of each top-level resource", async () => {
  const world = await built(demo);
  await world.pass(MINUTE);
  expectAtMost(await costOf(world, () => reconciled(world)), { arm: 9, messages: 10, table: 62 });
});

it("deletes the default network within its ceilings", async () => {
  const world = await built(demo);
  await world.pass(MINUTE);
  expectAtMost(await costOf(world, () => deleted(world)), { arm: 33, messages: 27, table: 210 });
});
