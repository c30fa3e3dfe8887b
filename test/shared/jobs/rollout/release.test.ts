import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { PAUSE, rollout, route, routing, Shop, template, UNROUTED } from "./scenes.ts";
import { HASH } from "./workload.ts";

describe("on a Route", () => {
  it("a first deploy takes no steps, and is labelled as Argo's would be", async () => {
    const shop = await Shop.running();
    const { workload } = shop;
    const status = await shop.status();
    const hash = status.currentPodHash;

    expect(status).toMatchObject({ stableRS: hash, currentStepIndex: 2, availableReplicas: 5 });
    expect(status).toMatchObject({ observedGeneration: "1", selector: "app=shop", HPAReplicas: 5 });
    expect(workload.weights()).toEqual([100, 0]);
    expect(workload.setOf("v1")).toMatchObject({
      metadata: { name: `shop-${hash}`, annotations: { "rollout.argoproj.io/revision": "1" } },
      spec: {
        selector: { matchLabels: { app: "shop", [HASH]: hash } },
        template: { metadata: { labels: { [HASH]: hash } } },
      },
    });
    expect(workload.get("services", "stable")).toMatchObject({
      metadata: { annotations: { "argo-rollouts.argoproj.io/managed-by-rollouts": "shop" } },
      spec: { selector: { app: "shop", [HASH]: hash } },
    });
  });

  it("a new image gets 20%, and all of it once promoted; the old pods go after the delay", async () => {
    const shop = await Shop.running();
    const { workload, world } = shop;
    expect(await shop.pausedOn("v2")).toMatchObject({
      revision: 2,
      currentStepIndex: 1,
      pauseConditions: [{ reason: "CanaryPauseStep" }],
      canary: { weights: { canary: { weight: 20 }, stable: { weight: 80 }, verified: true } },
    });
    expect(workload.shares()).toEqual({ v1: 80, v2: 20 });
    expect(workload.pods).toEqual({ v1: 5, v2: 1 });

    await shop.promote();
    await shop.reaches("Healthy");
    expect(workload.weights()).toEqual([100, 0]);
    expect(workload.setOf("v1").metadata.annotations).toHaveProperty("scale-down-deadline");
    await world.pass(20 * SECOND);
    expect(workload.pods).toEqual({ v1: 5, v2: 5 });
    await world.pass(10 * SECOND);
    expect(workload.pods).toEqual({ v2: 5 });
    expect(workload.shares()).toEqual({ v2: 100 });
  });

  it("writes nothing while nothing changes", async () => {
    const shop = await Shop.running();
    await shop.world.pass(25 * MINUTE);
    expect(shop.workload.writes).toEqual([]);
  });

  it("a timed pause ends by itself, and not early", async () => {
    const steps = [{ setWeight: 20 }, { pause: { duration: 90 } }, { setWeight: 60 }, PAUSE];
    const shop = await Shop.running(rollout({ steps }));
    await shop.pausedOn("v2");
    await shop.world.pass(89 * SECOND);
    expect(shop.workload.pods).toEqual({ v1: 5, v2: 1 });
    await shop.world.pass(6 * SECOND);
    expect(shop.workload.weights()).toEqual([40, 60]);
  });

  it("setCanaryScale starts pods without traffic, until it matches the weight again", async () => {
    const steps = [
      { setCanaryScale: { replicas: 3 } },
      PAUSE,
      { setWeight: 20 },
      PAUSE,
      { setCanaryScale: { matchTrafficWeight: true } },
      PAUSE,
    ];
    const shop = await Shop.running(rollout({ steps }));
    const seen = async () => {
      await shop.reaches("Paused");
      await shop.world.pass(10 * SECOND);
      return [shop.workload.pods.v2, shop.workload.weights()[1]];
    };
    await shop.release("v2");
    expect(await seen()).toEqual([3, 0]);
    await shop.promote();
    expect(await seen()).toEqual([3, 20]);
    await shop.promote();
    expect(await seen()).toEqual([1, 20]);
  });

  it("dynamicStableScale shrinks stable behind its traffic, and grows it first on an abort", async () => {
    const steps = [{ setWeight: 60 }, PAUSE];
    const shop = await Shop.running(rollout({ steps, dynamicStableScale: true }));
    await shop.pausedOn("v2");
    await shop.world.pass(10 * SECOND);
    expect(shop.workload.pods).toEqual({ v1: 2, v2: 3 });

    await shop.steer("abort");
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 5 });
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });

  it("more replicas rescale a release without restarting it", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    shop.workload.replicas = 10;
    await shop.patch({ replicas: 10 });
    await shop.world.pass(10 * SECOND);
    expect(shop.workload.pods).toEqual({ v1: 10, v2: 2 });
    expect(await shop.status()).toMatchObject({ phase: "Paused", revision: 2, attempt: 2 });
  });

  it("edited steps start again from 0", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    await shop.patch({ strategy: { canary: { steps: [PAUSE, { setWeight: 50 }] } } });
    expect(await shop.reaches("Paused")).toMatchObject({ currentStepIndex: 0, revision: 2 });
    expect(shop.workload.weights()).toEqual([100, 0]);
  });

  it("spec.paused holds a new image back, and a promote lets it go", async () => {
    const shop = await Shop.running();
    await shop.patch({ paused: true });
    await shop.pausedOn("v2");
    await shop.world.pass(MINUTE);
    expect(shop.workload.pods).toEqual({ v1: 5 });

    await shop.promote();
    await shop.world.pass(10 * SECOND);
    expect(await shop.status()).toMatchObject({ phase: "Paused", currentStepIndex: 1 });
    expect(shop.workload.weights()).toEqual([80, 20]);
  });

  it("going back to the stable template skips the steps", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    await shop.release("v1");
    expect(await shop.reaches("Healthy")).toMatchObject({ revision: 3 });
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 5 });
  });

  it("keeps no more old ReplicaSets than the history limit", async () => {
    const shop = await Shop.running(rollout({}, { revisionHistoryLimit: 1 }));
    for (const image of ["v2", "v3", "v4"]) await shop.rollOut(image);
    expect(shop.workload.sets).toEqual(["v3", "v4"].map((image) => shop.workload.setOf(image)));
  });
});

describe("the rollback window", () => {
  const windowed = () => Shop.running(rollout({}, { rollbackWindow: { revisions: 1 } }));

  it("does not reach an older revision", async () => {
    const shop = await windowed();
    await shop.rollOut("v2");
    await shop.rollOut("v3");
    expect(await shop.pausedOn("v1")).toMatchObject({ currentStepIndex: 1 });
  });

  it("does not let through a revision that never became stable", async () => {
    const shop = await windowed();
    await shop.pausedOn("bad");
    await shop.rollOut("v3");
    expect(await shop.pausedOn("bad")).toMatchObject({ currentStepIndex: 1 });
  });
});

describe("the progress deadline", () => {
  it("marks a stalled release Degraded, which can still go on", async () => {
    const shop = await Shop.running(rollout({}, { progressDeadlineSeconds: 60 }));
    shop.workload.readyLimit.v2 = 0;
    await shop.release("v2");
    const { message } = await shop.reaches("Degraded", 62 * SECOND);
    expect(message).toContain("canary pods (0 of 1 available)");

    delete shop.workload.readyLimit.v2;
    await shop.reaches("Paused");
    await shop.world.pass(5 * MINUTE);
    expect(await shop.status()).toMatchObject({ phase: "Paused" });
  });

  it.each([undefined, 403])(
    "aborts with progressDeadlineAbort (scaling gets %s)",
    async (refusal) => {
      const spec = { progressDeadlineSeconds: 60, progressDeadlineAbort: true };
      const shop = await Shop.running(rollout({}, spec));
      shop.workload.readyLimit.v2 = 1;
      await shop.pausedOn("v2");
      shop.workload.refuse = ({ plural }) => (plural === "replicasets" ? refusal : undefined);
      await shop.promote();
      await shop.world.pass(2 * MINUTE);
      expect(await shop.status()).toMatchObject({ phase: "Degraded", abort: true });
      expect(shop.workload.shares()).toEqual({ v1: 100 });
    },
  );
});

describe("Routes", () => {
  it.each([
    ["both weights", { to: { weight: 10 }, alternateBackends: [{ name: "canary", weight: 90 }] }],
    ["only the alternate", { alternateBackends: [{ kind: "Service", name: "canary" }] }],
    ["no alternate", { alternateBackends: null }],
    ["another Service", { alternateBackends: [{ kind: "Service", name: "x", weight: 20 }] }],
  ])("drift is repaired: %s", async (_, spec) => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    shop.workload.edit("routes", "shop", { spec });
    await shop.world.pass(11 * SECOND);
    expect(shop.workload.get("routes", "shop").spec).toEqual({
      to: { kind: "Service", name: "stable", weight: 80 },
      alternateBackends: [{ kind: "Service", name: "canary", weight: 20 }],
    });
  });

  it("a Service that has lost its hash gets it back", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    shop.workload.edit("services", "stable", { spec: { selector: { [HASH]: null } } });
    await shop.world.pass(11 * SECOND);
    expect(shop.workload.shares()).toEqual({ v1: 80, v2: 20 });
  });

  it("weights that are not read back stop the release", async () => {
    const shop = await Shop.running();
    shop.workload.mutate = (object) => (object.spec.to ? route() : object);
    await shop.release("v2");
    expect(await shop.reaches("Degraded")).toMatchObject({ currentStepIndex: 0 });
    expect(await shop.world.api.condition(shop.manifest)).toMatchObject({
      reason: "WeightsNotKept",
    });
  });

  it("one that leads elsewhere is never written", async () => {
    const shop = new Shop();
    shop.workload.edit("routes", "shop", { spec: { to: { name: "billing" } } });
    await shop.apply();
    expect((await shop.reaches("Degraded")).message).toBe(
      "Route default/shop leads to Service billing; its spec.to.name must be stable",
    );
    expect(shop.workload.writes.map(({ plural }) => plural)).not.toContain("routes");

    shop.workload.put("routes", route());
    await shop.reaches("Healthy", MINUTE);
  });

  it("an abort reaches one Route though another refuses it", async () => {
    const shop = new Shop(rollout(routing("locked", "default/shop")));
    shop.workload.put("routes", route("locked"));
    await shop.deploy();
    await shop.pausedOn("v2");
    shop.workload.refuse = ({ name }) => (name === "locked" ? 403 : undefined);

    await shop.steer("abort");
    await shop.world.pass(5 * MINUTE);
    expect(shop.workload.weights()).toEqual([100, 0]);
    expect(shop.workload.pods).toEqual({ v1: 5, v2: 1 });
    expect((await shop.status()).message).toContain("routes/locked was answered with 403");
  });

  it.each([422, 500])(
    "a template that gets %i still takes the traffic from the last canary",
    async (status) => {
      const shop = await Shop.running();
      await shop.pausedOn("v2");
      shop.workload.refuse = ({ method }) => (method === "POST" ? status : undefined);
      await shop.release("invalid");
      await shop.world.pass(SECOND);
      expect((await shop.status()).message).toContain(`answered with ${status}`);
      expect(shop.workload.shares()).toEqual({ v1: 100 });
    },
  );

  it("so does a template that the Services would not select", async () => {
    const web = (image: string) => ({
      ...template(image),
      metadata: { labels: { app: "shop", tier: image === "v3" ? "front" : "web" } },
    });
    const shop = new Shop(rollout({}, { template: web("v1") }));
    shop.workload.edit("services", "stable", { spec: { selector: { tier: "web" } } });
    await shop.deploy();
    await shop.pausedOn("v2");
    await shop.patch({ template: web("v3") });
    expect((await shop.reaches("Degraded")).message).toContain("selects tier=web");
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });
});

describe("without routing", () => {
  it.each([
    [{}, 13, 8],
    [{ maxSurge: 0, maxUnavailable: 1 }, 10, 9],
    [{ maxSurge: 1, maxUnavailable: 0 }, 11, 10],
  ])("%j keeps at most %i pods, and at least %i available", async (leeway, most, least) => {
    const steps = [{ setWeight: 50 }, PAUSE];
    const shop = await Shop.running(rollout({ ...UNROUTED, ...leeway, steps }, { replicas: 10 }));
    const { workload } = shop;
    await shop.pausedOn("v2");
    expect(workload.pods).toEqual({ v1: 5, v2: 5 });
    await shop.promote();
    await shop.reaches("Healthy");

    expect(workload.pods).toEqual({ v2: 10 });
    expect(Math.max(...workload.totals.map(({ pods }) => pods))).toBe(most);
    expect(Math.min(...workload.totals.map(({ available }) => available))).toBe(least);
  });

  it("an abort brings the stable pods back", async () => {
    const shop = await Shop.running(rollout(UNROUTED));
    await shop.pausedOn("v2");
    expect(shop.workload.pods).toEqual({ v1: 4, v2: 1 });
    await shop.steer("abort");
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 5 });
  });
});
