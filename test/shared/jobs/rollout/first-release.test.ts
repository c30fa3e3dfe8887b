import { expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { partitionOf } from "../../../../shared/store/keys.ts";
import { decodeRow, encodeRow } from "../../../../shared/store/row-format.ts";
import type { RunRow } from "../../../../shared/store/rows.ts";
import { collectionOf } from "../../../support/api-client.ts";
import { workloadCluster } from "../../../support/kubeconfig.ts";
import { PAUSE, rollout, Shop, template, UNROUTED } from "./scenes.ts";
import { HASH, withDefaults } from "./workload.ts";

/** Restarts Slipway on a checkpoint that has only the fields that the first release wrote. */
async function upgrade({ world }: Shop) {
  const key = { group: "argoproj.io", kind: "Rollout", namespace: "default", name: "shop" };
  const { objects } = world.tables;
  const { value } = decodeRow<RunRow>((await objects.get(partitionOf(key), "run"))!);
  const added = {
    replicas: undefined,
    hasDefaultedReplicas: undefined,
    scaledDownStable: undefined,
  };
  const row = { ...value, memory: { ...(value.memory as object), ...added } };
  const fields = encodeRow(row, { dueAt: row.dueAt });
  await objects.put(partitionOf(key), { action: "upsert", row: "run", fields });
  world.crash();
}

it.each([
  ["a Route", {}, 5],
  ["dynamicStableScale", { dynamicStableScale: true }, 5],
  ["pod counts", UNROUTED, 5],
  ["pod counts and a defaulted replicas", UNROUTED, 1],
])("a release left in mid-step carries on with no write, with %s", async (_, canary, replicas) => {
  const manifest = rollout({ steps: [{ setWeight: 50 }, PAUSE], ...canary }, { replicas });
  const shop = await Shop.running(manifest);
  await shop.pausedOn("v2");
  await shop.world.pass(15 * SECOND);
  const applied = rollout(canary, { replicas: replicas === 1 ? undefined : replicas });
  const annotation = "kubectl.kubernetes.io/last-applied-configuration";
  await shop.world.api.annotate(manifest, { [annotation]: JSON.stringify(applied) });
  await upgrade(shop);
  shop.workload.writes.length = 0;
  await shop.world.pass(MINUTE);
  expect(shop.workload.writes).toEqual([]);

  await shop.promote();
  await shop.world.settle();
  expect(shop.workload.pods).toEqual({ v2: replicas });
});

it.each([
  ["dynamicStableScale", { dynamicStableScale: true }],
  ["pod counts", { ...UNROUTED, maxSurge: "100%", maxUnavailable: 0 }],
])("an abort left while stable grows back still waits for its pods, with %s", async (_, canary) => {
  const steps = [{ setWeight: 90 }, PAUSE];
  const shop = await Shop.running(rollout({ steps, ...canary }, { replicas: 10 }));
  const { world, workload } = shop;
  await shop.pausedOn("v2");
  await world.pass(15 * SECOND);
  workload.startUp = 2 * MINUTE;
  await shop.steer("abort");
  await world.pass(15 * SECOND);
  await upgrade(shop);
  workload.writes.length = 0;
  await world.pass(MINUTE);
  expect(workload.writes).toEqual([]);

  await world.pass(2 * MINUTE);
  expect(workload.pods).toEqual({ v1: 10 });
});

it.each([
  ["the first release, keeps its pods", true, 10],
  ["this release, scales to it", false, 1],
])("a waiting takeover with replicas of 1, created under %s", async (_, isUpgraded, pods) => {
  const shop = new Shop(rollout({}, { replicas: 1 }));
  const { world, workload, manifest } = shop;
  const labels = { app: "shop", [HASH]: "argo" };
  const metadata = { name: "shop-argo", labels, ownerReferences: [{ kind: "Rollout" }] };
  const spec = { replicas: 10, template: { ...template("v1"), metadata: { labels } } };
  workload.put("replicasets", withDefaults({ metadata, spec }));
  await world.api.apply(...workloadCluster());
  await world.api.request("POST", collectionOf(manifest), manifest);
  await world.pass(MINUTE);
  if (isUpgraded) await upgrade(shop);

  workload.edit("replicasets", "shop-argo", { metadata: { ownerReferences: null } });
  await shop.reaches("Healthy", 30 * MINUTE);
  await world.settle();
  expect(workload.pods).toEqual({ v1: pods });
});
