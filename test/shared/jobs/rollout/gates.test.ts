import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { KUBE_HOST } from "../../../support/kubeconfig.ts";
import { analysis, metric } from "./analysis/prometheus.ts";
import { gate, GATE, PAUSE, rollout, Shop } from "./scenes.ts";

const gated = (fields: object = { count: 3, interval: "5s" }, spec: object = {}) =>
  Shop.running(rollout({ steps: [{ setWeight: 20 }, { analysis: GATE }] }, spec), gate(fields));

const watched = (fields: object = {}) => {
  const steps = [{ setWeight: 20 }, { pause: { duration: "1m" } }];
  const manifest = rollout({ steps, analysis: { ...GATE, startingStep: 1 } });
  return Shop.running(manifest, gate({ interval: "10s", ...fields }));
};

describe("an analysis step", () => {
  it("lets a good release go on, and keeps its evidence", async () => {
    const shop = await gated();
    await shop.release("v2");
    const { history } = await shop.reaches("Healthy");
    expect(shop.prometheus.queries).toHaveLength(3);
    expect(history.slice(-2)).toMatchObject([
      { action: "Passed", step: 1, evidence: [expect.stringContaining("values [1], [1], [1]")] },
      { action: "Completed", revision: 2 },
    ]);
  });

  it("takes a bad one back at once, and shows the query, the values and the threshold", async () => {
    const shop = await gated();
    shop.prometheus.script = [1, 0.5];
    await shop.release("v2");
    await shop.world.until(() => shop.prometheus.queries.length === 2);
    await shop.world.until(() => shop.workload.weights()[1] === 0, 100);

    const { message } = await shop.reaches("Degraded");
    for (const part of ["success_rate", "[0.5]", "result[0] >= 0.9"])
      expect(message).toContain(part);
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 5 });
  });

  it("pauses when it is inconclusive, until a promote that goes on record", async () => {
    const shop = await gated({ failureCondition: "result[0] < 0.5" });
    shop.prometheus.answer = 0.7;
    const { pauseConditions } = await shop.pausedOn("v2");
    expect(pauseConditions).toMatchObject([{ reason: "InconclusiveAnalysisRun" }]);

    await shop.promote();
    expect((await shop.reaches("Healthy")).history.at(-2)).toMatchObject({
      action: "Promoted",
      by: expect.any(String),
      evidence: [expect.stringContaining("[0.7]")],
    });
  });

  it("gets hashes, fields of the Rollout and a cluster's template", async () => {
    const args = [
      { name: "new", valueFrom: { podTemplateHashValue: "Latest" } },
      { name: "old", valueFrom: { podTemplateHashValue: "Stable" } },
      { name: "app", valueFrom: { fieldRef: { fieldPath: "spec.selector.matchLabels['app']" } } },
    ];
    const shared = analysis("ClusterAnalysisTemplate", {
      args: args.map(({ name }) => ({ name })),
      metrics: [metric({}, { query: "{{args.app}} {{args.old}} {{ args.new }}" })],
    });
    const templates = [{ templateName: "gate", clusterScope: true }];
    const steps = [{ setWeight: 20 }, { analysis: { templates, args } }, PAUSE];
    const shop = await Shop.running(rollout({ steps }), shared);

    const { stableRS, currentPodHash } = await shop.pausedOn("v2");
    expect(shop.prometheus.queries[0]?.query).toBe(`shop ${stableRS} ${currentPodHash}`);
  });

  it("whose template is missing keeps all traffic from the canary until it comes", async () => {
    const shop = await Shop.running(rollout({ steps: [{ setWeight: 20 }, { analysis: GATE }] }));
    await shop.release("v2");
    expect((await shop.reaches("Degraded")).message).toBe(
      "spec.strategy.canary.steps[1].analysis: AnalysisTemplate default/gate does not exist; create it",
    );
    expect(shop.workload.pods).toEqual({ v1: 5 });
    await shop.world.api.apply(gate());
    await shop.reaches("Healthy");
  });

  it("leaves no more runs than the limit, and none once the Rollout has gone", async () => {
    const shop = await gated({}, { analysis: { successfulRunHistoryLimit: 2 } });
    for (const image of ["v2", "v3", "v4"]) {
      await shop.release(image);
      await shop.reaches("Healthy");
    }
    await shop.world.settle();
    expect(await shop.analysisRuns()).toMatchObject([
      { metadata: { name: "shop-3-step1-2" } },
      { metadata: { name: "shop-4-step1-3" } },
    ]);
    await shop.world.api.delete(shop.manifest);
    await shop.world.settle();
    expect(await shop.analysisRuns()).toEqual([]);
  });
});

describe("a background analysis", () => {
  it("starts at its step, and stops with the release", async () => {
    const shop = await watched();
    await shop.release("v2");
    await shop.world.until(() => shop.prometheus.queries.length > 0);
    expect(shop.workload.weights()).toEqual([80, 20]);
    await shop.reaches("Healthy");
    await shop.world.settle();
    expect(await shop.analysisRuns()).toMatchObject([{ spec: { terminate: true } }]);
  });

  it("aborts in the middle of a pause", async () => {
    const shop = await watched();
    shop.prometheus.script = [1, 1, 0];
    await shop.release("v2");
    await shop.reaches("Degraded", 30 * SECOND);
    expect(shop.workload.weights()).toEqual([100, 0]);
  });

  it.each([
    ["NaN", Number.NaN],
    ["no data", []],
    ["an expired token", { status: 401, body: "Unauthorized" }],
  ])("that meets %s holds a timed pause, though its limits are not reached", async (_, answer) => {
    const shop = await watched({ failureLimit: 100, consecutiveErrorLimit: 100 });
    shop.prometheus.answer = answer;
    await shop.pausedOn("v2");
    await shop.world.pass(3 * MINUTE);
    expect(shop.workload.weights()).toEqual([80, 20]);
    expect((await shop.status()).message).toContain("waiting for the background analysis");

    shop.prometheus.answer = 1;
    await shop.reaches("Healthy");
  });

  it.each([
    [[{ setWeight: 20 }, { pause: { duration: 5 } }], { interval: "1s", count: 3 }],
    [[{ pause: { duration: 5 } }, { setWeight: 20 }, { pause: { duration: 5 } }], {}],
  ])(
    "does not pass a canary on what it measured before there was traffic: %#",
    async (steps, fields) => {
      const shop = await Shop.running(rollout({ steps, analysis: GATE }), gate(fields));
      shop.workload.startUp = 30 * SECOND;
      shop.prometheus.answer = () => (shop.workload.shares().v2 ? 0 : 1);
      await shop.release("v2");
      expect(await shop.reaches("Degraded")).toMatchObject({ abort: true });
    },
  );

  it.each([
    [[{ pause: { duration: 5 } }], 0],
    [[{ setWeight: 20 }, { setWeight: 100 }, PAUSE], 20],
  ])("with an expired token lets the weight rise no further: %j", async (steps, most) => {
    const shop = await Shop.running(rollout({ steps, analysis: GATE }), gate({ interval: "5s" }));
    shop.prometheus.answer = { status: 401, body: "Unauthorized" };
    await shop.release("v2");
    await shop.reaches("Degraded");
    expect(Math.max(...shop.workload.traffic.map(({ v2 = 0 }) => v2))).toBe(most);
  });

  it("must measure again after an outage of Slipway, before the pause counts as over", async () => {
    const shop = await watched();
    const { world, workload, prometheus } = shop;
    await shop.pausedOn("v2");
    await world.pass(15 * SECOND);
    world.intercept = () => new Promise(() => {});
    prometheus.answer = "hang";
    await world.pass(10 * MINUTE);

    world.intercept = (_, proceed) => proceed();
    world.crash();
    await shop.reaches("Degraded");
    expect(Math.max(...workload.traffic.map(({ v2 = 0 }) => v2))).toBe(20);
  });
});

describe("steering", () => {
  const twoPauses = () => Shop.running(rollout({ steps: [{ setWeight: 20 }, PAUSE, PAUSE] }));

  it("a repeated promote skips no gate, whether it comes at once or late", async () => {
    const shop = await twoPauses();
    await shop.pausedOn("v2");
    await Promise.all([1, 2].map(() => shop.ask("promote", { revision: 2, step: 1 })));
    expect(await shop.reaches("Paused")).toMatchObject({ currentStepIndex: 2 });

    const late = await shop.ask("promote", { revision: 2, step: 1 });
    expect([late.status, late.body.message]).toEqual([409, expect.stringContaining("step 2")]);
    await shop.pausedOn("v3");
    expect((await shop.ask("promote", { revision: 2, step: 1 })).status).toBe(409);
    expect((await shop.ask("promote", { revision: 2, full: true })).status).toBe(409);
  });

  it("a promote that waits while the template changes does nothing to the new one", async () => {
    const shop = await twoPauses();
    await shop.pausedOn("v2");
    const { world } = shop;
    world.intercept = (effect, proceed) =>
      effect.target === "bus" ? Promise.resolve() : proceed();
    await shop.promote({ full: true });
    await shop.release("v3");
    world.intercept = (_, proceed) => proceed();
    expect(await shop.reaches("Paused")).toMatchObject({ revision: 3, currentStepIndex: 1 });
  });

  it("only a full promote skips a running analysis", async () => {
    const shop = await gated({ count: 100, interval: "1m" });
    await shop.release("v2");
    await shop.world.until(() => shop.prometheus.queries.length > 0);
    expect((await shop.ask("promote", { revision: 2, step: 1 })).status).toBe(409);
    await shop.promote({ full: true });
    await shop.reaches("Healthy", MINUTE);
  });

  it("an abort does not wait for a query that hangs, and no promote undoes it", async () => {
    const shop = await gated();
    shop.prometheus.answer = "hang";
    await shop.release("v2");
    await shop.world.until(() => shop.prometheus.queries.length > 0);
    await shop.steer("abort");
    await shop.world.until(() => shop.workload.weights()[1] === 0, 100);

    await shop.reaches("Degraded");
    expect((await shop.ask("promote", { revision: 2, full: true })).status).toBe(409);
    shop.prometheus.answer = 1;
    await shop.steer("retry");
    await shop.reaches("Healthy");
  });

  it("edited steps do not undo an abort", async () => {
    const shop = await twoPauses();
    await shop.pausedOn("v2");
    await shop.steer("abort");
    await shop.reaches("Degraded");
    await shop.patch({ strategy: { canary: { steps: [{ setWeight: 50 }] } } });
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 5 });
  });

  it("an abort is kept while the cluster is down", async () => {
    const shop = await twoPauses();
    await shop.pausedOn("v2");
    const cluster = shop.world.hosts.get(KUBE_HOST)!;
    shop.world.hosts.delete(KUBE_HOST);
    await shop.steer("abort");
    expect((await shop.reaches("Degraded")).message).toContain("cannot reach");
    await shop.world.pass(10 * MINUTE);
    shop.world.hosts.set(KUBE_HOST, cluster);
    await shop.world.until(() => shop.workload.weights()[1] === 0, 30 * SECOND);
  });

  it("abortScaleDownDelaySeconds 0 keeps the canary's pods until the next release", async () => {
    const shop = await Shop.running(rollout({ abortScaleDownDelaySeconds: 0 }));
    await shop.pausedOn("v2");
    await shop.steer("abort");
    await shop.world.pass(30 * MINUTE);
    expect(shop.workload.pods).toEqual({ v1: 5, v2: 1 });
    await shop.rollOut("v3");
    expect(shop.workload.pods).toEqual({ v3: 5 });
  });

  it("there is nothing to abort or retry on a Healthy Rollout", async () => {
    const shop = await twoPauses();
    expect((await shop.ask("abort")).body.message).toContain("no release is under way");
    expect((await shop.ask("retry")).body.message).toContain("is not aborted");
  });
});
