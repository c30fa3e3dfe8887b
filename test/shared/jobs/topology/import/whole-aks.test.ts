import { expect, it } from "vitest";
import { worldWithAks } from "../../../../support/aks.ts";
import { collectionOf } from "../../../../support/api-client.ts";
import { capzAksClassCluster } from "../../../../support/capz/class/aks.ts";
import { cloudOf } from "../../../../support/capz/kubeadm/cloud.ts";
import { planTakeOver, storeCopies, takeOver } from "../../../../support/capz/move-in.ts";
import { agentPools, aksWrites } from "../aks/aks-class.ts";

it("takes over an AKS cluster from a class with no write, and then upgrades its pools", async () => {
  const world = await worldWithAks();
  const source = await capzAksClassCluster(cloudOf(world));
  const mark = world.azure.requests().length;
  const copies = await storeCopies(world, source.objects);
  await world.settle();
  const poolNames = async () =>
    (await world.api.request("GET", collectionOf(source.machinePools[0]))).body.items.map(
      ({ metadata }) => metadata.name,
    );

  const plan = await planTakeOver(world, copies);
  const changes = plan.objects.flatMap((each) => each.changes ?? [{ field: each.action }]);
  expect(changes.filter(({ field }) => !field.startsWith("metadata."))).toEqual([]);
  expect(plan.resources.filter(({ action }) => action !== "leave")).toEqual([]);

  await takeOver(world, copies);
  await world.settle();
  expect(await world.api.condition(source.cluster)).toMatchObject({ status: "True" });
  expect(aksWrites(world, mark)).toEqual([]);

  await world.api.patch(source.cluster, { spec: { topology: { version: "v1.34.1" } } });
  await world.settle();
  expect(aksWrites(world, mark)).toEqual(["PUT demo", "PUT system", "PUT work"]);
  expect(agentPools(world).work).toMatchObject({ count: 3, currentOrchestratorVersion: "1.34.1" });
  expect(await poolNames()).toEqual(["demo-system", "demo-work"]);
}, 120_000);
