import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { aksCluster, worldWithAks } from "../../../support/aks.ts";
import { kstatus } from "../../../support/kstatus.ts";
import { World } from "../../../support/world.ts";

function example(name: string) {
  const text = readFileSync(`examples/${name}`, "utf8").replaceAll(/\$\{\w+:=(.*?)\}/g, "$1");
  return parseAllDocuments(text).map((each) => each.toJS());
}

/**
 * As `helm --wait`: writes the kinds in alphabetical order, with runs in between, and then polls.
 * Returns the kinds that were waited for.
 */
async function installAndWait(world: World, objects) {
  const awaited = new Set<string>();
  for (const object of objects.toSorted((a, b) => a.kind.localeCompare(b.kind))) {
    await world.api.apply(object);
    if (kstatus(await world.api.get(object)) !== "Current") awaited.add(object.kind);
    await world.pass(200);
  }
  for (let polls = 0; polls < 600; polls += 1) {
    const live = await Promise.all(objects.map((each) => world.api.get(each)));
    expect(live.filter((each) => kstatus(each) === "Failed")).toEqual([]);
    const open = live.filter((each) => kstatus(each) !== "Current");
    for (const { kind } of open) awaited.add(kind);
    if (open.length === 0) return [...awaited].toSorted();
    await world.pass(polls < 10 ? 200 : 10_000);
  }
  throw new Error("the wait timed out");
}

test("a kubeadm cluster with add-ons is waited for until its Nodes are Ready", async () => {
  const world = new World();
  const objects = [...example("machines.yaml"), ...example("addons.yaml")];

  expect(await installAndWait(world, objects)).toEqual(
    expect.arrayContaining([
      "AzureCluster",
      "Cluster",
      "HelmChartProxy",
      "KubeadmControlPlane",
      "MachineDeployment",
    ]),
  );

  const path = "/apis/cluster.x-k8s.io/v1beta2/machines";
  const { items } = (await world.api.request("GET", path)).body;
  expect(items.map(kstatus)).toEqual(["Current", "Current", "Current"]);
});

test.each(["aso", "managed"] as const)(
  "an AKS cluster of the %s API is waited for",
  async (api) => {
    const world = await worldWithAks();
    const objects = aksCluster({ api });

    const awaited = await installAndWait(world, objects);

    expect(awaited).toEqual([...new Set(objects.map(({ kind }) => kind))].toSorted());
    expect(world.azure.aks.clusters()).toMatchObject([{ pools: [{}, {}] }]);
  },
);

test("a class with waves is waited for until it has rolled out", async () => {
  const world = new World();
  const objects = [...example("class.yaml"), ...example("waves.yaml")];
  const classes = objects.filter(({ kind }) => kind !== "Cluster");

  expect(await installAndWait(world, classes)).toEqual(["ClusterClass"]);

  const staged = classes.find(({ metadata }) => metadata.name === "staged");
  const variable = {
    name: "extra",
    required: false,
    schema: { openAPIV3Schema: { type: "string" } },
  };
  staged.spec.variables = [...(staged.spec.variables ?? []), variable];
  expect(await installAndWait(world, [staged])).toEqual(["ClusterClass"]);
});
