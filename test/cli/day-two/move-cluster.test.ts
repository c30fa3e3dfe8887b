import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { previewResume, resumeCluster, suspendCluster } from "../../../cli/backup/cluster-hold.ts";
import { restoreCluster } from "../../../cli/backup/cluster-restore.ts";
import { pickCluster } from "../../../cli/backup/cluster-rows.ts";
import { openExport, type ExportFile } from "../../../cli/backup/export-file.ts";
import { ConnectionError } from "../../../cli/client/transport.ts";
import { Client } from "../../../cli/client/client.ts";
import { printSelection } from "../../../cli/commands/get.ts";
import { planFleet } from "../../../cli/plan/fleet.ts";
import { keyOf } from "../../../shared/model/object.ts";
import { encodeRow } from "../../../shared/store/row-format.ts";
import { hasChanges } from "../../../shared/model/preview.ts";
import { FileJournal } from "../../../infra/local/arm/state/journal.ts";
import { PASSPHRASE, readFixture, RELEASE_1, unpack } from "../../compatibility/fixture.ts";
import { dataFolder } from "../../support/local-stack.ts";
import { exported, OTHER_KEY, passphrase } from "../../shared/operations/installations.ts";
import { rowsOf, serverOf, successorOf } from "../../shared/operations/installations.ts";
import { aksCluster, worldWithAks } from "../../support/aks.ts";
import { workloadCluster } from "../../support/machines.ts";
import { azureCluster, cluster, identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { kindNamed } from "../objects.ts";
import { tableOf } from "../tables.ts";
import { recordingTerminal } from "../terminal.ts";
import { describeCluster } from "./scenes.ts";

const MACHINES_ON = { SLIPWAY_MACHINES: "true" };
const MINUTES = 60_000;
const PAUSED = "cluster.x-k8s.io/paused";
const { terminal } = recordingTerminal();

const keyFor = (name: string) => ({
  group: "cluster.x-k8s.io",
  kind: "Cluster",
  namespace: "default",
  name,
});

function liveSuccessorOf(world: World) {
  const next = Object.assign(successorOf(world), { clusters: world.clusters });
  next.restartWith({ ...OTHER_KEY, ...MACHINES_ON });
  return next;
}

async function restore(world: World, file: ExportFile, name: string, server = serverOf(world)) {
  const recording = recordingTerminal();
  const picked = await pickCluster(file.read(), keyFor(name), "the file");
  await restoreCluster(server, file, picked, recording.terminal);
  return recording.lines.join("\n");
}

async function listed(world: World, kind: string) {
  const recording = recordingTerminal();
  const client = new Client(serverOf(world).send);
  const selection = { kind: kindNamed(kind), namespace: "default", name: undefined };
  const objects = await client.list(selection);
  await printSelection({ client, selection, objects }, {}, recording.terminal);
  return recording.lines.join("\n");
}

async function objectsIn(world: World) {
  return (await rowsOf(world)).filter(({ row }) => row === "object").map(({ value }) => value);
}

const labelOf = ({ kind, metadata }) => `${kind} ${metadata.name}`;

test("a cluster with machines moves to a running installation, and neither writes to Azure for it", async () => {
  const old = new World(MACHINES_ON);
  const example = readFileSync("examples/class.yaml", "utf8").replaceAll(/\$\{\w+:=(.*)\}/g, "$1");
  const [staging, , ...shape] = parseAllDocuments(example).map((each) => each.toJS());
  const [pool] = staging.spec.topology.workers.machineDeployments;
  pool.replicas = 1;
  await old.api.apply(...shape, staging);
  await old.until(async () => (await old.api.condition(staging))?.reason === "AddonsMissing");
  workloadCluster(old, "staging").installAddons();
  await old.api.reconcile(staging);
  await old.until(() => old.api.isReady(staging));
  await old.settle();
  expect(hasChanges(await planFleet(serverOf(old), { timeout: 0 }))).toBe(false);

  // The target has the class and the identity already, under uids of its own.
  const next = liveSuccessorOf(old);
  await next.api.apply(...shape);
  await next.settle();
  const theirs = await objectsIn(next);

  const key = keyFor("staging");
  const mark = old.requestsSince().length;
  await suspendCluster(serverOf(old), key, terminal);
  expect(await listed(old, "Cluster")).toMatch(
    /staging +\w+ +Paused .* true +\S+ +v1\S+ +1\/1 +1\/1/,
  );
  for (const kind of ["Machine", "AzureMachine", "MachineDeployment", "KubeadmControlPlane"]) {
    expect(await listed(old, kind)).toContain("Paused");
    expect((await tableOf(old, kind))[0]).toMatchObject({ Reason: "Paused" });
  }
  expect(await describeCluster(old, "staging")).toMatch(/Machine\/staging\S+ +True .* Paused/);

  const file = await openExport((await exported(old, { cluster: key })).path, passphrase);
  expect(await restore(next, file, "staging")).not.toContain("Warning");
  const arrived = await objectsIn(next);
  expect(arrived.map(labelOf)).toEqual((await objectsIn(old)).map(labelOf));
  expect(arrived).toEqual(expect.arrayContaining(theirs));
  await next.pass(5 * MINUTES);

  const preview = recordingTerminal();
  await previewResume(serverOf(next), key, preview.terminal);
  expect(preview.lines).toEqual(
    expect.arrayContaining(["No changes to their objects.", "No changes in Azure."]),
  );
  await resumeCluster(serverOf(next), key, {}, terminal);
  await next.pass(5 * MINUTES);
  expect(await next.api.isReady(staging)).toBe(true);
  expect(await listed(next, "Machine")).not.toContain("Paused");

  // The copy that stays behind can go, but only without its resources.
  await expect(resumeCluster(serverOf(old), key, {}, terminal)).rejects.toThrow("been exported");
  const [network] = (await objectsIn(old)).filter(({ kind }) => kind === "AzureCluster");
  await old.api.patch(network, { spec: { additionalTags: { edited: "during the hold" } } });
  await old.api.delete(staging);
  await expect(resumeCluster(serverOf(old), key, {}, terminal)).rejects.toThrow("--orphan");
  await old.api.annotate(staging, { "slipway.dev/deletion-policy": "orphan" });
  await resumeCluster(serverOf(old), key, {}, terminal);
  await expect(
    old.api.annotate(staging, { "slipway.dev/deletion-policy": "delete" }),
  ).rejects.toThrow("cannot change");
  await old.until(async () => !(await old.api.get(staging)));
  await old.settle();
  expect(old.writesSince(mark)).toEqual([]);

  pool.replicas = 2;
  await next.api.apply(staging);
  await next.until(async () => (await next.api.get(staging)).status.workers.readyReplicas === 2);
  expect(old.azure.virtualMachines()).toHaveLength(3);
});

test("an AKS cluster is picked from a whole export, and its restore carries on after a cut", async () => {
  const old = await worldWithAks();
  const aks = aksCluster();
  await old.api.apply(...aks, cluster("stays"), azureCluster("stays", {}, { annotations: {} }));
  await old.until(() => old.api.isReady(aks.cluster));
  await old.settle();
  expect((await tableOf(old, "Cluster"))[0]).toMatchObject({
    Version: expect.stringMatching(/^v?1\./),
    "Control plane": "AKS",
    Workers: "4/4",
  });
  expect(await listed(old, "Cluster")).toMatch(/demo +True .* v?1\.\S+ +AKS +4\/4/);
  expect(hasChanges(await planFleet(serverOf(old), { timeout: 0 }))).toBe(false);

  const next = liveSuccessorOf(old);
  await next.api.apply(identity(), azureCluster("resident"));
  await next.until(() => next.api.isReady(azureCluster("resident")));
  const key = keyFor("demo");
  await suspendCluster(serverOf(old), key, terminal);
  const file = await openExport((await exported(old)).path, passphrase);
  const mark = old.requestsSince().length;

  const server = serverOf(next);
  const cutShort = {
    ...server,
    send: (method, path, body) =>
      body?.isLast && !body.dryRun
        ? Promise.reject(new ConnectionError("the line is dead"))
        : server.send(method, path, body),
  };
  await expect(restore(next, file, "demo", cutShort)).rejects.toThrow(/^the line is dead/);
  await expect(resumeCluster(server, key, {}, terminal)).rejects.toThrow("only partly restored");
  await next.pass(5 * MINUTES);
  await restore(next, file, "demo");
  await expect(next.api.annotate(aks.cluster, { [PAUSED]: null })).rejects.toThrow(
    "slipway resume",
  );
  expect((await objectsIn(next)).map(labelOf).join()).not.toContain("stays");
  expect(old.writesSince(mark)).toEqual([]);

  await resumeCluster(server, key, {}, terminal);
  await next.pass(5 * MINUTES);
  expect(await next.api.isReady(aks.cluster)).toBe(true);
  expect(new Set(old.writesSince(mark))).toEqual(new Set(["POST listClusterAdminCredential"]));
  await expect(restore(next, file, "demo")).rejects.toMatchObject({
    lines: ["Cluster default/demo is here already"],
  });

  await old.api.annotate(aks.cluster, { "slipway.dev/deletion-policy": "orphan" });
  await old.api.delete(aks.cluster);
  await resumeCluster(serverOf(old), key, {}, terminal);
  await old.until(async () => !(await old.api.get(aks.cluster)));
  expect(new Set(old.writesSince(mark))).toEqual(new Set(["POST listClusterAdminCredential"]));

  // Its claims came too, so it deletes what the other installation made.
  await next.api.delete(aks.cluster);
  await next.until(async () => !(await next.api.get(aks.cluster)));
  expect(old.portal.names().filter((name) => name.includes("demo"))).toEqual([]);
});

test("two clusters of one class are picked, in turn, from the first release's export", async () => {
  const changes = new FileJournal(unpack(RELEASE_1, "azure", dataFolder())).read();
  const journal = { read: () => changes, compact() {}, append() {}, close() {} };
  const { recordedAt } = JSON.parse(readFixture(RELEASE_1, "recording"));
  const world = new World({}, { now: recordedAt, journal });
  const file = await openExport(unpack(RELEASE_1, "export", dataFolder()), PASSPHRASE);

  expect(await restore(world, file, "staging")).toContain("ClusterClass");
  expect(await restore(world, file, "production")).not.toContain("ClusterClass");
  for (const name of ["staging", "production"]) {
    await resumeCluster(serverOf(world), keyFor(name), {}, terminal);
  }
  await world.pass(3 * MINUTES);
  for (const name of ["staging", "production"]) {
    expect(await world.api.condition(cluster(name), "InfrastructureReady")).toMatchObject({
      status: "True",
    });
    expect(await world.api.condition(azureCluster(name), "Paused")).toBeUndefined();
  }
  expect(await world.api.get(cluster("classless"))).toBeUndefined();
  expect(world.writesSince()).toEqual([]);
});

test("clusters that share a group resume only together, and keep their user's pause", async () => {
  const old = await World.withIdentity();
  for (const name of ["owner", "guest"]) {
    const network = azureCluster(name, { resourceGroup: "owner" }, { annotations: {} });
    await old.api.apply(cluster(name), network);
    await old.until(() => old.api.isReady(network));
  }
  await old.api.annotate(cluster("guest"), { [PAUSED]: "ticket 7?" });
  const next = successorOf(old);
  const move = async (name: string) => {
    await suspendCluster(serverOf(old), keyFor(name), terminal);
    const { path } = await exported(old, { cluster: keyFor(name) });
    return restore(next, await openExport(path, passphrase), name);
  };
  const resume = (name: string) => resumeCluster(serverOf(next), keyFor(name), {}, terminal);

  expect(await move("owner")).toContain("shares Azure resources with AzureCluster default/guest");
  await expect(resume("owner")).rejects.toThrow("AzureCluster default/guest");
  expect(await move("guest")).toContain("shares Azure resources with AzureCluster default/owner");
  await resume("owner");
  await resume("guest");

  expect((await next.api.get(cluster("guest"))).metadata.annotations[PAUSED]).toBe("ticket 7?");
});

test("a restore that would touch another cluster is refused before anything is stored", async () => {
  const old = await World.withIdentity();
  const addon = {
    apiVersion: "addons.cluster.x-k8s.io/v1alpha1",
    kind: "HelmChartProxy",
    metadata: { name: "everywhere", namespace: "default" },
    spec: { clusterSelector: {}, repoURL: "https://charts.test", chartName: "agent" },
  };
  const network = (name: string, spec = {}) => azureCluster(name, spec, { annotations: {} });
  await old.api.apply(cluster(), network("demo"), addon);
  await old.settle();
  const { path } = await exported(old, { cluster: keyFor("demo") });
  const file = await openExport(path, passphrase);
  await expect(restore(old, file, "dema")).rejects.toThrow(
    "did you mean --cluster demo -n default?",
  );

  const next = successorOf(old);
  await next.api.apply(cluster("waiting"), network("waiting"), network("demo"));
  const before = (await objectsIn(next)).map(labelOf);
  await expect(restore(next, file, "demo")).rejects.toMatchObject({
    lines: [
      expect.stringMatching(
        /^AzureCluster default\/\w+ refers to AzureClusterIdentity default\/identity/,
      ),
      "another AzureCluster default/demo is here already",
      expect.stringMatching(
        /^HelmChartProxy default\/everywhere would also be installed in .*waiting/,
      ),
    ],
  });
  expect((await objectsIn(next)).map(labelOf)).toEqual(before);

  // Under another name, an object here holds one of its resources.
  const rival = successorOf(old);
  const holder = azureCluster("twin", { resourceGroup: "demo" });
  await rival.api.apply(identity(), holder);
  const { uid } = (await rival.api.get(holder)).metadata;
  const claim = (await rowsOf(old)).find(({ partition }) => partition.startsWith("claims"));
  const value = { ...claim.value, holder: { key: keyOf(holder), uid } };
  await rival.tables.index.put(claim.partition, {
    action: "upsert",
    row: claim.row,
    fields: encodeRow(value),
  });
  await expect(restore(rival, file, "demo")).rejects.toMatchObject({
    lines: [`${value.id} belongs to AzureCluster default/twin here`],
  });
});
