import { describe, expect, it } from "vitest";
import { conditionalWrite, decodeRow, encodeRow } from "../../../../../shared/store/row-format.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { World } from "../../../../support/world.ts";
import { machineTemplateOf, objectsIn } from "./cases.ts";
import { applied, made, named, reconciledCondition } from "./scenes.ts";

const deployment = (name: string) => named("MachineDeployment", `tern-${name}`);
const sizeOf = async (world: World, name = "a") =>
  (await machineTemplateOf(world, deployment(name))).spec.template.spec.vmSize;

/** The case, with a machine's size as a nested default. Deployment b overrides its variable. */
async function objectsWith(region: string, size: string) {
  const objects = await objectsIn("new-default-blocks-old-cluster");
  const { variables, patches } = objects.ClusterClass.spec;
  variables[0].schema.openAPIV3Schema.default = region;
  const properties = { size: { type: "string", default: size } };
  const openAPIV3Schema = { type: "object", default: {}, properties };
  variables.push({ name: "machine", required: false, schema: { openAPIV3Schema } });
  const { apiVersion, kind } = objects.AzureMachineTemplate;
  patches[0].definitions.push({
    selector: { apiVersion, kind, matchResources: { machineDeploymentClass: { names: ["w"] } } },
    jsonPatches: [
      { op: "add", path: "/spec/template/spec/vmSize", valueFrom: { variable: "machine.size" } },
    ],
  });
  objects.Cluster.spec.topology.workers.machineDeployments.push({
    name: "b",
    class: "w",
    variables: { overrides: [{ name: "machine", value: {} }] },
  });
  return objects;
}

const old = await objectsWith("northeurope", "Standard_D2s_v5");
const next = await objectsWith("westeurope", "Standard_D8s_v5");
const tern = old.Cluster;

/** As the first release stored a Cluster: with no record of its defaults. */
async function forgetDefaults(world: World) {
  const table = world.tables.objects;
  const partition = "Cluster!cluster.x-k8s.io!default!tern";
  const row = (await table.get(partition, "object"))!;
  const { value } = decodeRow(row);
  delete value.status.variableDefaults;
  await table.commit(partition, [conditionalWrite("object", encodeRow(value), row)]);
}

describe("when a class's defaults change, a cluster", () => {
  it("keeps those that it was rendered with, nested and in overrides, and can be scaled", async () => {
    const world = await applied(new World(), ...Object.values(old));
    const scaled = structuredClone(tern);
    scaled.spec.topology.workers.machineDeployments[0].replicas = 7;
    await world.api.request("PUT", `${pathOf(tern)}/status`, { ...tern, status: {} });
    await applied(world, next.ClusterClass, scaled);

    expect(await reconciledCondition(world, tern)).toMatchObject({ status: "True" });
    expect((await world.api.get(deployment("a"))).spec.replicas).toBe(7);
    expect([await sizeOf(world), await sizeOf(world, "b")]).toEqual(
      Array(2).fill("Standard_D2s_v5"),
    );

    await applied(world, { ...tern, metadata: { name: "skua" } });
    expect((await world.api.get(named("AzureCluster", "skua"))).spec.location).toBe("westeurope");
  });

  it("lets go of a default once it is given a value", async () => {
    const world = await applied(new World(), ...Object.values(old));
    await applied(world, next.ClusterClass);
    const sized = structuredClone(tern);
    sized.spec.topology.variables = [{ name: "machine", value: { size: "Standard_D4s_v5" } }];

    await applied(world, sized);
    expect(await sizeOf(world)).toBe("Standard_D4s_v5");
    await applied(world, tern);
    expect(await sizeOf(world)).toBe("Standard_D8s_v5");
  });

  it("of the first release keeps them too, though it has not run since the upgrade", async () => {
    const world = await applied(new World(), ...Object.values(old));
    await forgetDefaults(world);
    const before = await made(world);

    expect((await world.api.plan(next.ClusterClass)).objects).toEqual([]);
    await applied(world, next.ClusterClass);
    expect(await reconciledCondition(world, tern)).toMatchObject({ status: "True" });
    expect(await made(world)).toEqual(before);
  });
});
