import { expect, it } from "vitest";
import { azureCluster, identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

it("keeps a Namespace, whose labels admit a cluster to its identity, until that cluster has gone", async () => {
  const world = new World();
  const labels = { azure: "yes" };
  const team = { apiVersion: "v1", kind: "Namespace", metadata: { name: "team", labels } };
  const demo = azureCluster("demo", {}, { namespace: "team" });
  await world.api.apply(
    team,
    identity({ allowedNamespaces: { selector: { matchLabels: labels } } }),
    demo,
  );
  await world.settle();

  await world.api.delete(demo);
  await world.api.delete(team);
  expect(await world.api.get(team)).toBeDefined();
  await world.settle();

  expect(world.portal.names()).toEqual([]);
  expect(await world.api.get(team)).toBeUndefined();
});
