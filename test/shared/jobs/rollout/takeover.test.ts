import { describe, expect, it } from "vitest";
import { releaseSections } from "../../../../cli/render/plan-releases.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { recordingTerminal } from "../../../cli/terminal.ts";
import { pathOf } from "../../../support/api-client.ts";
import { KUBE_HOST, workloadCluster } from "../../../support/kubeconfig.ts";
import { PAUSE, rollout, Shop, template, UNROUTED } from "./scenes.ts";
import { HASH, withDefaults } from "./workload.ts";

/** A Rollout with no `replicas`, over the ReplicaSets that Argo left: pods by image, oldest first. */
function leftByArgo(pods: Record<string, number>, canary: object = {}, spec: object = {}) {
  const steps = [{ setWeight: 50 }, PAUSE];
  const shop = new Shop(rollout({ steps, ...canary }, { replicas: undefined, ...spec }));
  const { workload } = shop;
  Object.assign(workload, { replicas: 10, startUp: 0 });
  for (const [index, [image, replicas]] of Object.entries(pods).entries()) {
    const labels = { app: "shop", [HASH]: image };
    const annotations = {
      "rollout.argoproj.io/revision": String(index + 1),
      "rollout.argoproj.io/desired-replicas": "10",
    };
    const metadata = { name: `shop-${image}`, labels, annotations };
    const set = {
      metadata,
      spec: { replicas, template: { ...template(image), metadata: { labels } } },
    };
    workload.put("replicasets", withDefaults(set));
  }
  workload.startUp = 3 * SECOND;
  return shop;
}

async function planOf(shop: Shop) {
  const { releases = [], warnings } = await shop.world.api.plan(
    ...workloadCluster(),
    shop.manifest,
  );
  const text = releaseSections(releases, recordingTerminal().terminal.colors).flat().join("\n");
  return { release: releases[0], text, warnings };
}

describe("a Rollout with no replicas", () => {
  it.each([{}, { dynamicStableScale: true }, UNROUTED])(
    "keeps the pods that it takes over, and releases at that size: %j",
    async (canary) => {
      const shop = await leftByArgo({ v0: 0, v1: 10 }, canary).deploy();
      expect(shop.workload.pods).toEqual({ v1: 10 });
      const scale = await shop.world.api.request("GET", `${pathOf(shop.manifest)}/scale`);
      expect(scale.body.spec).toEqual({ replicas: 10 });

      await shop.rollOut("v2");
      expect(shop.workload.pods).toEqual({ v2: 10 });
    },
  );

  it.each([
    [{}, { v0: 10, v1: 5 }],
    [{ dynamicStableScale: true }, { v0: 5, v1: 6 }],
    [UNROUTED, { v0: 6, v1: 5 }],
  ])("that is taken over in mid-release ends at the same size: %j", async (canary, pods) => {
    const shop = leftByArgo(pods, canary);
    if ("dynamicStableScale" in canary) {
      shop.workload.edit("services", "stable", { spec: { selector: { [HASH]: "v0" } } });
      shop.workload.edit("services", "canary", { spec: { selector: { [HASH]: "v1" } } });
      const alternateBackends = [{ kind: "Service", name: "canary", weight: 50 }];
      shop.workload.edit("routes", "shop", { spec: { to: { weight: 50 }, alternateBackends } });
    }
    await shop.apply();
    await shop.reaches("Paused");
    await shop.promote();
    await shop.reaches("Healthy");
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v1: 10 });
  });

  it("starts with one pod where there are none", async () => {
    const shop = leftByArgo({});
    shop.workload.replicas = 1;
    expect((await shop.deploy()).workload.pods).toEqual({ v1: 1 });
  });

  it("does not take its size from a setCanaryScale above it", async () => {
    const steps = [{ setCanaryScale: { replicas: 15 } }, { setWeight: 50 }, PAUSE];
    const shop = await leftByArgo({ v1: 10 }, { steps }).deploy();
    await shop.rollOut("v2");
    expect(shop.workload.pods).toEqual({ v2: 10 });
  });

  it("that is taken over while stable grows back gives it no traffic before its pods", async () => {
    const shop = leftByArgo({ v1: 1, v2: 9 }, { dynamicStableScale: true });
    const { workload } = shop;
    workload.edit("services", "stable", { spec: { selector: { [HASH]: "v1" } } });
    workload.edit("services", "canary", { spec: { selector: { [HASH]: "v2" } } });
    const alternateBackends = [{ kind: "Service", name: "canary", weight: 90 }];
    workload.edit("routes", "shop", { spec: { to: { weight: 10 }, alternateBackends } });
    workload.startUp = 2 * MINUTE;
    workload.edit("replicasets", "shop-v1", { spec: { replicas: 10 } });
    await shop.apply();
    await shop.world.pass(MINUTE);
    expect(workload.weights()).toEqual([10, 90]);
    await shop.world.pass(2 * MINUTE);
    expect(workload.pods).toEqual({ v1: 10 });
  });

  it("follows whoever scales its stable ReplicaSet", async () => {
    const shop = await leftByArgo({ v1: 10 }).deploy();
    shop.workload.edit("replicasets", "shop-v1", { spec: { replicas: 14 } });
    await shop.world.pass(25 * MINUTE);
    expect(shop.workload.pods).toEqual({ v1: 14 });
    await shop.rollOut("v2");
    expect(shop.workload.pods).toEqual({ v2: 14 });
  });

  it.each([{}, { dynamicStableScale: true }, UNROUTED])(
    "keeps its size when replicas is removed in mid-release: %j",
    async (canary) => {
      const shop = await Shop.running(rollout(canary));
      await shop.pausedOn("v2");
      await shop.world.pass(10 * SECOND);
      await shop.patch({ replicas: null });
      await shop.reaches("Paused");
      await shop.promote();
      await shop.world.settle();
      expect(shop.workload.pods).toEqual({ v2: 5 });
    },
  );
});

it("a replicas of 1 that the first release defaulted scales no takeover down", async () => {
  const shop = leftByArgo({ v1: 10 });
  const applied = JSON.stringify(shop.manifest);
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": applied };
  const stored = mergePatch(JSON.parse(applied), {
    metadata: { annotations },
    spec: { replicas: 1 },
  });
  await shop.world.api.apply(...workloadCluster());
  await shop.world.api.request("POST", pathOf(shop.manifest).replace(/\/shop$/, ""), stored);
  await shop.reaches("Healthy");
  await shop.rollOut("v2");
  expect(shop.workload.pods).toEqual({ v2: 10 });

  for (const replicas of [2, 1]) {
    await shop.patch({ replicas: (shop.workload.replicas = replicas) });
    await shop.world.settle();
    expect(shop.workload.pods).toEqual({ v2: replicas });
  }
});

describe("the plan of a takeover", () => {
  it("names what it adopts, counts its pods, and writes nothing", async () => {
    const shop = leftByArgo({ v1: 10 });
    const { release, text } = await planOf(shop);
    expect(release).toMatchObject({ action: "adopt", steps: [{ canaryPods: 5 }, {}, {}] });
    expect(text).toContain("adopt ReplicaSet shop-v1 (stable, 10 pods)\n");
    expect(text).not.toContain("first time");
    expect(shop.workload.writes).toEqual([]);
  });

  it("says that another template is released, and that replicas scales the pods", async () => {
    const { release, text } = await planOf(leftByArgo({ v0: 10 }, {}, { replicas: 2 }));
    expect(release?.action).toBe("release");
    expect(text).toContain("shop-v0 (stable, 10 pods), and scale it to 2");
  });

  it("warns if the cluster cannot be asked", async () => {
    const shop = leftByArgo({ v1: 10 });
    shop.world.hosts.delete(KUBE_HOST);
    expect((await planOf(shop)).warnings.join()).toMatch(/would adopt: .*cannot reach/);
  });
});
