import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { installAddons } from "../../cli/addons/install.ts";
import { loadManifests } from "../../cli/apply/load.ts";
import { remove } from "../../cli/delete/remove.ts";
import { targetsIn } from "../../cli/delete/targets.ts";
import { wholeClusterStarter } from "../../cli/init/whole-cluster.ts";
import { renderList } from "../../cli/render/list.ts";
import { simulatorAt } from "../../cli/simulator/connection.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../support/machines.ts";
import { referenceData } from "../support/reference-data.ts";
import { World } from "../support/world.ts";
import { applyAndWait, fileOf, machineCommand } from "./machines.ts";
import { kindNamed } from "./objects.ts";

const DEMO = { name: "demo", namespace: "default" };

test("a cluster without add-ons joins, says what it lacks, and the command that it names supplies that", async () => {
  const world = await World.withIdentity({ SLIPWAY_MACHINES: "true" });

  const output = await applyAndWait(world, [fileOf(wholeCluster())]);

  expect(output).toContain(
    "Created the managed identity identities/cloud-provider in the simulator",
  );
  expect(output).toContain("Workers: 1 of 1 joined");
  expect(
    output.match(/Still open: AddonsMissing: .*"slipway addons install demo -n default"/g),
  ).toHaveLength(1);
  expect(output).toMatch(
    /\n {2}demo-control-plane-\w+ +NotReady +control-plane +v1.33.4 +1 +10\.0\.0\.4\n {2}demo-md-0-\S+ +NotReady +worker .*$/,
  );

  const printing = machineCommand(world, 0);
  await installAddons(printing.client, { ...DEMO, print: true }, printing.terminal);
  const names = parseAllDocuments(printing.output()).map((each) => each.toJS().metadata.name);
  expect(names).toEqual(["demo-calico", "demo-cloud-provider-azure"]);
  expect(await printing.client.list({ kind: kindNamed("HelmChartProxy"), namespace: "" })).toEqual(
    [],
  );

  const { client, terminal, wait, output: installed } = machineCommand(world);
  await installAddons(client, { ...DEMO, wait }, terminal);
  expect(installed()).toMatch(
    /Cluster default\/demo is ready\.[^]* Ready +control-plane .*\n.* Ready +worker /,
  );

  const again = machineCommand(world, 0);
  await installAddons(again.client, DEMO, again.terminal);
  expect(again.lines).toEqual([
    "Cluster default/demo needs no calico: it gets a network plugin from HelmChartProxy default/demo-calico.",
    expect.stringContaining("needs no cloud-provider-azure"),
  ]);

  const kind = kindNamed("Cluster");
  const [titles, row] = renderList(kind, await again.client.list({ kind, namespace: "" }), {
    withNamespace: false,
    now: 0,
  });
  expect(titles).toMatch(/CONTROL PLANE +WORKERS/);
  expect(row).toMatch(/^demo +True .* 1\/1 +1\/1 /);
});

test("a network plugin that was installed by hand gets no second one", async () => {
  const world = await worldWithMachines();
  const file = fileOf(wholeCluster({ workers: 0 }));
  await applyAndWait(world, [file]);
  workloadCluster(world).installAddons(["cilium"]);
  await world.pass(20 * 60_000);

  const { client, terminal, output } = machineCommand(world, 0);
  await installAddons(client, DEMO, terminal);

  expect(output()).toContain("needs no calico: its Nodes have a network plugin");
  expect(output()).toContain("HelmChartProxy default/demo-cloud-provider-azure created");
});

test("a missing identity fails the wait with its cause, and the same command succeeds once it exists", async () => {
  const world = await World.withIdentity({ SLIPWAY_MACHINES: "true" });
  const file = fileOf(wholeCluster({ workers: 0 }));

  await expect(applyAndWait(world, [file], { createIdentities: false })).rejects.toThrow(
    /Cluster default\/demo is not ready: IdentityNotFound: .*cloud-provider does not exist.*create the identity/,
  );

  // Long enough for the machine's retries to be minutes apart.
  await world.pass(30 * 60_000);
  expect(await applyAndWait(world, [file])).toContain("Control plane: 1 of 1 joined");
});

test("a MachineDeployment that is applied alone is waited for, and many machines are only counted", async () => {
  const world = await worldWithMachines();
  await applyAndWait(world, [fileOf(wholeCluster({ workers: 0 }))]);

  const output = await applyAndWait(world, [fileOf([wholeCluster({ workers: 11 }).deployment])]);

  expect(output).toContain("Workers: 11 of 11 joined");
  expect(output).not.toMatch(/Machine demo-md-0\S+: Joined/);
  expect(workloadCluster(world).nodes()).toHaveLength(12);
});

test("with machines off, the wait ends with the network, makes no identity, and says how to switch them on", async () => {
  const world = await World.withIdentity();

  const output = await applyAndWait(world, [fileOf(wholeCluster()), "examples/addons.yaml"]);

  expect(output).toContain(
    'makes no machines. To switch them on, annotate the Cluster slipway.dev/machines: "true"',
  );
  expect(output).not.toContain("managed identity");
  const { client, terminal } = machineCommand(world, 0);
  await expect(installAddons(client, DEMO, terminal)).rejects.toThrow(
    /makes none for Cluster default\/demo/,
  );
});

test("the starter of a whole cluster becomes Ready as it is, and deleting its file leaves nothing", async () => {
  const world = new World();
  const text = await wholeClusterStarter({
    name: "no",
    location: "northeurope",
    subscription: undefined,
  });
  expect(text).not.toContain("${");
  const objects = parseAllDocuments(text.replace("replicas: 3", "replicas: 1"), { version: "1.1" });
  const filename = [fileOf(objects.map((each) => each.toJS()))];

  expect(await applyAndWait(world, filename)).toContain("Cluster default/no is ready.");

  const { client, terminal, wait, output } = machineCommand(world, 1000);
  const targets = targetsIn(await loadManifests({ filename }, "delete", terminal), undefined);
  await remove(client, targets, { wait }, terminal);
  expect(output()).toContain(
    "KubeadmControlPlane default/no-control-plane goes with Cluster default/no",
  );
  expect(output()).toContain("Cluster default/no is gone.");
  expect(world.azure.resources()).toEqual([]);
});

test.each([
  ["controlPlane", "spec.kubeadmConfigSpec.format"],
  ["workerBootstrap", "spec.template.spec.format"],
])(
  "apply refuses Ignition in the %s by its line, before it stores anything",
  async (part, field) => {
    const world = await World.withIdentity();
    const objects = wholeCluster();
    Object.assign(objects.cluster.metadata, { annotations: { "slipway.dev/machines": "true" } });
    objects[part].spec = wholeCluster({ kubeadm: { format: "ignition" } })[part].spec;
    const file = fileOf(objects);
    const line =
      readFileSync(file, "utf8")
        .split("\n")
        .findIndex((text) => text.includes("format: ignition")) + 1;

    const error = await applyAndWait(world, [file]).catch((thrown) => thrown);

    expect(error.lines ?? error).toEqual([
      expect.stringContaining(`${file}:${line}: ${field}: Ignition is not supported`),
    ]);
    const { client } = machineCommand(world, 0);
    expect(await client.list({ kind: kindNamed("AzureMachineTemplate"), namespace: "" })).toEqual(
      [],
    );
  },
);

test("a Cluster from the example's class joins, and its VMs have the cloud provider's settings", async () => {
  const world = new World({ SLIPWAY_MACHINES: "true" });
  const { entries } = await loadManifests(
    { filename: ["examples/class.yaml"] },
    "apply",
    machineCommand(world).terminal,
  );
  const objects = entries
    .map(({ value }) => value)
    .filter(({ metadata }) => metadata.name !== "production");

  const output = await applyAndWait(world, [fileOf(objects)]);

  expect(output.match(/ NotReady +(control-plane|worker) /g)).toHaveLength(3);
  const first = world.azure
    .virtualMachines()
    .find(({ customData }) => customData.includes("kubeadm init"));
  expect(first.customData).toContain("/etc/kubernetes/azure.json");
});

test.for([[["capz-default"]], [["capz-clusterclass", "capz-topology"]]])(
  "CAPZ's %s joins as it is",
  async ([names], context) => {
    const world = new World({ SLIPWAY_MACHINES: "true" });
    const folder = referenceData(context, "manifests", "clusters");
    const files = names.map((name) => join(folder, `${name}.yaml`));

    const output = await applyAndWait(world, files, { envFile: [join(folder, "example.env")] });

    expect(output).toContain("Still open: AddonsMissing");
    expect(output.match(/ NotReady +(control-plane|worker) /g)).toHaveLength(5);
  },
);

test.each([undefined, "https://management.example.test", "http://127.0.0.1:1", "nonsense"])(
  "%s is not taken for the simulator",
  (arm) => {
    expect(simulatorAt({ arm, armToken: "token", ca: "" })).toBeUndefined();
  },
);
