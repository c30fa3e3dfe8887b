import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { KUBE_HOST } from "../../../support/kubeconfig.ts";
import { rollout, Shop, template } from "./scenes.ts";
import { HASH, withDefaults } from "./workload.ts";

const ARGO = [{ kind: "Rollout", name: "shop", uid: "argo", controller: true }];

/** As Argo leaves one. */
function existing(shop: Shop, image: string, revision: number, replicas: number, metadata = {}) {
  const labels = { app: "shop", [HASH]: `argo${revision}` };
  const annotations = { "rollout.argoproj.io/revision": String(revision) };
  shop.workload.startUp = 0;
  shop.workload.put(
    "replicasets",
    withDefaults({
      metadata: { name: `shop-argo${revision}`, labels, annotations, ...metadata },
      spec: { replicas, template: { ...template(image), metadata: { labels } } },
    }),
  );
}

describe("ReplicaSets that were there first", () => {
  it("are adopted with no pod restarted", async () => {
    const shop = new Shop();
    existing(shop, "v0", 6, 0);
    existing(shop, "v1", 7, 5);
    await shop.apply();

    expect(await shop.reaches("Healthy")).toMatchObject({ stableRS: "argo7", revision: 7 });
    const written = shop.workload.writes.filter(({ plural }) => plural === "replicasets");
    expect(written.map(({ method, body }) => [method, body.spec])).toEqual([
      ["PATCH", { minReadySeconds: 0 }],
      ["PATCH", { minReadySeconds: 0 }],
    ]);
    expect(await shop.pausedOn("v2")).toMatchObject({ revision: 8 });
  });

  it("stay stable if the Rollout's template is another, which takes the steps", async () => {
    const shop = new Shop();
    existing(shop, "v0", 1, 5);
    await shop.apply();
    expect(await shop.reaches("Paused")).toMatchObject({ stableRS: "argo1" });
    expect(shop.workload.shares()).toEqual({ v0: 80, v1: 20 });
  });

  it("are not touched while a Rollout in the cluster owns them", async () => {
    const shop = new Shop();
    existing(shop, "v1", 1, 5, { ownerReferences: ARGO });
    await shop.apply();
    expect((await shop.reaches("Degraded")).message).toContain("--cascade=orphan");
    await shop.world.pass(MINUTE);
    expect(shop.workload.writes).toEqual([]);

    existing(shop, "v1", 1, 5);
    await shop.reaches("Healthy", MINUTE);
  });
});

it("leaves alone a Service that another Rollout manages", async () => {
  const shop = new Shop();
  const annotations = { "argo-rollouts.argoproj.io/managed-by-rollouts": "billing" };
  shop.workload.edit("services", "stable", { metadata: { annotations } });
  await shop.apply();
  expect((await shop.reaches("Degraded")).message).toContain("belongs to Rollout billing");
  await shop.world.pass(MINUTE);
  expect(shop.workload.writes.map(({ name }) => name)).not.toContain("stable");
});

it("acts on the WorkloadCluster that its annotation names", async () => {
  const manifest = rollout();
  const annotations = { "slipway.dev/workload-cluster": "east" };
  Object.assign(manifest.metadata, { annotations });
  const shop = new Shop(manifest);
  await shop.apply();
  expect((await shop.reaches("Degraded")).message).toContain("WorkloadCluster default/east");
  expect(shop.workload.writes).toEqual([]);
});

describe("deleting a Rollout", () => {
  const gone = (shop: Shop) =>
    shop.world.until(async () => !(await shop.world.api.get(shop.manifest)));

  it("removes its pods, and hands back the Services and the Route", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    await shop.world.api.delete(shop.manifest);
    await gone(shop);
    expect(shop.workload.sets).toEqual([]);
    expect(shop.workload.weights()).toEqual([100, 0]);
    expect(shop.workload.get("services", "stable").spec.selector).toEqual({ app: "shop" });
  });

  it("waits for a cluster that is down, unless it is told to leave the pods", async () => {
    const shop = await Shop.running();
    const { api, hosts } = shop.world;
    hosts.delete(KUBE_HOST);
    await api.delete(shop.manifest);
    await shop.world.pass(MINUTE);
    expect((await api.condition(shop.manifest))?.message).toContain("deletion-policy: orphan");

    await api.annotate(shop.manifest, { "slipway.dev/deletion-policy": "orphan" });
    await gone(shop);
    expect(shop.workload.pods).toEqual({ v1: 5 });
  });
});
