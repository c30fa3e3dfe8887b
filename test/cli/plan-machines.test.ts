import { expect, test } from "vitest";
import { loadDrafts } from "../../cli/apply/load.ts";
import { planOffline } from "../../cli/plan/offline.ts";
import { renderPlan } from "../../cli/render/plan.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { wholeCluster, worldWithMachines } from "../support/machines.ts";
import { identity } from "../support/manifests.ts";
import { World } from "../support/world.ts";
import { applyAndWait, fileOf, machineCommand } from "./machines.ts";
import { recordingTerminal } from "./terminal.ts";

async function offline(file: string, machines: boolean) {
  const { terminal } = recordingTerminal();
  const plan = await planOffline(await loadDrafts({ filename: [file] }, terminal), terminal, {
    machines,
  });
  return { plan, text: renderPlan(plan, terminal.colors).join("\n") };
}

function online(world: World, items: object[]) {
  const list = { apiVersion: "v1", kind: "List", items };
  return machineCommand(world, 0).client.plan(list, { timeout: 1000 });
}

function vmsIn({ resources }: Plan) {
  return resources.flatMap(({ action, name, vm }) =>
    vm ? `${action} ${name} ${vm.size} ${vm.zone ?? "-"}` : [],
  );
}

test("offline, each VM has its size, zone and image, and only with machines on", async () => {
  const file = fileOf(wholeCluster({ controlPlanes: 3, workers: 2 }));

  const { plan, text } = await offline(file, true);

  expect(vmsIn(plan)).toEqual([
    "create demo-control-plane-<random-1> Standard_D2s_v3 1",
    "create demo-control-plane-<random-2> Standard_D2s_v3 2",
    "create demo-control-plane-<random-3> Standard_D2s_v3 3",
    "create demo-md-0-<random>-<random-1> Standard_D2s_v3 -",
    "create demo-md-0-<random>-<random-2> Standard_D2s_v3 -",
  ]);
  expect(text).toMatch(
    /<random-1> in demo: Standard_D2s_v3, zone 1\n +image: .*Versions\/1\.33\.4\n +identity: cloud-provider\n/,
  );
  expect(text).toContain("VMs: 5 to create, 0 to delete.");
  expect(JSON.stringify(plan)).not.toMatch(/customData|osProfile|keyData/);
  expect(vmsIn((await offline(file, false)).plan)).toEqual([]);
});

test("offline, the Clusters of a class get the sizes that its patches choose", async () => {
  const vms = vmsIn((await offline("examples/class.yaml", true)).plan);

  expect(vms).toHaveLength(12);
  expect(vms.filter((vm) => /production-general.* Standard_D8s_v5/.test(vm))).toHaveLength(6);
});

test("a plan names the VMs that scaling then creates and deletes", async () => {
  const world = await worldWithMachines();
  const names = () => world.azure.virtualMachines().map(({ name }) => name);
  const [large, small] = [wholeCluster({ controlPlanes: 3, workers: 2 }), wholeCluster()];
  await applyAndWait(world, [fileOf(large)]);
  const before = names();

  expect(await online(world, large)).toMatchObject({ resources: [] });
  expect(vmsIn(await online(world, [wholeCluster({ workers: 3 }).deployment]))).toEqual([
    expect.stringMatching(/^create demo-md-0-\w{5}-<random-1> /),
  ]);
  const planned = (await online(world, small)).resources.filter(({ vm }) => vm);
  await applyAndWait(world, [fileOf(small)]);

  expect(planned.map(({ action }) => action)).toEqual(["delete", "delete", "delete"]);
  const gone = before.filter((name) => !names().includes(name));
  expect(planned.map(({ name }) => name).toSorted()).toEqual(gone.toSorted());
});

test.each([
  ["SkuNotAvailable", { machine: { vmSize: "Standard_Z9" } }],
  ["GalleryImageNotFound", { version: "v1.33.99" }],
])("online, %s blocks the plan, which writes nothing", async (reason, options) => {
  const world = await worldWithMachines();
  const before = world.azure.resources();

  const { blockers = [] } = await online(world, wholeCluster(options));

  expect(blockers.map((blocker) => blocker.reason)).toEqual([reason, reason]);
  expect(world.azure.resources()).toEqual(before);
});

test("online, a missing identity blocks the plan", async () => {
  const world = await World.withIdentity({ SLIPWAY_MACHINES: "true" });

  const { blockers } = await online(world, wholeCluster());

  expect(blockers).toMatchObject([{ object: "Cluster default/demo", reason: "IdentityNotFound" }]);
});

test("the quota must have room for all the new VMs together", async () => {
  const world = await worldWithMachines();
  const { subscriptionID: subscription, location } = wholeCluster().azureCluster.spec;
  world.azure.setQuota({ subscription, location, name: "cores", limit: 8 });

  expect((await online(world, wholeCluster({ workers: 3 }))).blockers).toBeUndefined();
  expect((await online(world, wholeCluster({ workers: 4 }))).blockers).toMatchObject([
    { reason: "QuotaExceeded", message: expect.stringContaining("10 more are needed") },
  ]);
});

test("a plan warns of the VMs that would get the client secret", async () => {
  const clientSecret = { name: "credentials", namespace: "default" };
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: clientSecret,
    stringData: { clientSecret: "hunter2" },
  };
  const principal = identity({ type: "ServicePrincipal", clientSecret });

  const { plan, text } = await offline(fileOf([secret, principal, ...wholeCluster()]), true);
  const { warnings } = plan;
  expect(JSON.stringify(plan) + text).not.toContain("hunter2");

  expect(warnings.filter((warning) => warning.includes("would go onto each VM"))).toEqual([
    expect.stringMatching(
      /client secret of AzureClusterIdentity .* AzureMachineTemplate default\/demo-md-0/,
    ),
  ]);
});
