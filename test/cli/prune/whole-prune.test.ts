import { expect, test } from "vitest";
import { aksCluster, aksPool, worldWithAks } from "../../support/aks.ts";
import { wholeCluster, worldWithMachines } from "../../support/machines.ts";
import { azureCluster, cluster, identity, secret } from "../../support/manifests.ts";
import { applySet, note, planSet, refusalOf, worldWith } from "./sets.ts";

test("a kubeadm cluster joins a set unchanged, and loses its workers and goes only with the flag", async () => {
  const world = await worldWithMachines();
  const objects = [note("a"), ...wholeCluster()];
  const vms = () =>
    world.azure.resources().filter(({ type }) => type.endsWith("/virtualMachines")).length;
  await applySet(world, objects, { applyset: undefined, prune: false, wait: true });
  const mark = world.azure.requests().length;

  await applySet(world, objects, { wait: true });
  expect(world.writesSince(mark)).toEqual([]);
  expect((await planSet(world, objects)).objects).toEqual([]);

  const rest = objects.filter(({ metadata }) => !metadata.name.endsWith("-md-0"));
  expect(await refusalOf(applySet(world, rest))).toMatch("keeps no other workers");
  await applySet(world, rest, { pruneClusters: true, wait: true });
  expect(vms()).toBe(1);

  expect(await refusalOf(applySet(world, [note("a")]))).toMatch("takes --prune-clusters");
  await applySet(world, [note("a")], { pruneClusters: true, wait: true });
  expect(vms()).toBe(0);
  for (const object of objects.slice(1)) expect(await world.api.get(object)).toBeUndefined();
});

test("one apply replaces an AKS cluster's only System pool", async () => {
  const world = await worldWithAks();
  const [before, after] = ["old", "new"].map((name) => [
    ...aksCluster({ pools: [] }),
    ...aksPool({ name, mode: "System" }),
  ]);
  await applySet(world, before, { wait: true });

  await applySet(world, after, { wait: true });

  expect(world.azure.aks.clusters()).toMatchObject([{ pools: [{ name: "new" }] }]);
});

test.each(["default", "team"])(
  "it takes --prune-clusters for the identity of a network outside the set, in %s",
  async (namespace) => {
    const world = await worldWith(note("a"), identity());
    await world.api.apply(azureCluster("theirs", {}, { namespace }));

    expect(await refusalOf(applySet(world, [note("a")]))).toMatch(
      `AzureClusterIdentity default/identity: AzureCluster ${namespace}/theirs depends on it`,
    );
  },
);

test("it takes --prune-clusters for the owner of an authority that stays in the files", async () => {
  const [owner, authority] = [note("b"), secret("x", "demo-ca")];
  const world = await worldWith(owner, authority, cluster());
  const { uid } = (await world.api.get(owner)).metadata;
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "b", uid }];
  await world.api.patch(authority, { metadata: { ownerReferences } });

  expect(await refusalOf(applySet(world, [authority, cluster()]))).toMatch(
    "ConfigMap default/b: Secret default/demo-ca depends on it",
  );
});

test("it takes --prune-clusters for a cluster, its authority and its owner, and spares what is in use", async () => {
  const [a, b] = [note("a"), note("b")];
  const network = azureCluster("demo", {}, { annotations: {} });
  const members = [a, b, identity(), secret("x", "demo-ca"), network, cluster()];
  const world = await worldWith(...members);
  const { uid } = (await world.api.get(b)).metadata;
  const ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "b", uid }];
  await world.api.patch(cluster(), { metadata: { ownerReferences } });
  await world.settle();
  const without = (...gone: object[]) => members.filter((each) => !gone.includes(each));

  const refusal = await refusalOf(applySet(world, [a]));
  expect(refusal.match(/^\S+ \S+(?=: .*--prune-clusters$)/gm)).toEqual([
    "ConfigMap default/b",
    "Secret default/demo-ca",
    "Cluster default/demo",
    "AzureCluster default/demo",
  ]);
  expect(await refusalOf(applySet(world, without(network), { pruneClusters: true }))).toMatch(
    "Cluster default/demo is in the files, and refers to it",
  );

  const { networks } = await planSet(world, [a], { pruneClusters: true });
  expect(networks.flatMap(({ resources }) => resources)).toHaveLength(11);
  expect(world.portal.names()).not.toEqual([]);
  await applySet(world, [a], { pruneClusters: true, wait: true });
  expect(world.portal.names()).toEqual([]);
  expect(await world.api.get(identity())).toBeUndefined();
});
