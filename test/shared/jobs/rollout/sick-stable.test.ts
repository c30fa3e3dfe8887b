import { describe, expect, it } from "vitest";
import { steer } from "../../../../cli/rollout/steer.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { commandIn } from "../../../cli/command.ts";
import { kindNamed } from "../../../cli/objects.ts";
import { KUBE_HOST } from "../../../support/kubeconfig.ts";
import { gate, GATE, PAUSE, rollout, Shop, UNROUTED } from "./scenes.ts";
import { HASH } from "./workload.ts";

/** Paused with half of the traffic on the image "bad". */
async function atHalf(canary: object = {}, spec: object = {}) {
  const manifest = rollout(
    { steps: [{ setWeight: 50 }, PAUSE], ...canary },
    { replicas: 2, ...spec },
  );
  const shop = await Shop.running(manifest, gate({ interval: "5s" }));
  await shop.pausedOn("bad");
  await shop.world.pass(10 * SECOND);
  return shop;
}

describe("with one of two stable pods unready, the canary gets nothing after", () => {
  it.each([
    ["an abort", (shop: Shop) => shop.steer("abort")],
    ["a failed analysis", (shop: Shop) => (shop.prometheus.answer = 0)],
    ["a return to the stable image", (shop: Shop) => shop.release("v1")],
    [
      "steps that start with a pause",
      (shop: Shop) => shop.patch({ strategy: { canary: { steps: [PAUSE] } } }),
    ],
  ])("%s", async (_, act) => {
    const shop = await atHalf({ analysis: GATE });
    shop.workload.readyLimit.v1 = 1;
    await act(shop);
    await shop.world.pass(10 * SECOND);
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });

  it("the progress deadline", async () => {
    const shop = await atHalf({}, { progressDeadlineSeconds: 30, progressDeadlineAbort: true });
    Object.assign(shop.workload.readyLimit, { v1: 1, bad: 1 });
    await shop.promote();
    await shop.world.pass(MINUTE);
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });

  it("an abort, though the stable Service has lost its hash", async () => {
    const shop = await atHalf();
    shop.workload.readyLimit.v1 = 1;
    shop.workload.edit("services", "stable", { spec: { selector: { [HASH]: null } } });
    await shop.steer("abort");
    await shop.world.pass(20 * SECOND);
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });
});

describe("stable that was scaled down for the release", () => {
  it("grows before it takes the traffic, and is not held up by a pod that was unready", async () => {
    const shop = await atHalf({ dynamicStableScale: true }, { replicas: 4 });
    shop.workload.readyLimit.v1 = 1;
    await shop.steer("abort");
    await shop.world.pass(MINUTE);
    expect(shop.workload.pods).toEqual({ v1: 4, bad: 2 });
    expect(shop.workload.weights()).toEqual([50, 50]);

    shop.workload.readyLimit.v1 = 3;
    await shop.world.pass(15 * SECOND);
    expect(shop.workload.shares()).toEqual({ v1: 100 });
  });

  it("is waited for no longer than the progress deadline", async () => {
    const spec = { replicas: 4, progressDeadlineSeconds: 60 };
    const shop = await atHalf({ dynamicStableScale: true }, spec);
    shop.workload.readyLimit.v1 = 3;
    await shop.steer("abort");
    await shop.world.pass(50 * SECOND);
    expect(shop.workload.weights()).toEqual([75, 25]);
    await shop.world.pass(25 * SECOND);
    expect(shop.workload.weights()).toEqual([100, 0]);
  });

  it("replaces every canary pod where there is no Route", async () => {
    const shop = await atHalf({ ...UNROUTED, maxUnavailable: 0, maxSurge: 2 }, { replicas: 4 });
    shop.workload.readyLimit.v1 = 1;
    await shop.steer("abort");
    await shop.world.pass(10 * SECOND);
    expect(shop.workload.pods.bad).toBe(2);
    shop.workload.readyLimit.v1 = 3;
    await shop.world.pass(MINUTE);
    expect(shop.workload.pods).toEqual({ v1: 4 });
  });
});

describe("a hotfix replaces a bad canary", () => {
  const steps = [{ setWeight: 5 }, { pause: { duration: 3 } }, { setWeight: 50 }, PAUSE];

  it.each([9, 1, 0])("with %i of 10 stable pods ready", async (ready) => {
    const shop = await Shop.running(rollout({ steps }, { replicas: 10 }));
    await shop.release("bad");
    await shop.world.until(() => shop.workload.shares().bad === 50);
    shop.workload.readyLimit.v1 = ready;
    await shop.release("fix");
    await shop.world.pass(MINUTE);
    expect(shop.workload.shares()).toEqual({ v1: 50, fix: 50 });
    expect(shop.workload.pods).toEqual({ v1: 10, fix: 5 });

    await shop.promote();
    await shop.reaches("Healthy");
  });

  it("with dynamicStableScale, if stable had no ready pod before it had to grow", async () => {
    const shop = await Shop.running(rollout({ steps, dynamicStableScale: true }, { replicas: 10 }));
    await shop.release("bad");
    await shop.world.pass(MINUTE);
    shop.workload.readyLimit.v1 = 0;
    await shop.release("fix");
    await shop.world.pass(MINUTE);
    expect(shop.workload.shares()).toEqual({ v1: 50, fix: 50 });
  });

  it("only at its first step's weight, if stable was scaled to nothing and can grow", async () => {
    const canary = {
      steps: [steps[0], PAUSE, { setWeight: 100 }, PAUSE],
      dynamicStableScale: true,
    };
    const shop = await Shop.running(rollout(canary, { replicas: 10 }));
    await shop.pausedOn("bad");
    await shop.promote();
    await shop.world.pass(MINUTE);
    expect(shop.workload.pods).toEqual({ bad: 10 });
    await shop.pausedOn("fix");
    expect(Math.max(...shop.workload.traffic.map(({ fix = 0 }) => fix))).toBe(5);
  });

  it("where there is no Route", async () => {
    const shop = await atHalf({ ...UNROUTED, maxUnavailable: 0 }, { replicas: 4 });
    shop.workload.readyLimit.v1 = 1;
    await shop.pausedOn("fix");
    expect(shop.workload.pods).toEqual({ v1: 2, fix: 2 });
  });
});

describe("slipway rollout abort", () => {
  function abort(shop: Shop, timeout = Infinity) {
    const { client, terminal, wait } = commandIn(shop.world);
    const address = { kind: kindNamed("Rollout"), namespace: "default", name: "shop" };
    return steer(client, address, { action: "abort" }, { ...wait, timeout }, terminal);
  }

  it("succeeds once the router has had time to read the Route", async () => {
    const shop = await atHalf();
    let writtenAt = Infinity;
    shop.workload.refuse = ({ plural }) => {
      if (plural === "routes") writtenAt = shop.world.clock.now();
      return undefined;
    };
    await abort(shop);
    expect(shop.workload.weights()).toEqual([100, 0]);
    expect(shop.world.clock.now() - writtenAt).toBeGreaterThanOrEqual(5 * SECOND);
  });

  it("waits for the canary's pods to go where there is no Route", async () => {
    const shop = await atHalf(UNROUTED);
    shop.workload.startUp = MINUTE;
    await abort(shop);
    expect(shop.workload.pods).toEqual({ v1: 2 });
  });

  it.each([
    ["stable has no ready pod", (shop: Shop) => (shop.workload.readyLimit.v1 = 0), "0 of 2"],
    ["the Route refuses the write", (shop: Shop) => (shop.workload.refuse = () => 403), "403"],
    ["the cluster is down", (shop: Shop) => shop.world.hosts.delete(KUBE_HOST), "cannot reach"],
  ])("fails while %s, also when it is repeated", async (_, happen, cause) => {
    const shop = await atHalf();
    happen(shop);
    await shop.steer("abort");
    await shop.world.pass(20 * SECOND);
    await expect(abort(shop, 0)).rejects.toThrow(new RegExp(`may still get traffic.*${cause}`));
    expect(shop.workload.weights()).toEqual([50, 50]);
  });
});
