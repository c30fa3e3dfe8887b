import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { cold, isCurrent, timed, warmingAtRest } from "./cold-world.ts";

const demo = azureCluster();

function create(world: World) {
  return timed(
    world,
    () => world.api.apply(demo),
    () => isCurrent(world, demo),
  );
}

it.each([
  { coldStart: 3, goal: 40 },
  { coldStart: 10, goal: 50 },
  { coldStart: 30, goal: 75 },
  { coldStart: 120, goal: 200 },
])("builds a network in $goal s if a cold start takes $coldStart s", async (each) => {
  const world = await World.withIdentity({}, cold(each.coldStart));

  expect(await create(world)).toBeLessThanOrEqual(each.goal);
  expect(Math.max(...world.platform!.coldStarts.values())).toBe(1);
  expect(world.bus.warmUps.length).toBeLessThanOrEqual(each.coldStart < 120 ? 112 : 154);
  expect(world.logs.filter((line) => /warm|"warn"|TimedOut/.test(line))).toEqual([]);
});

describe("no warm-up is sent for a network that is", () => {
  const refusal = { kind: "error", method: "PUT", path: "demo-vnet", times: "always" } as const;

  it("idle, or applied again with no change", async () => {
    const world = await World.withIdentity();
    await world.api.apply(demo);
    expect(await warmingAtRest(world)).toEqual([]);

    const before = world.bus.warmUps.length;
    await world.api.apply(demo);
    await world.settle();
    expect(world.bus.warmUps).toHaveLength(before);
  });

  it.each([403, 500])("failing with a %i", async (status) => {
    const world = await World.withIdentity();
    world.azure.addFault({ ...refusal, status, code: "Refused" });
    await world.api.apply(demo);
    expect(await warmingAtRest(world)).toEqual([]);
  });

  it("paused", async () => {
    const world = await World.withIdentity();
    const annotations = { ...demo.metadata.annotations, "cluster.x-k8s.io/paused": "true" };
    await world.api.apply(azureCluster("demo", {}, { annotations }));
    await world.pass(11 * MINUTE);
    expect(world.bus.warmUps).toEqual([]);
  });

  it("built with SLIPWAY_WARM_UPS=false", async () => {
    const world = await World.withIdentity({ SLIPWAY_WARM_UPS: "false" });
    await world.api.apply(demo);
    await world.pass(1000);
    expect(world.bus.sent).not.toEqual([]);
    expect(world.bus.warmUps).toEqual([]);
  });
});
