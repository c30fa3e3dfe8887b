import { beforeAll, describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../../../shared/runtime/clock.ts";
import { installUpstreamAddons } from "../../../../support/capz/kubeadm/addons.ts";
import { planTakeOver, takeOver } from "../../../../support/capz/move-in.ts";
import { importedCluster, type Scene } from "./scene.ts";

// Each test goes on from where the one before left the cluster.
describe("a kubeadm cluster that CAPZ built", () => {
  let scene: Scene;
  let before: string[];
  const converge = async () => {
    await scene.world.settle(2 * HOUR);
    expect(await scene.api.condition(scene.copy("Cluster"))).toMatchObject({ status: "True" });
  };
  const leftOf = (vm: string) => scene.world.portal.names().filter((name) => name.includes(vm));

  beforeAll(async () => {
    scene = await importedCluster({
      workers: 2,
      additionalTags: { team: "shop" },
      availabilitySets: true,
      bootstrapExtension: true,
      installAddons: installUpstreamAddons,
      workerMachine: {
        identity: "SystemAssigned",
        allocatePublicIP: true,
        networkInterfaces: [{ privateIPConfigs: 2 }],
      },
    });
    before = scene.vms();
  }, 120_000);

  it("is left alone while it is observed, and its copies hold no join token", async () => {
    await scene.world.pass(15 * MINUTE);
    expect([scene.azureWrites(), scene.kubeWrites, await scene.enrolled()]).toEqual([[], [], []]);
    const token = /"[a-z\d]{6}\.[a-z\d]{16}"/;
    expect(JSON.stringify(scene.source.objects)).toMatch(token);
    expect(JSON.stringify(scene.copies)).not.toMatch(token);
    expect((await scene.names("Secret")).filter((name) => before.includes(name))).toEqual([]);
  });

  it("has a plan with nothing to write, replace or install", async () => {
    const plan = await planTakeOver(scene.world, scene.copies);
    expect(plan.blockers).toBeUndefined();
    expect(plan.resources.filter(({ action }) => action !== "leave")).toEqual([]);
    expect(plan.replacements).toMatchObject([{ machines: 3, rolls: [] }]);
    expect(plan.warnings.filter((each) => each.includes(" would "))).toEqual([]);
  });

  it("is taken over with no write to Azure, then or later, and no add-on installed again", async () => {
    const { world, api, copy, source } = scene;
    await takeOver(world, scene.copies);
    await converge();
    for (const machine of await scene.list("AzureMachine")) await api.reconcile(machine);
    await world.pass(12 * MINUTE);

    expect(scene.azureWrites()).toEqual([]);
    expect(scene.kubeWrites.filter((each) => !/PATCH .*\/nodes\//.test(each))).toEqual([]);
    expect(await scene.names("Machine")).toEqual(before);
    expect((await api.get(copy("Cluster"))).status).toMatchObject({
      controlPlane: { upToDateReplicas: 1, availableReplicas: 1 },
      workers: { upToDateReplicas: 2, availableReplicas: 2 },
    });
    expect((await api.get(source.healthCheck)).status).toMatchObject({ currentHealthy: 3 });
    expect(await api.condition(copy("Cluster"), "AddonsReady")).toMatchObject({
      reason: "Installed",
    });
    expect(await scene.names("HelmReleaseProxy")).toEqual([copy("HelmReleaseProxy").metadata.name]);
    for (const secret of scene.copies.filter(({ type }) => type === "cluster.x-k8s.io/secret")) {
      const { data, metadata } = await api.get(secret);
      expect([data, metadata.ownerReferences]).toMatchObject([
        secret["data"],
        [{ kind: "Cluster" }],
      ]);
    }
  }, 60_000);

  it("upgrades upstream's release, under its generated name, when the chart's values change", async () => {
    await scene.api.patch(scene.copy("HelmChartProxy"), {
      spec: { valuesTemplate: "debug: true" },
    });
    await converge();
    const records = scene.kube.list("/api/v1/secrets?labelSelector=owner%3Dhelm,status%3Ddeployed");
    expect(records.map(({ metadata }) => metadata.name)).toEqual([
      "sh.helm.release.v1.cloud-provider-azure-1748854800.v2",
    ]);
  });

  it("scales up in upstream's MachineSet, and down by the oldest Machine with all that it had", async () => {
    const { api, source, world } = scene;
    await api.patch(source.deployment, { spec: { replicas: 3, deletion: { order: "Oldest" } } });
    await converge();
    expect(scene.kube.nodes()).toHaveLength(4);
    const oldest = source.machines[1]!;
    const set = oldest.metadata.ownerReferences![0]!.name;
    expect(await scene.names("MachineSet")).toEqual([set]);
    const { spec } = await api.get({ ...scene.copy("AzureMachine"), metadata: oldest.metadata });
    expect(leftOf(oldest.metadata.name)).toHaveLength(4);
    expect(world.portal.find(spec.systemAssignedIdentityRole.name)).toBeDefined();

    await api.patch(source.deployment, { spec: { replicas: 2 } });
    await converge();
    expect(leftOf(oldest.metadata.name)).toEqual([]);
    expect(world.portal.find(spec.systemAssignedIdentityRole.name)).toBeUndefined();
    expect(scene.kube.nodes()).toHaveLength(3);
  }, 60_000);

  it("is upgraded with the imported authorities, which leaves nothing of CAPZ's machines", async () => {
    const { api, source, world } = scene;
    const version = "v1.34.1";
    await api.patch(source.controlPlane, { spec: { version } });
    await api.patch(source.deployment, { spec: { template: { spec: { version } } } });
    await converge();
    const versions = scene.kube.nodes().map(({ status }) => status.nodeInfo.kubeletVersion);
    expect(versions).toEqual(Array(3).fill(version));
    expect(scene.kube.etcdMembers()).toHaveLength(1);
    const everything = JSON.stringify(world.azure.resources());
    expect(before.filter((name) => everything.includes(name))).toEqual([]);
    expect(world.portal.find("demo_demo-md-0-as")).toBeUndefined();
  }, 120_000);
});
