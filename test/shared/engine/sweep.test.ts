import { describe, expect, it } from "vitest";
import { nextResync } from "../../../shared/engine/runs/schedule.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster, identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();

async function converged(settings = {}) {
  const world = new World(settings);
  await world.api.apply(identity(), demo);
  await world.settle();
  return world;
}

async function resyncs(world: World) {
  return (await world.api.runs(demo)).filter(({ trigger }) => trigger === "Resync");
}

describe("the timer", () => {
  it.each([
    [{}, 6],
    [{ SLIPWAY_RESYNC_INTERVAL: "20m" }, 3],
  ])("with %o starts %i resyncs an hour, past empty pages", async (settings, count) => {
    const world = await converged(settings);
    world.tables.objects.emptyPages = true;
    world.tables.index.emptyPages = true;
    await world.pass(60 * MINUTE);

    expect(await resyncs(world)).toHaveLength(count);
  });

  it("makes one query, which scans one row, while nothing is due", async () => {
    const world = await converged({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
    await world.pass(15 * MINUTE);
    const scanned = () => world.tables.objects.scanned + world.tables.index.scanned;
    const before = scanned();
    const calls: string[] = [];
    world.intercept = ({ label }, proceed) => (calls.push(label), proceed());
    await world.pass(MINUTE);

    expect(calls).toEqual([expect.stringContaining('"partition":"due"')]);
    expect(scanned() - before).toBe(1);
  });

  it("does not write a status that has not changed", async () => {
    const world = await converged();
    const before = await world.api.get(demo);
    await world.pass(20 * MINUTE);

    expect(await resyncs(world)).toHaveLength(2);
    expect(await world.api.get(demo)).toEqual(before);
  });

  it("keeps a bounded history", async () => {
    const world = await converged();
    await world.pass(400 * MINUTE);

    expect(await world.api.runs(demo)).toHaveLength(30);
  });

  it("spreads a fleet that was created at once evenly over the interval", () => {
    const now = Date.UTC(2030, 0, 1);
    const perMinute = Array.from({ length: 10 }, () => 0);
    for (let index = 0; index < 5000; index += 1) {
      const key = { group: "g", kind: "K", namespace: "n", name: `cluster-${index}` };
      perMinute[Math.floor((nextResync(key, now, 10 * MINUTE) - now - 1) / MINUTE)]! += 1;
    }

    expect(Math.min(...perMinute)).toBeGreaterThan(430);
    expect(Math.max(...perMinute)).toBeLessThan(570);
  });
});
