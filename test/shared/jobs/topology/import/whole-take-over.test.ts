import { beforeAll, describe, expect, it } from "vitest";
import type { Manifest } from "../../../../../shared/model/object.ts";
import { HOUR, MINUTE } from "../../../../../shared/runtime/clock.ts";
import { collectionOf, pathOf } from "../../../../support/api-client.ts";
import { capzClassCluster, type CapzClassCluster } from "../../../../support/capz/class/cluster.ts";
import { cloudOf } from "../../../../support/capz/kubeadm/cloud.ts";
import { planTakeOver, storeCopies, takeOver } from "../../../../support/capz/move-in.ts";
import { workloadCluster, worldWithMachines } from "../../../../support/machines.ts";
import type { World } from "../../../../support/world.ts";

const IMPORTED = "slipway.dev/imported";
const inTemplate = (spec: object) => ({ spec: { template: { spec } } });

// Each test goes on from where the one before left the cluster.
describe("a cluster that Cluster API made from a class", { timeout: 120_000 }, () => {
  let world: World;
  let source: CapzClassCluster;
  let copies: Manifest[];
  let mark: number;
  let first: { parts: string[]; vms: string[] };

  const list = async (sample: Manifest) =>
    (await world.api.request("GET", collectionOf(sample))).body.items;
  /** All that is stored of the kinds that a topology makes. */
  const parts = async () => {
    const { azureCluster, controlPlane, deployment, workerCheck } = source;
    const samples = [azureCluster, controlPlane, deployment, workerCheck];
    const lists = [...samples, source.workerTemplate, source.workerBootstrap].map(list);
    return (await Promise.all(lists)).flat();
  };
  const partNames = async () => (await parts()).map((each) => `${each.kind} ${each.metadata.name}`);
  const vms = () => world.azure.virtualMachines().map(({ name }) => name);
  const converge = async () => {
    await world.settle(2 * HOUR);
    expect(await world.api.condition(source.cluster)).toMatchObject({ status: "True" });
  };
  /** The plan of a take-over, if the copies were edited so. */
  const planWith = (edit: (copy) => void) => {
    const edited = structuredClone(copies);
    edited.forEach(edit);
    return planTakeOver(world, edited);
  };

  beforeAll(async () => {
    world = await worldWithMachines();
    source = await capzClassCluster(cloudOf(world));
    mark = world.azure.requests().length;
    copies = await storeCopies(world, source.objects);
    first = { parts: await partNames(), vms: vms() };
  }, 120_000);

  it("has nothing rendered while it is observed", async () => {
    await world.pass(MINUTE);

    expect(await world.api.condition(source.cluster, "TopologyReconciled")).toMatchObject({
      reason: "ObserveOnly",
    });
    expect(JSON.stringify(await parts())).not.toContain("last-rendered");
    expect(await partNames()).toEqual(first.parts);
  });

  it("can have its copies deleted, which deletes nothing in Azure", async () => {
    await world.api.annotate(source.azureCluster, { "slipway.dev/observe-only": null });
    await world.api.delete(source.cluster);
    await world.settle();

    expect((await partNames()).filter((name) => name.includes("demo"))).toEqual([]);
    expect(world.writesSince(mark)).toEqual([]);
    copies = await storeCopies(world, source.objects);
  });

  it("has a plan that only makes the Cluster the controller of its objects", async () => {
    const plan = await planTakeOver(world, copies);

    expect(plan.resources.filter(({ action }) => action !== "leave")).toEqual([]);
    expect(plan.replacements).toMatchObject([{ machines: 2, rolls: [] }]);
    const changes = plan.objects.flatMap((each) => each.changes ?? [{ field: each.action }]);
    expect(changes.filter(({ field }) => !field.startsWith("metadata.ownerRef"))).toEqual([]);
  });

  it("has a plan with a roll if Slipway's class lacks a field that the source's had", async () => {
    const plan = await planWith(({ metadata, spec }) => {
      if (metadata.name === "standard-worker") spec.template.spec.preKubeadmCommands = [];
    });

    expect(plan.objects.filter(({ action }) => action === "create")).toMatchObject([
      { kind: "KubeadmConfigTemplate" },
    ]);
    expect(plan.replacements[0].rolls).toHaveLength(1);
  });

  it("has a plan that keeps a class's edit from a deployment whose upgrade is deferred", async () => {
    const annotations = { "topology.cluster.x-k8s.io/defer-upgrade": "" };
    const plan = await planWith(({ kind, metadata, spec }) => {
      if (metadata.name === "standard-worker") spec.template.spec.preKubeadmCommands = ["true"];
      if (kind === "MachineDeployment") spec.template.spec.version = "v1.33.3";
      if (kind === "Cluster")
        spec.topology.workers.machineDeployments[0].metadata = { annotations };
    });

    expect(plan.objects.filter(({ action }) => action === "create")).toEqual([]);
  });

  it("is taken over with no new object, no new VM and no write to Azure", async () => {
    await takeOver(world, copies);
    await converge();

    expect({ parts: await partNames(), vms: vms() }).toEqual(first);
    expect(world.writesSince(mark)).toEqual([]);
    const edited = (await parts()).filter(({ metadata }) => metadata.generation > 1);
    expect(edited.map(({ kind }) => kind)).toEqual([]);
  });

  it("stays as it is when its templates are put back as their author wrote them", async () => {
    for (const written of source.from.written) {
      const { resourceVersion } = (await world.api.get(written)).metadata;
      const sent = { ...written, metadata: { ...written.metadata, resourceVersion } };
      expect((await world.api.request("PUT", pathOf(written), sent)).status).toBe(200);
    }
    await converge();

    expect({ parts: await partNames(), vms: vms() }).toEqual(first);
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("loses what its class no longer sets, and is scaled, with no roll", async () => {
    const { templates, clusterClass } = source.from;
    const [{ healthCheck: _, ...worker }] = clusterClass.spec.workers.machineDeployments;
    const workers = { machineDeployments: [{ ...worker, metadata: {} }] };
    await world.api.patch(clusterClass, { spec: { workers } });
    await world.api.patch(templates.controlPlane, inTemplate({ remediation: null }));
    const machineDeployments = [{ name: "md-0", class: "worker", replicas: 2 }];
    await world.api.patch(source.cluster, {
      spec: { topology: { workers: { machineDeployments } } },
    });
    await converge();

    expect((await world.api.get(source.controlPlane)).spec.remediation).toBeUndefined();
    expect((await world.api.get(source.deployment)).metadata.labels.tier).toBeUndefined();
    expect(await list(source.workerCheck)).toMatchObject([
      { metadata: { name: source.controlPlane.metadata.name } },
    ]);
    expect(vms()).toEqual([...first.vms, expect.any(String)]);
  });

  it("is upgraded together with an edit to a template, whose old copy then goes", async () => {
    const version = "v1.34.1";
    await world.api.patch(source.cluster, { spec: { topology: { version } } });
    await world.api.patch(
      source.from.templates.bootstrap,
      inTemplate({ preKubeadmCommands: null }),
    );
    await converge();

    const nodes = workloadCluster(world).nodes();
    expect(nodes.map(({ status }) => status.nodeInfo.kubeletVersion)).toEqual(
      Array(3).fill(version),
    );
    expect(vms().filter((name) => first.vms.includes(name))).toEqual([]);
    const [bootstrap, ofClass] = await list(source.workerBootstrap);
    expect(ofClass.metadata.name).toBe("standard-worker");
    expect(bootstrap.spec.template.spec.preKubeadmCommands).toBeUndefined();
    expect(bootstrap.metadata.annotations[IMPORTED]).toBeUndefined();
    expect(await world.api.get(source.workerTemplate)).toBeDefined();
  });

  it("is deleted with all that it had, and then so is its class", async () => {
    await world.api.delete(source.cluster);
    await world.api.delete(source.from.clusterClass);
    await world.settle(2 * HOUR);

    // Putting it back as written took away its owner.
    expect(await partNames()).toEqual(["AzureMachineTemplate standard-machine"]);
    expect(await world.api.get(source.from.clusterClass)).toBeUndefined();
    expect(world.portal.names().filter((name) => name.includes("demo"))).toEqual([]);
  });
});
