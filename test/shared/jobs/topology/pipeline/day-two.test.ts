import { describe, expect, it } from "vitest";
import { World } from "../../../../support/world.ts";
import { applied, clusterOf, kindsMade, made, named, ONE_OF_EACH } from "./scenes.ts";
import { provisioned, reconciledCondition, report, shape, workers } from "./scenes.ts";

const demo = clusterOf();
const a = named("MachineDeployment", "demo-a");
const network = named("AzureCluster");

async function machineOf(world: World, deployment) {
  const { name } = (await world.api.get(deployment)).spec.template.spec.infrastructureRef;
  return world.api.get(named("AzureMachineTemplate", name));
}

describe("an edit to a topology", () => {
  it("scales in place, and leaves replicas that it does not give to an autoscaler", async () => {
    const world = await provisioned();
    const scaled = { controlPlane: { replicas: 5 }, ...workers({ name: "a", replicas: 7 }) };
    await applied(world, clusterOf("demo", scaled));
    expect((await world.api.get(named("KubeadmControlPlane"))).spec.replicas).toBe(5);
    expect((await world.api.get(a)).spec.replicas).toBe(7);

    await applied(world, clusterOf("demo", workers({ name: "a" })));
    expect((await world.api.get(a)).spec.replicas).toBe(7);
    await world.api.patch(a, { spec: { replicas: 11 } });
    await world.settle();
    expect((await world.api.get(a)).spec.replicas).toBe(11);
  });

  it("adds a deployment, and removes one with its templates", async () => {
    const world = await provisioned();
    await applied(world, clusterOf("demo", workers({ name: "a" }, { name: "b" })));
    expect(await made(world)).toHaveLength(9);

    await applied(world, clusterOf("demo", workers({ name: "b" })));
    expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
    expect(await world.api.get(a)).toBeUndefined();
  });

  it("keeps a removed deployment's templates until its provider lets it go", async () => {
    const world = await provisioned();
    await world.api.patch(a, { metadata: { finalizers: ["example.com/machines"] } });
    await applied(world, clusterOf("demo", workers()));
    expect(await kindsMade(world)).toEqual(ONE_OF_EACH);

    await world.api.patch(a, { metadata: { finalizers: null } });
    await world.settle();
    expect(await made(world)).toHaveLength(3);
  });

  it("does nothing while the Cluster is paused", async () => {
    const world = await provisioned();
    await applied(world, clusterOf("demo", workers({ name: "a", replicas: 9 }), { paused: true }));
    expect((await world.api.get(a)).spec.replicas).toBe(2);

    await applied(world, clusterOf("demo", workers({ name: "a", replicas: 9 })));
    expect((await world.api.get(a)).spec.replicas).toBe(9);
  });
});

describe("an edit to what was made", () => {
  it("is undone where the class has a say, and kept where it has none", async () => {
    const world = await provisioned();
    const additionalTags = { team: "someone else", extra: "kept" };
    await world.api.patch(network, { spec: { additionalTags } });
    await world.api.delete(a);
    await world.settle();

    expect((await world.api.get(network)).spec.additionalTags).toEqual({
      team: "platform",
      extra: "kept",
    });
    expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
  });
});

it("a deployment that is slow to go holds up no other", async () => {
  const world = await provisioned(clusterOf("demo", workers({ name: "a" }, { name: "b" })));
  await world.api.patch(a, { metadata: { finalizers: ["example.com/machines"] } });
  await world.api.delete(a);
  await applied(world, clusterOf("demo", workers({ name: "a" }, { name: "b", replicas: 7 })));

  expect((await world.api.get(named("MachineDeployment", "demo-b"))).spec.replicas).toBe(7);
  expect(await reconciledCondition(world)).toMatchObject({ reason: "WaitingForDeletion" });
});

it("a slip in the infrastructure reference builds no second network", async () => {
  const world = await provisioned();
  await world.api.patch(demo, { spec: { infrastructureRef: { name: "dmeo" } } });
  await world.settle();

  expect(await reconciledCondition(world)).toMatchObject({ reason: "WrongReference" });
  expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
});

describe("an edit to a class or a template", () => {
  it("reaches Azure, and takes away what it no longer asks for", async () => {
    const world = await provisioned();
    const template = shape().AzureClusterTemplate;
    const { spec } = template.spec.template;
    spec.additionalTags = { owner: "networks" };
    spec.networkSpec.subnets[0].securityGroup.securityRules[0].source = "198.51.100.0/24";
    await applied(world, template);

    const { tags, properties } = world.portal.find("demo-controlplane-nsg");
    expect(tags).toMatchObject({ owner: "networks" });
    expect(tags).not.toHaveProperty("team");
    expect(JSON.stringify(properties.securityRules)).toContain("198.51.100.0/24");
  });

  it("that drops its tags leaves other people's", async () => {
    const world = await provisioned();
    await world.api.patch(network, { spec: { additionalTags: { finance: "yes" } } });
    await world.api.patch(shape().AzureClusterTemplate, {
      spec: { template: { spec: { additionalTags: null } } },
    });
    await world.settle();

    expect((await world.api.get(network)).spec.additionalTags).toEqual({ finance: "yes" });
  });

  it("copies a machine template under a new name, and keeps the old while machines roll", async () => {
    const world = await provisioned();
    await report(world, a, { replicas: 2, upToDateReplicas: 2 });
    const old = await machineOf(world, a);
    const template = shape().AzureMachineTemplate;
    template.spec.template.spec.osDisk.diskSizeGB = 256;
    await applied(world, template);

    const current = await machineOf(world, a);
    expect(current.metadata.name).not.toBe(old.metadata.name);
    expect(current.spec.template.spec.osDisk.diskSizeGB).toBe(256);
    expect(await world.api.get(old)).toEqual(old);

    await report(world, a, { replicas: 2, upToDateReplicas: 2 });
    expect(await kindsMade(world)).toEqual(ONE_OF_EACH);
  });

  it.each([
    ["patch", "/spec/template/spec/vmSize", "/spec/template/spec/no/such", /worker-size.*no\/such/],
    ["variable", '"variable":"workerSize"', '"variable":"costCentre"', /worker-size.*costCentre/],
  ])("with a bad %s changes no object, and says where it is", async (_, good, bad, place) => {
    const world = await provisioned();
    const before = await made(world);
    const { ClusterClass, AzureClusterTemplate } = shape();
    AzureClusterTemplate.spec.template.spec.additionalTags.team = "another";
    await applied(world, JSON.parse(JSON.stringify(ClusterClass).replace(good, bad)));
    await applied(world, AzureClusterTemplate);

    const { message, severity } = (await reconciledCondition(world))!;
    expect(severity).toBe("Error");
    expect(message).toContain("ClusterClass default/standard");
    expect(message).toMatch(place);
    expect(await made(world)).toEqual(before);
  });

  it("that the AzureCluster cannot take changes no object", async () => {
    const world = await provisioned();
    const before = await made(world);
    const variables = [{ name: "location", value: "northeurope" }];
    await applied(world, clusterOf("demo", { variables, ...workers({ name: "b" }) }));

    expect((await reconciledCondition(world))?.message).toContain("spec.location");
    expect(await made(world)).toEqual(before);
  });
});

describe("deletion", () => {
  it("goes workers, control plane, infrastructure", async () => {
    const world = await provisioned();
    const held = [a, named("KubeadmControlPlane")];
    for (const each of held) {
      await world.api.patch(each, { metadata: { finalizers: ["example.com/machines"] } });
    }
    const leaving = async () =>
      (await made(world)).filter((each) => each.metadata.deletionTimestamp).map(({ kind }) => kind);

    await world.api.delete(demo);
    for (const each of held) {
      await world.settle();
      expect(await leaving()).toEqual([each.kind]);
      expect((await world.api.condition(demo))?.message).toContain(each.kind);
      await world.api.patch(each, { metadata: { finalizers: null } });
    }
    await world.settle();

    expect(await world.api.get(demo)).toBeUndefined();
    expect(await made(world)).toEqual([]);
    expect(world.portal.names()).toEqual([]);
  });

  it("of a class waits for the clusters that use it", async () => {
    const world = await provisioned();
    const { ClusterClass } = shape();
    await world.api.delete(ClusterClass);
    await applied(world, clusterOf("demo", workers({ name: "a", replicas: 4 })));
    expect(await world.api.condition(ClusterClass)).toMatchObject({
      reason: "InUse",
      message: expect.stringContaining("Cluster default/demo"),
    });
    expect((await world.api.get(a)).spec.replicas).toBe(4);

    await world.api.delete(demo);
    await world.settle();
    expect(await world.api.get(ClusterClass)).toBeUndefined();
  });

  it("keeps the network of a Cluster that is to be orphaned", async () => {
    const world = await provisioned();
    const before = world.portal.names();
    await world.api.annotate(demo, { "slipway.dev/deletion-policy": "orphan" });
    await world.api.delete(demo);
    await world.settle();

    expect(await made(world)).toEqual([]);
    expect(world.portal.names()).toEqual(before);
  });
});
