import { expect, it } from "vitest";
import { azureCluster, cluster } from "../../../../support/manifests.ts";
import { World } from "../../../../support/world.ts";
import { objectsIn } from "./cases.ts";
import { applied, named } from "./scenes.ts";

const { MachineDeployment } = await objectsIn("takeover-named-deployment");
const FINALIZED = { finalizers: ["example.com/machines"] };

function worker(kind: string, name: string, clusterName: string, references: object = {}) {
  const spec = { ...MachineDeployment.spec.template.spec, clusterName, ...references };
  const selector = kind === "MachineDeployment" ? { selector: {} } : {};
  return {
    apiVersion: MachineDeployment.apiVersion,
    kind,
    metadata: { name },
    spec: { clusterName, ...selector, template: { spec } },
  };
}

const reference = ({ apiVersion, kind, metadata }) => ({ apiVersion, kind, name: metadata.name });
const controlPlane = {
  ...named("KubeadmControlPlane", "plane"),
  spec: { version: "v1.33.4", kubeadmConfigSpec: {} },
};
const withControlPlane = (manifest) => ({
  ...manifest,
  spec: { ...manifest.spec, controlPlaneRef: reference(controlPlane) },
});
const demo = withControlPlane(cluster());
const network = azureCluster("demo", {}, { annotations: {} });

it("a Cluster with no class loses its workers, then its control plane, then its network", async () => {
  const scaleSet = {
    ...named("AzureCluster", "spot"),
    kind: "AzureMachinePool",
    spec: { location: "westeurope", template: { vmSize: "Standard_D2s_v5" } },
  };
  const pool = worker("MachinePool", "spot", "demo", { infrastructureRef: reference(scaleSet) });
  const deployment = worker("MachineDeployment", "general", "demo");
  const foreign = worker("MachineDeployment", "demo-general", "other");
  const held = [deployment, scaleSet, controlPlane];
  const world = await applied(await World.withIdentity(), network, demo, pool, foreign, ...held);
  for (const each of held) await world.api.patch(each, { metadata: FINALIZED });
  const isLeaving = async (each) => "deletionTimestamp" in (await world.api.get(each)).metadata;

  await world.api.delete(demo);
  for (const each of held) {
    await world.settle();
    expect(await isLeaving(each)).toBe(true);
    expect(await isLeaving(controlPlane)).toBe(each === controlPlane);
    expect(await isLeaving(network)).toBe(false);
    await world.api.patch(each, { metadata: { finalizers: null } });
  }
  await world.settle();

  for (const each of [demo, pool, ...held]) expect(await world.api.get(each)).toBeUndefined();
  expect(world.portal.names()).toEqual([]);
  expect(await isLeaving(foreign)).toBe(false);
});

it("a control plane that another Cluster refers to stays", async () => {
  const [first, second] = ["first", "second"].map((name) =>
    withControlPlane({ ...demo, metadata: { name }, spec: {} }),
  );
  const world = await applied(new World(), controlPlane, first, second);
  await world.api.delete(first);
  await world.settle();

  expect(await world.api.get(first)).toBeUndefined();
  expect(await world.api.get(controlPlane)).toBeDefined();
});

it("a MachineSet and a Machine that were written by hand go with their Cluster", async () => {
  const vm = { ...named("AzureCluster", "vm"), kind: "AzureMachine", spec: {} };
  const set = worker("MachineSet", "set", "demo");
  const spec = { clusterName: "demo", infrastructureRef: reference(vm) };
  const machine = { ...worker("Machine", "vm", "demo"), spec };
  const foreign = worker("MachineSet", "foreign", "other");
  const world = await applied(new World(), { ...demo, spec: {} }, vm, set, machine, foreign);
  await world.api.delete(demo);
  await world.settle();

  for (const each of [demo, vm, set, machine]) expect(await world.api.get(each)).toBeUndefined();
  expect(await world.api.get(foreign)).toBeDefined();
});

it("a Cluster whose name is too long for a label still loses its pool's parts", async () => {
  const long = cluster("c".repeat(70));
  const scaleSet = {
    ...named("AzureCluster", "spot"),
    kind: "AzureMachinePool",
    spec: { location: "westeurope", template: { vmSize: "Standard_D2s_v5" } },
  };
  const pool = worker("MachinePool", "spot", long.metadata.name, {
    infrastructureRef: reference(scaleSet),
  });
  const world = await applied(new World(), long, pool, scaleSet);

  await world.api.delete(long);
  await world.settle();

  for (const each of [long, pool, scaleSet]) expect(await world.api.get(each)).toBeUndefined();
});
