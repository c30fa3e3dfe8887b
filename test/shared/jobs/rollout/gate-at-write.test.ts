import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { gate, GATE, PAUSE, rollout, route, routing, Shop, UNROUTED } from "./scenes.ts";
import { HASH } from "./workload.ts";

const TOLERANT = gate({ interval: "3s", failureLimit: 1000, consecutiveErrorLimit: 1000 });
const BRIEFLY = [{ setWeight: 20 }, { pause: { duration: 3 } }];
const DOWN = { status: 503, body: "no healthy upstream" };

/** The release has left its 20% step, and the canary's further pods are not ready. */
async function awaitingPods(canary: object = {}, spec: object = {}, routes = ["shop"]) {
  const shop = new Shop(
    rollout({ steps: BRIEFLY, analysis: GATE, ...routing(...routes), ...canary }, spec),
  );
  for (const name of routes) shop.workload.put("routes", route(name));
  await shop.deploy(TOLERANT);
  shop.workload.readyLimit.v2 = 1;
  await shop.release("v2");
  await shop.world.until(() => shop.workload.pods.v2! > 1);
  return shop;
}

async function failThenStartPods(shop: Shop, answer: Shop["prometheus"]["answer"] = 0) {
  shop.prometheus.answer = answer;
  await shop.world.pass(30 * SECOND);
  delete shop.workload.readyLimit.v2;
  await shop.world.pass(MINUTE);
}

describe("an analysis that stops passing while canary pods start", () => {
  it.each([
    ["the final promotion", {}, 0],
    ["the final promotion, with Prometheus down", {}, DOWN],
    ["the final promotion, with Prometheus silent", {}, "hang" as const],
    ["a step", { steps: [...BRIEFLY, { setWeight: 60 }] }, 0],
    ["a step with dynamicStableScale", { dynamicStableScale: true }, 0],
  ])("holds %s, until it passes again", async (_, canary, answer) => {
    const shop = await awaitingPods(canary);
    await failThenStartPods(shop, answer);
    expect(Math.max(...shop.workload.traffic.map(({ v2 = 0 }) => v2))).toBe(20);
    expect((await shop.status()).message).toContain("waiting for the background analysis");

    shop.prometheus.answer = 1;
    await shop.reaches("Healthy");
  });

  it("holds after a crash, and does not count against the progress deadline", async () => {
    const shop = await awaitingPods(
      {},
      { progressDeadlineSeconds: 60, progressDeadlineAbort: true },
    );
    await failThenStartPods(shop);
    shop.world.crash();
    await shop.world.pass(2 * MINUTE);
    expect(shop.workload.weights()).toEqual([80, 20]);
    expect(await shop.status()).toMatchObject({ phase: "Progressing" });
  });

  it("holds the ratio of pods where there is no Route", async () => {
    const shop = await awaitingPods(UNROUTED);
    await failThenStartPods(shop);
    expect(shop.workload.pods).toEqual({ v1: 4, v2: 1 });

    shop.prometheus.answer = 1;
    await shop.reaches("Healthy");
    expect(shop.workload.pods).toEqual({ v2: 5 });
  });

  it("keeps the stable Service from selecting the canary where there is no Route", async () => {
    const canary = { trafficRouting: null, analysis: GATE, steps: [{ setWeight: 20 }, PAUSE] };
    const shop = await Shop.running(rollout(canary), TOLERANT);
    shop.workload.objects.routes!.clear();
    const { stableRS } = await shop.pausedOn("v2");
    await shop.world.pass(5 * SECOND);
    await shop.promote();
    // The analysis fails between the decision to promote and the write that moves the Service.
    shop.workload.refuse = ({ plural }) => (plural === "services" ? 500 : undefined);
    await failThenStartPods(shop);
    shop.workload.refuse = () => undefined;
    await shop.world.pass(MINUTE);
    expect(shop.workload.get("services", "stable").spec.selector[HASH]).toBe(stableRS);
  });
});

describe("between the writes to two Routes", () => {
  /** The first Route has 100%, and the checkpoint before the second write takes 8 s. */
  async function betweenRoutes() {
    const shop = await awaitingPods({}, {}, ["shop", "second"]);
    const { world, workload } = shop;
    let isWaiting = false;
    world.intercept = async ({ label }, proceed) => {
      if (!isWaiting && label === "put run" && workload.weights()[1] === 100) {
        isWaiting = true;
        await new Promise<void>((resolve) => world.clock.after(8 * SECOND, resolve));
      }
      return proceed();
    };
    delete workload.readyLimit.v2;
    await world.until(() => isWaiting);
    workload.writes.length = 0;
    return shop;
  }

  it.each([
    ["a failed measurement", (shop: Shop) => (shop.prometheus.answer = 0)],
    ["an abort", (shop: Shop) => shop.steer("abort")],
    ["spec.paused", (shop: Shop) => shop.patch({ paused: true })],
  ])("%s keeps the second from rising", async (_, happen) => {
    const shop = await betweenRoutes();
    await happen(shop);
    await shop.world.pass(MINUTE);
    const written = shop.workload.writes.filter(({ name }) => name === "second");
    expect(written.filter(({ body }) => body.spec.to.weight < 80)).toEqual([]);
    expect(shop.workload.weights()).toEqual(shop.workload.weights("second"));
  });
});

describe("while the analysis is failing", () => {
  async function failingAtPause() {
    const steps = [{ setWeight: 20 }, PAUSE, { setWeight: 60 }, PAUSE];
    const shop = await Shop.running(rollout({ steps, analysis: GATE }), TOLERANT);
    await shop.pausedOn("v2");
    await failThenStartPods(shop);
    return shop;
  }

  it.each([
    ["a promote", (shop: Shop) => shop.promote()],
    [
      "an edit of the steps",
      (shop: Shop) => shop.patch({ strategy: { canary: { steps: [{ setWeight: 80 }] } } }),
    ],
  ])("%s raises no weight", async (_, act) => {
    const shop = await failingAtPause();
    await act(shop);
    await shop.world.pass(MINUTE);
    expect(shop.workload.weights()).toEqual([80, 20]);
  });

  it("traffic that someone took from the canary by hand is not given back", async () => {
    const shop = await failingAtPause();
    shop.workload.put("routes", route());
    await shop.world.pass(MINUTE);
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });

  it("a full promote still goes through", async () => {
    const shop = await failingAtPause();
    await shop.promote({ full: true });
    await shop.reaches("Healthy", MINUTE);
    expect(shop.workload.shares()).toEqual({ v2: 100 });
  });
});
