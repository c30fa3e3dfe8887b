import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { gate, GATE, PAUSE, rollout, Shop } from "./scenes.ts";

// Each is a fault that was reported against Argo Rollouts, under that number.

it("4390: a replaced canary keeps its pods while a weighted Service selects it", async () => {
  const shop = await Shop.running(rollout({ steps: [{ setWeight: 30 }, PAUSE] }, { replicas: 10 }));
  const { workload, world } = shop;
  await shop.pausedOn("v2");
  Object.assign(workload.readyLimit, { v1: 0, v3: 0 });
  await shop.release("v3");
  await world.pass(2 * MINUTE);
  expect(workload.shares()).toEqual({ v1: 70, v2: 30 });
  expect(workload.pods.v2).toBe(3);

  workload.readyLimit.v1 = 9;
  await world.pass(MINUTE);
  expect(workload.shares()).toEqual({ v1: 100 });
  expect(workload.pods.v2).toBeUndefined();

  delete workload.readyLimit.v3;
  await shop.reaches("Paused");
  await world.pass(10 * SECOND);
  expect(workload.shares()).toEqual({ v1: 70, v3: 30 });
  expect(workload.pods).toEqual({ v1: 10, v3: 3 });
});

it("3372: stable grows before it takes back the traffic of a replaced canary", async () => {
  const canary = { steps: [{ setWeight: 75 }, PAUSE], dynamicStableScale: true };
  const shop = await Shop.running(rollout(canary, { replicas: 4 }));
  const { workload, world } = shop;
  await shop.pausedOn("v2");
  await world.pass(10 * SECOND);
  expect(workload.pods).toEqual({ v1: 1, v2: 3 });

  workload.startUp = 2 * MINUTE;
  workload.readyLimit.v3 = 0;
  await shop.release("v3");
  await world.pass(MINUTE);
  expect(workload.pods).toMatchObject({ v1: 4, v2: 3 });
  expect(workload.shares()).toEqual({ v1: 25, v2: 75 });
  await world.pass(2 * MINUTE);
  expect(workload.shares()).toEqual({ v1: 100 });
});

it("3941: a rollback leaves the traffic where it is until the old version can carry it", async () => {
  const shop = await Shop.running(rollout({}, { replicas: 10, rollbackWindow: { revisions: 2 } }));
  await shop.rollOut("v2");
  shop.workload.readyLimit.v1 = 1;
  await shop.release("v1");
  await shop.world.pass(5 * MINUTE);
  expect(shop.workload.shares()).toEqual({ v2: 100 });

  delete shop.workload.readyLimit.v1;
  await shop.reaches("Healthy");
  expect(shop.workload.shares()).toEqual({ v1: 100 });
});

it.each([false, true])(
  "1718: the new version's share never falls (dynamic: %s)",
  async (dynamicStableScale) => {
    const shop = await Shop.running(rollout({ dynamicStableScale }));
    await shop.rollOut("v2");
    const shares = shop.workload.traffic.map(({ v2 = 0 }) => v2);
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect([...new Set(shares)]).toEqual([0, 20, 100]);
  },
);

it("4479: an analysis that only failed is not Successful for being stopped", async () => {
  const manifest = rollout({ analysis: GATE });
  const shop = await Shop.running(manifest, gate({ interval: "10s", failureLimit: 50 }));
  shop.prometheus.answer = 0;
  await shop.pausedOn("v2");
  await shop.steer("abort");
  await shop.world.settle();
  expect(await shop.analysisRuns()).toMatchObject([{ status: { phase: "Inconclusive" } }]);
});

it("3850: an inconclusive background analysis outlasts a timed pause", async () => {
  const steps = [{ setWeight: 20 }, { pause: { duration: "1m" } }, { setWeight: 60 }, PAUSE];
  const template = gate({ interval: "10s", failureCondition: "result[0] < 0.5" });
  const shop = await Shop.running(rollout({ steps, analysis: GATE }), template);
  shop.prometheus.script = [1, 1, 0.7];
  await shop.pausedOn("v2");
  await shop.world.pass(10 * MINUTE);
  expect(await shop.status()).toMatchObject({ phase: "Paused", currentStepIndex: 1 });
  expect(shop.workload.weights()).toEqual([80, 20]);

  await shop.promote();
  expect(await shop.reaches("Paused")).toMatchObject({
    currentStepIndex: 3,
    canary: { currentBackgroundAnalysisRunStatus: { status: "Running" } },
  });
});

it("1466: five empty answers abort, naming the query and saying that it matched nothing", async () => {
  const steps = [{ setWeight: 20 }, { analysis: GATE }];
  const shop = await Shop.running(rollout({ steps }), gate());
  shop.prometheus.answer = [];
  await shop.release("v2");
  const { message, abort } = await shop.reaches("Degraded");
  expect([abort, shop.prometheus.queries.length]).toEqual([true, 5]);
  expect(message).toMatch(/matched nothing.*success_rate/);
});

it("3774: each abort gets its full delay, though a write to the ReplicaSet conflicts", async () => {
  const shop = await Shop.running();
  const { workload, world } = shop;
  await shop.pausedOn("v2");
  await shop.steer("abort");
  await world.pass(20 * SECOND);

  workload.refuse = ({ plural }) => (plural === "replicasets" ? 409 : undefined);
  await shop.steer("retry");
  await world.pass(5 * SECOND);
  await shop.steer("abort");
  await world.pass(SECOND);
  workload.refuse = () => undefined;
  await world.pass(27 * SECOND);
  expect(workload.pods).toEqual({ v1: 5, v2: 1 });
  await world.pass(10 * SECOND);
  expect(workload.pods).toEqual({ v1: 5 });
});
