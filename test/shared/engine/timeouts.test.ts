import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();

describe("a phase timeout", () => {
  it("goes to the status with its operations kept, and is resumed with no second PUT", async () => {
    const world = await World.withIdentity({ SLIPWAY_PHASE_TIMEOUT: "10s" });
    world.azure.addFault({ kind: "delay", seconds: 6, method: "GET", path: "demo-node-nsg" });
    world.azure.addFault({ kind: "delay", seconds: 6, method: "PUT", path: "demo-node-nsg" });
    await world.api.apply(demo);
    const statuses: { conditions: object[]; longRunningOperationStates: { name: string }[] }[] = [];
    world.intercept = async ({ label }, proceed) => {
      const result = await proceed();
      if (label.startsWith("commit run")) statuses.push((await world.api.get(demo)).status);
      return result;
    };
    await world.settle();

    expect(statuses[0]?.conditions).toContainEqual(
      expect.objectContaining({ type: "SecurityGroupsReady", reason: "TimedOut" }),
    );
    expect(statuses[0]?.longRunningOperationStates.map(({ name }) => name)).toEqual([
      "demo-vnet",
      "demo-controlplane-nsg",
    ]);
    const [first, second] = (await world.api.runs(demo)).toReversed();
    expect(first?.outcome).toBe("TimedOut");
    expect(first?.phases.at(-1)).toMatchObject({ name: "security-groups", outcome: "TimedOut" });
    expect(second?.phases[0]?.name).toBe("security-groups");
    expect(await world.api.isReady(demo)).toBe(true);
    expect(world.writesSince()).toHaveLength(11);
  });

  it("that keeps happening does not starve the phases after it", async () => {
    const world = await World.withIdentity({ SLIPWAY_PHASE_TIMEOUT: "10s" });
    world.azure.addFault({ kind: "delay", seconds: 60, path: "SecurityGroups", times: "always" });
    await world.api.apply(demo);
    await world.pass(3 * MINUTE);

    expect(await world.api.condition(demo, "LoadBalancersReady")).toMatchObject({ status: "True" });
    expect(await world.api.condition(demo)).toMatchObject({ status: "False", reason: "TimedOut" });

    world.azure.clearFaults();
    await world.until(() => world.api.isReady(demo), 10 * MINUTE);
  });
});

describe("a run timeout", () => {
  it("keeps the progress made, so that a slow Azure only takes more runs", async () => {
    const platform = { latency: { arm: 3 * SECOND } };
    const world = await World.withIdentity({ SLIPWAY_RUN_TIMEOUT: "30s" }, { platform });
    await world.api.apply(demo);
    await world.until(() => world.api.isReady(demo));

    const timedOut = (await world.api.runs(demo)).find(({ outcome }) => outcome === "TimedOut");
    expect(timedOut?.phases.at(-1)?.message).toBe("the run did not finish within 30 s");
    expect(world.writesSince()).toHaveLength(11);
  });

  it("is not used up by time in a queue", async () => {
    const world = await World.withIdentity({ SLIPWAY_RUN_TIMEOUT: "30s" });
    world.bus.copies = () => [20 * SECOND];
    await world.api.apply(demo);
    await world.until(() => world.api.isReady(demo));

    expect((await world.api.runs(demo)).map(({ outcome }) => outcome)).not.toContain("TimedOut");
  });

  it("is not used up by the queue time of a step whose worker died", async () => {
    const world = await World.withIdentity({ SLIPWAY_RUN_TIMEOUT: "2m" });
    world.bus.copies = () => [100 * SECOND];
    world.intercept = ({ target }, proceed) => {
      if (target !== "arm") return proceed();
      world.bus.copies = () => [0];
      world.intercept = (_, later) => later();
      world.crash();
      return proceed();
    };
    await world.api.apply(demo);
    await world.until(() => world.api.isReady(demo), 10 * MINUTE);

    expect((await world.api.runs(demo)).map(({ outcome }) => outcome)).not.toContain("TimedOut");
  });

  it("ends a run whose phase kills every worker that takes it", async () => {
    const world = await World.withIdentity({ SLIPWAY_RUN_TIMEOUT: "2m" });
    world.intercept = ({ target }, proceed) => {
      if (target === "arm") world.crash();
      return proceed();
    };
    await world.api.apply(demo);
    await world.until(async () => (await world.api.runs(demo)).length > 0, 5 * MINUTE);

    expect(await world.api.runs(demo)).toMatchObject([{ outcome: "TimedOut" }]);
  });
});

describe("a call timeout", () => {
  it.each(["before", "after"] as const)(
    "on a write that hangs %s it takes effect is settled by reading, not by writing again",
    async (when) => {
      const world = await World.withIdentity();
      world.azure.addFault({ kind: "delay", seconds: 40, method: "PUT", path: "demo-vnet", when });
      await world.api.apply(demo);
      await world.settle();

      expect(await world.api.isReady(demo)).toBe(true);
      expect(world.writesSince()).toHaveLength(11);
    },
  );
});

describe("an error", () => {
  const refusal = { kind: "error", method: "PUT", path: "demo-vnet", times: "always" } as const;
  const attempts = (world: World) => world.writesSince().filter((each) => each === "PUT demo-vnet");

  it("that is minor shows the resource, code and request id, and is retried ever more slowly", async () => {
    const world = await World.withIdentity();
    world.azure.addFault({ ...refusal, status: 500, code: "InternalServerError" });
    await world.api.apply(demo);
    await world.pass(MINUTE);

    expect(await world.api.condition(demo)).toMatchObject({
      severity: "Warning",
      message: expect.stringMatching(
        /^VNet demo-vnet: InternalServerError: .*request id [\w-]{36}/,
      ),
    });
    expect(attempts(world).length).toBeGreaterThanOrEqual(5);
    expect(attempts(world).length).toBeLessThanOrEqual(7);
  });

  it("that is severe waits for the resync, and stops nothing that is independent", async () => {
    const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
    world.azure.addFault({ ...refusal, status: 403, code: "AuthorizationFailed" });
    await world.api.apply(demo);
    await world.pass(30 * MINUTE);

    expect(attempts(world)).toHaveLength(1);
    expect(await world.api.condition(demo)).toMatchObject({ reason: "Failed", severity: "Error" });
    expect(await world.api.condition(demo, "LoadBalancersReady")).toMatchObject({ status: "True" });
  });

  it("that is severe and has a Retry-After stays in view, and quiet, through a wake-up", async () => {
    const world = await World.withIdentity();
    world.azure.addFault({
      kind: "error",
      status: 403,
      code: "AuthorizationFailed",
      retryAfter: 300,
    });
    await world.api.apply(demo);
    await world.pass(SECOND);
    await world.api.reconcile(demo);
    await world.pass(MINUTE);

    expect(await world.api.runs(demo)).toHaveLength(2);
    expect((await world.api.condition(demo))?.message).toContain("AuthorizationFailed");
    await world.until(() => world.api.isReady(demo), 5 * MINUTE);
  });

  it("from the table in mid-phase only delays the run", async () => {
    const world = await World.withIdentity();
    let failures = 0;
    world.intercept = ({ label }, proceed) =>
      /^put [0-9a-f]{64}/.test(label) && ++failures <= 3
        ? Promise.reject(new Error("the table is unwell"))
        : proceed();
    await world.api.apply(demo);
    await world.settle();

    expect(await world.api.isReady(demo)).toBe(true);
    expect(await world.api.events(demo)).toContainEqual(
      expect.objectContaining({ reason: "InternalError", count: 3 }),
    );
  });
});
