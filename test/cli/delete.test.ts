import { expect, test } from "vitest";
import { waitUntilReady } from "../../cli/apply/wait.ts";
import { remove } from "../../cli/delete/remove.ts";
import { targetsNamed } from "../../cli/delete/targets.ts";
import type { Manifest } from "../../shared/model/object.ts";
import { azureCluster, cluster, identity, networkId } from "../support/manifests.ts";
import { World } from "../support/world.ts";
import { commandIn } from "./command.ts";

const demo = azureCluster();
const owned = [cluster(), azureCluster("demo", {}, { annotations: {} })];

async function worldWith(...manifests: Manifest[]) {
  const world = await World.withIdentity();
  await world.api.apply(...manifests);
  await world.settle();
  return world;
}

/** All that the command prints, its error included. */
async function slipwayDelete(world: World, words: string, flags: Record<string, unknown> = {}) {
  const { client, terminal, wait, lines } = commandIn(world);
  const timeout = Number(flags.timeout ?? Infinity);
  const options = { ...flags, wait: flags.wait ? { ...wait, timeout } : undefined };
  await remove(client, await targetsNamed(words.split(" "), {}), options, terminal).catch((error) =>
    lines.push(`error: ${error.message}`),
  );
  return lines.join("\n");
}

test("without --wait it says only that deletion has begun", async () => {
  const output = await slipwayDelete(await worldWith(demo), "azurecluster demo");
  expect(output).toMatch(/^AzureCluster default\/demo: deletion has begun\n.*--wait.*$/);
});

test("--wait follows a Cluster's network until nothing is left", async () => {
  const world = await worldWith(...owned);
  const output = await slipwayDelete(world, "cluster/demo", { wait: true });
  expect(output).toMatch(/AzureCluster default\/demo {2}Resource group: Deleting/);
  expect(output).toMatch(/\nCluster default\/demo is gone.\nAzureCluster default\/demo is gone.$/);
  expect(world.portal.names()).toEqual([]);
});

test("--wait tells what stayed for someone else's sake", async () => {
  const world = await worldWith(demo);
  const theirs = networkId("demo", "networkSecurityGroups/theirs");
  await world.portal.put(theirs, { location: "westeurope" });
  const output = await slipwayDelete(world, "azurecluster demo", { wait: true });
  expect(output).toMatch(/\nKept: AzureCluster default\/demo: .*theirs.*$/);
});

test("--wait does not wait for an AzureCluster that another Cluster keeps", async () => {
  const world = await worldWith(...owned, cluster("other", {}, "demo"));
  await world.api.patch(cluster("other"), { metadata: { finalizers: ["example.com/hold"] } });
  world.clock.after(30_000, () => {
    void world.api.patch(cluster("other"), { metadata: { finalizers: null } });
  });
  const output = await slipwayDelete(world, "cluster other", { wait: true });
  expect(output).toMatch(/\nCluster default\/other is gone.$/);
  expect(await world.api.isReady(demo)).toBe(true);
});

test.each(["cluster/demo", "azureclusteridentity/identity cluster/demo azurecluster/demo"])(
  "--orphan on %s leaves Azure as it is, and says so",
  async (words) => {
    const world = await worldWith(...owned);
    const mark = world.azure.requests().length;
    const output = await slipwayDelete(world, words, { orphan: true, wait: true });
    expect(output).toMatch(/\nOrphaned: AzureCluster default\/demo: .*$/);
    expect(world.writesSince(mark)).toEqual([]);
  },
);

test("an error below a Cluster fails the wait, and --orphan then gets past it", async () => {
  const world = await worldWith(...owned);
  await world.api.patch(demo, { spec: { identityRef: { name: "lost" } } });
  await world.settle();
  expect(await slipwayDelete(world, "cluster demo", { wait: true })).toMatch(
    /error: AzureCluster default\/demo is still being deleted: IdentityNotFound/,
  );
  expect(await slipwayDelete(world, "cluster demo", { wait: true, orphan: true })).toMatch(
    /\nOrphaned: .*$/,
  );
});

test("a pause is warned of, and fails the wait", async () => {
  const world = await worldWith(...owned);
  await world.api.patch(cluster(), { spec: { paused: true } });
  await world.settle();
  expect(await slipwayDelete(world, "cluster demo")).toMatch(/Warning: .* until it is resumed/);
  expect(await slipwayDelete(world, "cluster demo", { wait: true })).toMatch(
    /error: .*Paused: .*Cluster default\/demo is paused/,
  );
});

test("a timeout names who uses an identity, or whose finalizer is left", async () => {
  const held = { ...cluster("held"), metadata: { name: "held", finalizers: ["example.com/hold"] } };
  const world = await worldWith(demo, held);
  const words = "azureclusteridentity/identity cluster/held";
  const output = await slipwayDelete(world, words, { wait: true, timeout: 0 });
  expect(output).toMatch(
    /error: timed out .*example.com\/hold.*used by AzureCluster default\/demo/,
  );
});

test("--dry-run changes nothing, even with --orphan", async () => {
  const world = await worldWith(...owned);
  const before = await world.api.get(cluster());
  const output = await slipwayDelete(world, "cluster demo", { dryRun: true, orphan: true });
  expect(output).toMatch(/would be deleted \(dry run\); it owns AzureCluster default\/demo/);
  expect(await world.api.get(cluster())).toEqual(before);
});

test("a missing object fails the command unless ignored, and the rest are deleted", async () => {
  const world = await worldWith(identity({}, "spare"));
  const words = "azureclusteridentity typo spare";
  expect(await slipwayDelete(world, words)).toBe(
    "AzureClusterIdentity default/spare deleted\nerror: not found: AzureClusterIdentity default/typo",
  );
  expect(await slipwayDelete(world, words, { ignoreNotFound: true })).toBe("");
});

test.each<[string, (world: World) => Promise<unknown>]>([
  ["Paused", ({ api }) => api.annotate(demo, { "cluster.x-k8s.io/paused": "" })],
  ["ExternallyManaged", ({ api }) => api.annotate(demo, { "cluster.x-k8s.io/managed-by": "me" })],
  ["being deleted", ({ api }) => api.delete(demo)],
])("waiting for readiness fails on an object that is %s", async (state, change) => {
  const world = await worldWith(demo);
  await change(world);
  const { client, wait } = commandIn(world);
  const address = (await targetsNamed(["azurecluster/demo"], {}))[0]!;
  const object = await world.api.get(demo);
  const applied = [{ address, object, outcome: "configured" as const, warnings: [] }];
  await expect(waitUntilReady(client, applied, wait)).rejects.toThrow(state);
});
