import { describe, expect, it } from "vitest";
import { World } from "../../../../support/world.ts";
import { objectsIn } from "./cases.ts";
import { applied, named, reconciledCondition } from "./scenes.ts";

const MIN = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
const MAX = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
const AUTOSCALED = { [MIN]: "2", [MAX]: "9" };

describe("a patch", () => {
  it("can replace a field that CAPZ would have defaulted in the template", async () => {
    const objects = await objectsIn("patch-needs-template-defaults");
    const world = await applied(new World(), ...Object.values(objects));

    expect(await reconciledCondition(world, objects.Cluster)).toMatchObject({ status: "True" });
    expect(world.portal.names()).toContain("tern-internal-lb");
  });

  it("can add the whole spec, even to a template that has none", async () => {
    const objects = await objectsIn("patch-of-whole-spec");
    delete objects.KubeadmConfigTemplate.spec;
    const world = await applied(new World(), ...Object.values(objects));

    const { spec } = (await world.api.get(named("MachineDeployment", "tern-a"))).spec.template;
    const copy = named("KubeadmConfigTemplate", spec.bootstrap.configRef.name);
    expect((await world.api.get(copy)).spec).toEqual({ template: { spec: {} } });
  });
});

describe("a deployment with no replicas", () => {
  const a = named("MachineDeployment", "tern-a");
  const replicas = async (world: World) => (await world.api.get(a)).spec.replicas;

  it("starts at the autoscaler's minimum, and then keeps the autoscaler's count", async () => {
    const objects = await objectsIn("autoscaled-deployment-has-no-size");
    const world = await applied(new World(), ...Object.values(objects));
    expect(await replicas(world)).toBe(2);

    await world.api.patch(a, { spec: { replicas: 7 } });
    await world.settle();
    expect(await replicas(world)).toBe(7);
  });

  it("is brought within the range when a topology hands it to the autoscaler", async () => {
    const { Cluster, ...rest } = await objectsIn("autoscaled-deployment-has-no-size");
    const fixed = structuredClone(Cluster);
    fixed.spec.topology.workers.machineDeployments = [{ name: "a", class: "w", replicas: 1 }];
    const world = await applied(new World(), ...Object.values(rest), fixed);
    await applied(world, Cluster);

    expect(await replicas(world)).toBe(2);
  });

  async function written(annotations: object, count?: number) {
    const { MachineDeployment } = await objectsIn("takeover-named-deployment");
    return {
      ...MachineDeployment,
      metadata: { ...a.metadata, annotations },
      spec: { ...MachineDeployment.spec, replicas: count },
    };
  }

  it.each([
    [AUTOSCALED, undefined, 2],
    [{ [MIN]: "0", [MAX]: "9" }, undefined, 0],
    [{ [MIN]: "2" }, undefined, 1],
    [{}, undefined, 1],
    [AUTOSCALED, 1, 2],
    [AUTOSCALED, 5, 5],
    [AUTOSCALED, 12, 9],
    [{}, 5, 5],
  ])("that is written with %j, over a count of %s, gets %i", async (annotations, before, after) => {
    const world = new World();
    if (before !== undefined) await world.api.apply(await written({}, before));
    await world.api.apply(JSON.parse(JSON.stringify(await written(annotations))));

    expect(await replicas(world)).toBe(after);
  });

  it("is refused if the autoscaler's minimum is no number", async () => {
    const manifest = await written({ ...AUTOSCALED, [MIN]: "two" });
    await expect(new World().api.apply(manifest)).rejects.toThrow(/min-size.*whole number/);
  });
});
