import { expect, it } from "vitest";
import { applied, clusterOf, kindsMade, made, named, ONE_OF_EACH } from "./scenes.ts";
import { provisioned, reconciledCondition, shape, workers } from "./scenes.ts";

const POLICY = "slipway.dev/deletion-policy";
const PROTECT = { [POLICY]: "protect" };
const a = named("MachineDeployment", "demo-a");

it.each([a, named("KubeadmControlPlane"), named("AzureCluster")])(
  "refuses to delete a Cluster whose $kind is protected",
  async (part) => {
    const world = await provisioned();
    await world.api.annotate(part, PROTECT);
    await world.settle();
    await expect(world.api.delete(clusterOf())).rejects.toThrow(`and ${part.kind} default/`);
  },
);

it("keeps a protected deployment that it has dropped, with its templates, and does the rest", async () => {
  const world = await provisioned(clusterOf("demo", workers({ name: "a" }, { name: "b" })));
  await world.api.annotate(a, PROTECT);
  await applied(world, clusterOf("demo", workers()));
  expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
  expect(await reconciledCondition(world)).toMatchObject({
    reason: "DeletionProtected",
    message: expect.stringContaining("MachineDeployment default/demo-a is protected"),
  });

  await world.api.annotate(a, { [POLICY]: null });
  await world.settle();
  expect(await world.api.get(a)).toBeUndefined();
  expect(await reconciledCondition(world)).toMatchObject({ status: "True" });
});

it("does not replace protection with its class's policy", async () => {
  const parts = shape();
  parts.AzureClusterTemplate.spec.template.metadata = { annotations: { [POLICY]: "orphan" } };
  const world = await provisioned(clusterOf(), parts);
  await world.api.annotate(named("AzureCluster"), PROTECT);
  await world.settle();
  expect((await world.api.get(named("AzureCluster"))).metadata.annotations).toMatchObject(PROTECT);
});

it("does not protect the copies of a protected template", async () => {
  const parts = shape();
  parts.AzureMachineTemplate.metadata.annotations = PROTECT;
  const world = await provisioned(clusterOf(), parts);
  await world.api.delete(clusterOf());
  await world.settle();
  expect(await made(world)).toEqual([]);
});

it("refuses to delete a protected Cluster's class and its templates, which would stay marked", async () => {
  const parts = shape();
  const world = await provisioned(clusterOf(), parts);
  await world.api.annotate(clusterOf(), PROTECT);
  for (const part of [parts.ClusterClass, parts.AzureClusterTemplate]) {
    await expect(world.api.delete(part)).rejects.toThrow("is part of Cluster default/demo");
  }
});
