import { expect, it } from "vitest";
import { remove } from "../../../cli/delete/remove.ts";
import { targetsNamed } from "../../../cli/delete/targets.ts";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { commandIn } from "../../cli/command.ts";
import { pathOf } from "../../support/api-client.ts";
import { azureCluster, cluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const POLICY = "slipway.dev/deletion-policy";
const PROTECT = { [POLICY]: "protect" };
const network = azureCluster("demo", {}, { annotations: {} });
const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } };

function configMap(name, metadata = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ...metadata } };
}

async function worldWith(...manifests) {
  const world = await World.withIdentity();
  await world.api.apply(...manifests);
  await world.settle();
  return world;
}

async function ownedBy({ api }, owner) {
  const { apiVersion, kind, metadata } = await api.get(owner);
  return { ownerReferences: [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }] };
}

async function isStaying({ api }, manifest) {
  const object = await api.get(manifest);
  return object !== undefined && object.metadata.deletionTimestamp === undefined;
}

async function slipwayDelete(world, words, flags = {}) {
  const { client, terminal } = commandIn(world);
  return remove(client, await targetsNamed(words.split(" "), {}), flags, terminal);
}

it.each([azureCluster(), cluster(), identity({}, "spare"), secret("x"), namespace])(
  "refuses to delete a protected $kind, until the annotation is removed",
  async (manifest) => {
    const world = await worldWith(manifest);
    await world.api.annotate(manifest, PROTECT);
    for (const query of ["", "?dryRun=All"]) {
      const { status, body } = await world.api.request("DELETE", pathOf(manifest) + query);
      expect(status).toBe(409);
      expect(body.message).toContain(`${POLICY}: protect`);
    }
    expect(await isStaying(world, manifest)).toBe(true);

    await world.api.annotate(manifest, { [POLICY]: null });
    await world.api.delete(manifest);
    await world.settle();
    expect(await world.api.get(manifest)).toBeUndefined();
  },
);

it("refuses a delete command, once", async () => {
  const kept = configMap("kept", { annotations: PROTECT });
  const world = await worldWith(kept);
  await world.bus.send(COMMANDS, { format: 1, action: "delete", object: configMap("kept") });
  await world.settle();
  expect(world.bus.deadLetters).toHaveLength(1);
  expect(JSON.stringify(world.bus.deadLetters)).toContain("is protected");
  expect(await isStaying(world, kept)).toBe(true);
});

it.each(["delete", "orphan"])(
  "refuses a Cluster with the policy %s whose network is protected",
  async (policy) => {
    const world = await worldWith(cluster(), network);
    await world.api.annotate(network, PROTECT);
    await world.api.annotate(cluster(), { [POLICY]: policy });
    await expect(world.api.delete(cluster())).rejects.toThrow(/409.*AzureCluster default\/demo/);
    expect(await isStaying(world, cluster())).toBe(true);
  },
);

it("lets a Cluster go whose protected network stays with another", async () => {
  const world = await worldWith(cluster(), cluster("twin", {}, "demo"), network);
  await world.api.annotate(network, PROTECT);
  await expect(slipwayDelete(world, "cluster demo twin")).rejects.toThrow("Nothing was deleted");
  await world.api.delete(cluster("twin"));
  await expect(world.api.delete(cluster())).rejects.toThrow("409");
});

it("follows owner references to any depth", async () => {
  const world = await worldWith(configMap("a"));
  await world.api.apply(configMap("b", await ownedBy(world, configMap("a"))));
  const owner = await ownedBy(world, configMap("b"));
  await world.api.apply(configMap("c", { ...owner, annotations: PROTECT }));
  await expect(world.api.delete(configMap("a"))).rejects.toThrow("ConfigMap default/c");
});

it("does not collect what was protected after its owner's deletion began", async () => {
  const owner = configMap("owner", { finalizers: ["example.com/hold"] });
  const world = await worldWith(owner);
  const child = configMap("child", await ownedBy(world, owner));
  await world.api.apply(child);
  await world.api.delete(owner);
  await world.api.annotate(child, PROTECT);
  await world.api.patch(owner, { metadata: { finalizers: null } });
  await world.settle();
  expect(await isStaying(world, child)).toBe(true);
});

it("holds a deletion under way, and hands no orphan policy down, until protection ends", async () => {
  const world = await worldWith(cluster("demo", { paused: true }), network);
  await world.api.annotate(cluster(), { [POLICY]: "orphan" });
  await world.api.delete(cluster());
  await world.api.annotate(network, PROTECT);
  await world.api.patch(cluster(), { spec: { paused: false } });
  await world.settle();
  expect((await world.api.get(network)).metadata.annotations).toMatchObject(PROTECT);
  expect(await isStaying(world, network)).toBe(true);
  expect(await world.api.condition(cluster())).toMatchObject({
    reason: "DeletionProtected",
    message: expect.stringContaining("AzureCluster default/demo"),
  });

  await world.api.annotate(network, { [POLICY]: null });
  await world.settle();
  expect(await world.api.get(cluster())).toBeUndefined();
});

it("refuses to protect what is already being deleted, which would promise too much", async () => {
  const leaving = configMap("leaving", { finalizers: ["example.com/hold"] });
  const world = await worldWith(leaving);
  await world.api.delete(leaving);
  await expect(world.api.annotate(leaving, PROTECT)).rejects.toThrow(/422.*already begun/);
});

it.each([
  ["azurecluster/demo", { orphan: true }],
  ["cluster/demo", { orphan: true }],
  ["configmap/a cluster/demo configmap/b", {}],
  ["configmap/a namespace/team", {}],
])("slipway delete %s %j changes nothing", async (words, flags) => {
  const all = [cluster(), network, configMap("a"), configMap("b"), namespace];
  const world = await worldWith(...all);
  for (const manifest of [network, namespace]) await world.api.annotate(manifest, PROTECT);
  await world.settle();
  const read = () => Promise.all(all.map((manifest) => world.api.get(manifest)));
  const before = await read();
  await expect(slipwayDelete(world, words, flags)).rejects.toThrow(/protect.*Nothing was deleted/);
  expect(await read()).toEqual(before);
});

it("does not let --orphan replace a protection that is set while the command runs", async () => {
  const world = await worldWith(network);
  const { client, terminal } = commandIn(world);
  const patch = client.patch.bind(client);
  client.patch = async (...args) => {
    await world.api.annotate(network, PROTECT);
    return patch(...args);
  };
  const targets = await targetsNamed(["azurecluster", "demo"], {});
  await expect(remove(client, targets, { orphan: true }, terminal)).rejects.toThrow("is protected");
  expect((await world.api.get(network)).metadata.annotations).toMatchObject(PROTECT);
  expect(await isStaying(world, network)).toBe(true);
});
