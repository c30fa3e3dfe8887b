import { expect, it } from "vitest";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { azureCluster, identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

it("releases a deleted identity as soon as a run's status stops using it", async () => {
  const world = new World();
  const closed = identity({ allowedNamespaces: { list: ["other"] } });
  const demo = azureCluster("demo", {}, { namespace: "team" });
  await world.api.apply(closed);
  await world.settle();
  await world.api.apply(demo);
  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": "" });
  await world.api.delete(closed);
  await world.settle();
  expect(await world.api.condition(closed)).toMatchObject({ reason: "InUse" });

  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": null });
  await world.until(async () => !(await world.api.get(closed)), 10 * SECOND);
  expect(await world.api.condition(demo)).toMatchObject({ status: "False" });
});
