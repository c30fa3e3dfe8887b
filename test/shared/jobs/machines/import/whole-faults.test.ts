import { beforeAll, describe, expect, it } from "vitest";
import { OBSERVE_ONLY } from "../../../../../shared/model/annotations.ts";
import { obstacles, unsettled } from "../../../../../shared/model/import/findings.ts";
import { mergePatch, type JsonObject } from "../../../../../shared/model/json/merge-patch.ts";
import { HOUR, MINUTE } from "../../../../../shared/runtime/clock.ts";
import { installUpstreamAddons } from "../../../../support/capz/kubeadm/addons.ts";
import { inV1beta1 } from "../../../../support/capz/kubeadm/v1beta1.ts";
import { planTakeOver, sourceOf, takeOver } from "../../../../support/capz/move-in.ts";
import { ownerTag } from "../../../../support/manifests.ts";
import { importedCluster, type Scene } from "./scene.ts";

// Each test goes on from where the one before left the cluster.
describe("a private cluster from Cluster API v1beta1, whose workers are not all as the source says", () => {
  let scene: Scene;
  let [gone, stranger, retagged, kept] = ["", "", "", ""];
  const object = (kind: string, name: string) => ({ ...scene.copy(kind), metadata: { name } });
  const vmId = (name: string) =>
    `${scene.source.network.ids.group}/providers/Microsoft.Compute/virtualMachines/${name}`;
  const retag = (name: string, tags: object) =>
    scene.source.arm.request("PATCH", vmId(name), "2023-09-01", { tags });

  beforeAll(async () => {
    const options = {
      apiServer: "Internal",
      controlPlanes: 3,
      workers: 4,
      installAddons: installUpstreamAddons,
    } as const;
    scene = await importedCluster(options, inV1beta1);
    [gone = "", stranger = "", retagged = "", kept = ""] = scene.source.machines
      .slice(3)
      .map(({ metadata }) => metadata.name);
  }, 120_000);

  it("has nothing in its way, and no Machine outdated, until its VMs are changed", async () => {
    for (const objects of [scene.source.objects, inV1beta1(scene.source.objects)])
      expect([obstacles(sourceOf(objects)), unsettled(sourceOf(objects))]).toEqual([[], []]);
    const plan = await planTakeOver(scene.world, scene.copies);
    expect(plan.blockers).toBeUndefined();
    expect(plan.replacements).toMatchObject([{ machines: 7, rolls: [] }]);
  });

  it("plans the roll, the upgrade and the failure that an edit of the copies would bring", async () => {
    const edits: Record<string, JsonObject> = {
      KubeadmControlPlane: {
        kubeadmConfigSpec: {
          preKubeadmCommands: ["true"],
        },
      },
      HelmChartProxy: { version: "2.0.0" },
      AzureMachineTemplate: { template: { spec: { vmSize: "Standard_Withdrawn" } } },
    };
    const edited = scene.copies.map((copy) =>
      edits[copy.kind] ? { ...copy, spec: mergePatch(copy["spec"], edits[copy.kind]!) } : copy,
    );
    const plan = await planTakeOver(scene.world, edited);
    expect(plan.warnings).toContainEqual(
      expect.stringMatching(/next scale-up .*md-0: SkuNotAvailable/),
    );
    expect(plan.replacements?.[0]?.rolls).toMatchObject([
      {
        machines: Array.from({ length: 3 }, () => ({ because: ["kubeadmConfigSpec has changed"] })),
      },
    ]);
    expect(plan.warnings).toContainEqual(
      expect.stringContaining("cloud-provider-azure would upgrade its release"),
    );
  });

  it("plans the one write, and names the VMs that are gone or another cluster's", async () => {
    const { world, source } = scene;
    await source.arm.request("DELETE", vmId(gone), "2023-09-01");
    await retag(stranger, ownerTag("other"));
    await retag(retagged, { ...world.portal.find(retagged).tags, Name: "renamed" });
    await world.pass(3 * MINUTE);

    const plan = await planTakeOver(world, scene.copies);
    expect(plan.resources.filter(({ action }) => action !== "leave")).toMatchObject([
      { action: "change", name: retagged, changes: [{ field: "tags[Name]" }] },
    ]);
    expect(plan.blockers?.map(({ message }) => message).toSorted()).toEqual(
      [
        `Machine default/${gone}: its VM cannot be taken over: it has been deleted in Azure, and is never made again; delete the Machine at the source`,
        `Machine default/${stranger}: its VM cannot be taken over: it is not this cluster's (it lacks the tag sigs.k8s.io_cluster-api-provider-azure_cluster_demo)`,
      ].toSorted(),
    );
  });

  it("replaces the VM that is gone under another name, and never touches the other cluster's", async () => {
    const { world, api } = scene;
    const mark = world.azure.requests().length;
    await takeOver(world, scene.copies);
    const hasGone = async (name: string) => !(await api.get(object("Machine", name)));
    await world.until(() => hasGone(gone), 10 * MINUTE);
    expect(await api.condition(object("AzureMachine", stranger))).toMatchObject({
      reason: "NameTaken",
    });
    await api.delete(object("Machine", stranger));
    await world.until(() => hasGone(stranger), 10 * MINUTE);
    await world.until(() => api.isReady(scene.copy("MachineDeployment")), 10 * MINUTE);
    expect(scene.vms()).toHaveLength(8);

    const writes = world.writesSince(mark);
    expect(writes.filter((each) => each.includes("control-plane"))).toEqual([]);
    expect(await api.isReady(scene.copy("KubeadmControlPlane"))).toBe(true);
    expect(writes.filter((each) => each.includes(gone)).toSorted()).toEqual([
      `DELETE ${gone}-nic`,
      `DELETE ${gone}_OSDisk`,
    ]);
    expect(writes.filter((each) => each.includes(stranger))).toEqual([]);
    expect(writes.filter((each) => each.includes(retagged))).toEqual([`PATCH ${retagged}`]);
  }, 120_000);

  it("deletes nothing with a copy, once the cluster has been handed back", async () => {
    const { world, api } = scene;
    const mark = world.azure.requests().length;
    scene.kubeWrites.length = 0;
    await api.annotate(scene.copy("Cluster"), { [OBSERVE_ONLY]: "true" });
    const copies = [object("Machine", kept), scene.copy("HelmReleaseProxy")];
    for (const copy of copies) await api.delete(copy);
    await world.pass(MINUTE);
    for (const copy of [...copies, object("AzureMachine", kept)])
      expect(await api.get(copy)).toBeUndefined();
    expect([world.writesSince(mark), scene.kubeWrites]).toEqual([[], []]);
  });
});

it("deletes all that CAPZ made for a cluster that is deleted soon after its take-over", async () => {
  const { world, api, copy, copies, ...scene } = await importedCluster({
    apiServer: "Internal",
    availabilitySets: true,
    installAddons: installUpstreamAddons,
  });
  await takeOver(world, copies);
  await world.until(() => api.isReady(copy("Cluster")));
  expect(scene.azureWrites()).toEqual([]);
  await api.delete(copy("Cluster"));
  await world.settle(2 * HOUR);
  expect(world.portal.names()).toEqual(["cloud-provider", "identities"]);
  expect(scene.azureWrites()).toContain(`DELETE ${scene.source.machines[0]!.metadata.name}`);
  const left = await Promise.all(copies.map((each) => api.get(each)));
  expect(left.flatMap((each): string[] => (each ? [each.kind] : [])).toSorted()).toEqual([
    "AzureClusterIdentity",
    "ClusterResourceSet",
    "ConfigMap",
    "HelmChartProxy",
    "Secret",
  ]);
}, 120_000);
