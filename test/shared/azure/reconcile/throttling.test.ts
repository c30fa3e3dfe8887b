import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster, identity, SUBSCRIPTION } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { built, demo } from "./scenes.ts";

const OTHER = "00000000-0000-4000-8000-000000000009";
const CALLS = {
  read: { method: "GET", path: "/routeTables/" },
  write: { method: "PUT", path: "/routeTables/" },
  poll: { method: "GET", path: "/operations/" },
};

async function untilThrottled(world: World) {
  await world.until(() => world.requestsSince().some(({ status }) => status === 429));
  return world.requestsSince().length;
}

describe("a throttled", () => {
  describe.each(["read", "write", "poll"] as const)("%s", (call) => {
    it.each(["seconds", "date", "none"] as const)(
      "with Retry-After as %s stops every call, across a restart and a wake-up, and loses nothing",
      async (format) => {
        const world = await built();
        world.azure.addFault({ kind: "throttle", retryAfter: 60, format, ...CALLS[call] });
        await world.api.apply(demo);
        const mark = await untilThrottled(world);

        world.crash();
        await world.api.reconcile(demo);
        await world.api.apply(azureCluster("late"));
        await world.pass(58 * SECOND);

        expect(world.requestsSince(mark)).toEqual([]);
        expect((await world.api.condition(demo))?.reason).toBe("Throttled");
        expect(JSON.stringify((await world.api.get(demo)).status)).not.toContain("Failed");
        await world.until(() => world.api.isReady(demo), 2 * MINUTE);
        await world.settle();
        const accepted = world
          .requestsSince()
          .filter(({ method, status }) => method === "PUT" && status < 300);
        expect(accepted).toHaveLength(22);
      },
    );
  });

  it("subscription holds back all fifty of its clusters", async () => {
    const world = await built();
    const fleet = Array.from({ length: 50 }, (_, index) => azureCluster(`fleet-${index}`));
    world.azure.addFault({ kind: "throttle", retryAfter: 120 });
    await world.api.apply(demo);
    const mark = await untilThrottled(world);

    await world.api.apply(...fleet);
    await world.pass(119 * SECOND);
    expect(world.requestsSince(mark)).toEqual([]);

    await world.pass(1.5 * SECOND);
    expect(world.portal.names().filter((name) => /^fleet-\d+$/.test(name))).toHaveLength(50);
  });

  it.each([
    ["subscription", { subscriptionID: OTHER }],
    ["identity", { identityRef: { name: "second" } }],
  ])("cluster does not hold back one with another %s", async (_, spec) => {
    const world = await built(identity({ clientID: OTHER }, "second"));
    world.azure.addFault({ kind: "throttle", retryAfter: 600, path: SUBSCRIPTION });
    await world.api.apply(demo);
    await untilThrottled(world);

    await world.api.apply(azureCluster("free", spec));
    await world.pass(MINUTE);

    expect(await world.api.isReady(azureCluster("free"))).toBe(true);
    expect(await world.api.isReady(demo)).toBe(false);
  });
});

describe("contention", () => {
  it.each([
    [429, "RetryableError"],
    [409, "AnotherOperationInProgress"],
  ])("(%d %s) delays only that resource", async (status, code) => {
    const world = await built();
    const path = "/pip-demo-apiserver";
    world.azure.addFault({ kind: "error", status, code, retryAfter: 90, method: "PUT", path });
    await world.api.apply(demo);
    await world.pass(MINUTE);
    await world.api.reconcile(demo);
    await world.pass(25 * SECOND);

    expect((await world.api.condition(demo, "SubnetsReady"))?.status).toBe("True");
    expect(world.portal.find("pip-demo-apiserver")).toBeUndefined();
    await world.pass(30 * SECOND);
    expect(await world.api.isReady(demo)).toBe(true);
  });
});

describe("a broken cluster", () => {
  it.each([
    { kind: "error", status: 500 },
    { kind: "error", status: 403 },
    { kind: "delay", seconds: 300 },
  ] as const)("does not slow another: %j", async (fault) => {
    const timeToReady = async (world: World) => {
      const start = world.clock.now();
      await world.api.apply(demo);
      await world.until(() => world.api.isReady(demo));
      return world.clock.now() - start;
    };
    const world = await built();
    world.azure.addFault({ ...fault, path: "/resourceGroups/broken/", times: "always" });
    await world.api.apply(azureCluster("broken"));

    expect(await timeToReady(world)).toBe(await timeToReady(await built()));
  });
});
