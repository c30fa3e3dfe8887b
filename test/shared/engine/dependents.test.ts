import { expect, it } from "vitest";
import { azureCluster, cluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

it("keeps a Cluster's wish to orphan its network, even if the Cluster is forced out first", async () => {
  const world = await World.withIdentity();
  const demo = azureCluster();
  await world.api.apply(cluster(), demo);
  await world.settle();
  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": "" });
  await world.api.annotate(cluster(), { "slipway.dev/deletion-policy": "orphan" });
  await world.api.delete(cluster());
  await world.settle();

  await world.api.patch(cluster(), { metadata: { finalizers: [] } });
  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": null });
  await world.settle();

  expect(await world.api.get(cluster())).toBeUndefined();
  expect(await world.api.get(demo)).toBeUndefined();
  expect(world.portal.names()).toHaveLength(11);
});

it("clears the claims of an object that was forced out, and no one else's", async () => {
  const world = await World.withIdentity();
  const [demo, neighbour] = [azureCluster(), azureCluster("next", { resourceGroup: "demo" })];
  const claims = () => world.tables.index.rows().filter((row) => row.partition.includes("claims"));
  await world.api.apply(demo);
  await world.settle();
  const own = claims().length;
  await world.api.apply(neighbour);
  await world.settle();
  const all = claims().length;

  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": "" });
  await world.api.delete(demo);
  await world.api.patch(demo, { metadata: { finalizers: [] } });
  await world.pass(62 * 60_000);

  expect(claims()).toHaveLength(all - own);
});
