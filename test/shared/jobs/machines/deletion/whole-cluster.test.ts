import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../../../support/machines.ts";
import { identity, secret } from "../../../../support/manifests.ts";
import type { World } from "../../../../support/world.ts";
import { addServices, BORROWED, deleted, gone, joined, running, stored } from "./scenes.ts";

const ORPHAN = { "slipway.dev/deletion-policy": "orphan" };
const UNOWNED = [
  "AzureClusterIdentity identity",
  "AzureMachineTemplate demo-control-plane",
  "AzureMachineTemplate demo-md-0",
  "KubeadmConfigTemplate demo-md-0",
];

/** The kinds of thing that were deleted, in order. */
function stagesSince(world: World, mark: number) {
  const stages = world
    .writesSince(mark)
    .map((write) => /md-0|control-plane-\w{5}(\b|_)/.exec(write)?.[0].slice(0, 4) ?? "network");
  return stages.filter((stage, index) => stage !== stages[index - 1]);
}

describe("deleting a Cluster with machines", () => {
  it.each([
    ["its own group and VNet", undefined],
    ["a borrowed group and VNet", BORROWED],
  ])(
    "removes workers, control plane and network from %s, and leaks nothing",
    async (_, network) => {
      const { world, demo, before } = await running({ network, workers: 2 });
      await addServices(world, network?.resourceGroup ?? "demo");
      const mark = world.requestsSince().length;
      await deleted(world, demo.cluster);

      expect(stagesSince(world, mark)).toEqual(["md-0", "cont", "network"]);
      expect(world.portal.names()).toEqual(before);
      expect(await stored(world)).toEqual({ objects: UNOWNED, claims: [] });
    },
  );

  it("leaks nothing of a Cluster from a class", async () => {
    const world = await worldWithMachines();
    const before = world.portal.names();
    const { cluster, classParts } = fromClass();
    await world.api.apply(...classParts);
    const { objects } = await stored(world);
    await world.api.apply(cluster);
    await joined(world, cluster);
    await deleted(world, cluster);

    expect(world.portal.names()).toEqual(before);
    expect(await stored(world)).toEqual({ objects, claims: [] });
  });

  it.each(["at once", "with the Cluster last"])(
    "leaks nothing when the whole file is deleted %s",
    async (order) => {
      const world = await worldWithMachines();
      const before = world.portal.names();
      await deleted(world, identity());
      const principal = identity({
        type: "ServicePrincipal",
        clientSecret: { name: "credentials" },
      });
      const demo = wholeCluster();
      const file = [secret("a-password"), principal, ...demo.toReversed()];
      await world.api.apply(...file);
      await joined(world, demo.cluster);
      await addServices(world, "demo");
      const mark = world.requestsSince().length;
      if (order === "at once") await deleted(world, ...file);
      else {
        for (const object of file) {
          await world.api.delete(object);
          await world.pass(5000);
        }
        await gone(world, ...file);
      }

      const stages = stagesSince(world, mark);
      expect(stages.indexOf("network")).toBe(stages.length - 1);
      expect(world.portal.names()).toEqual(before);
      expect(await stored(world)).toEqual({ objects: [], claims: [] });
    },
  );

  it("keeps an AzureCluster that is deleted alone, orphaned or not, until its machines have gone", async () => {
    const { world, demo } = await running();
    await world.api.annotate(demo.azureCluster, ORPHAN);
    const mark = world.requestsSince().length;
    await world.api.delete(demo.azureCluster);
    await world.pass(20 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
    expect(await world.api.condition(demo.azureCluster)).toMatchObject({
      reason: "WaitingForMachineDeletion",
      message: expect.stringContaining("delete Cluster default/demo"),
    });

    await world.api.delete(demo.cluster);
    await world.until(async () => !(await world.api.get(demo.controlPlane)));
    await world.until(async () => !(await world.api.get(demo.cluster)), 5000);
    expect(world.azure.virtualMachines()).toEqual([]);
    expect(world.portal.names()).toContain("demo-vnet");
  });

  it.each(["the Cluster", "the whole file"])(
    "keeps every VM and Node, with no drain, when %s is orphaned",
    async (what) => {
      const { world, demo } = await running();
      await addServices(world, "demo");
      await world.api.annotate(demo.cluster, ORPHAN);
      const [mark, nodes] = [world.requestsSince().length, workloadCluster(world).nodes()];
      await deleted(world, ...(what === "the Cluster" ? [demo.cluster] : demo));

      expect(world.writesSince(mark)).toEqual([]);
      const specs = (list) => list.map(({ metadata, spec }) => [metadata.name, spec]);
      expect(specs(workloadCluster(world).nodes())).toEqual(specs(nodes));
      expect(workloadCluster(world).etcdMembers()).toHaveLength(1);
      expect((await stored(world)).claims).toEqual([]);
    },
  );

  it.each([
    ["paused", "cluster", "cluster.x-k8s.io/paused"],
    ["observe-only", "azureCluster", "slipway.dev/observe-only"],
  ])("writes nothing for a cluster that is %s, until it no longer is", async (_, part, name) => {
    const { world, demo, before } = await running();
    await world.api.annotate(demo[part], { [name]: "true" });
    const [mark, nodes] = [world.requestsSince().length, workloadCluster(world).nodes()];
    await Promise.all(demo.map((object) => world.api.delete(object)));
    await world.pass(15 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
    expect(
      workloadCluster(world)
        .nodes()
        .map(({ spec }) => spec),
    ).toEqual(nodes.map(({ spec }) => spec));

    await world.api.annotate(demo[part], { [name]: null });
    await gone(world, ...demo);
    expect(world.portal.names()).toEqual(before);
  });
});

/** The usual cluster's objects, turned into a class. */
function fromClass() {
  const demo = wholeCluster();
  const template = ({ apiVersion, kind, metadata }, spec: object) => ({
    apiVersion,
    kind: `${kind}Template`,
    metadata: { name: "class", namespace: metadata.namespace },
    spec: { template: { spec } },
  });
  const ref = ({ apiVersion, kind, metadata: { name } }) => ({ ref: { apiVersion, kind, name } });
  // A class names its copies of the templates, and so their azure.json, at random.
  const { files: _, ...kubeadmConfigSpec } = demo.controlPlane.spec.kubeadmConfigSpec;
  const { joinConfiguration } = kubeadmConfigSpec;
  const network = template(demo.azureCluster, demo.azureCluster.spec);
  const controlPlane = template(demo.controlPlane, { kubeadmConfigSpec });
  const bootstrap = {
    ...demo.workerBootstrap,
    spec: { template: { spec: { joinConfiguration } } },
  };
  const workers = { bootstrap: ref(bootstrap), infrastructure: ref(demo.workerTemplate) };
  const clusterClass = {
    ...demo.cluster,
    kind: "ClusterClass",
    spec: {
      infrastructure: ref(network),
      controlPlane: { ...ref(controlPlane), machineInfrastructure: ref(demo.controlPlaneTemplate) },
      workers: { machineDeployments: [{ class: "worker", template: workers }] },
    },
  };
  const topology = {
    class: "demo",
    version: "v1.33.4",
    controlPlane: { replicas: 1 },
    workers: { machineDeployments: [{ class: "worker", name: "md-0", replicas: 1 }] },
  };
  const templates = [
    network,
    controlPlane,
    bootstrap,
    demo.workerTemplate,
    demo.controlPlaneTemplate,
  ];
  return {
    cluster: { ...demo.cluster, spec: { topology } },
    classParts: [...templates, clusterClass],
  };
}
