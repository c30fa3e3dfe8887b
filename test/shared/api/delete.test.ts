import { expect, test } from "vitest";
import { collectionOf, pathOf } from "../../support/api-client.ts";
import { azureCluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();
const credentials = secret("hunter2");

async function worldWith(manifest: Parameters<World["api"]["apply"]>[0]) {
  const world = await World.withIdentity();
  await world.api.apply(manifest);
  await world.settle();
  return world;
}

test("an object that nothing holds goes at once", async () => {
  const { api } = await worldWith(credentials);
  expect((await api.request("DELETE", pathOf(credentials))).status).toBe(200);
  expect((await api.request("DELETE", pathOf(credentials))).status).toBe(404);
});

test("deletion begins one new generation, however often it is asked for", async () => {
  const { api } = await worldWith(demo);
  const { generation } = (await api.get(demo)).metadata;
  const { metadata } = await api.delete(demo);
  expect(metadata).toMatchObject({
    generation: generation + 1,
    deletionTimestamp: expect.any(String),
    finalizers: ["slipway.dev/network"],
  });
  expect((await api.delete(demo)).metadata.generation).toBe(generation + 1);
});

test.each(["uid", "resourceVersion"])("a precondition on %s must hold", async (field) => {
  const { api } = await worldWith(credentials);
  const { metadata } = await api.get(credentials);
  const remove = (value: string) =>
    api.request("DELETE", pathOf(credentials), { preconditions: { [field]: value } });
  expect(await remove("another")).toMatchObject({ status: 409, body: { reason: "Conflict" } });
  expect((await remove(metadata[field])).status).toBe(200);
  expect(await api.get(credentials)).toBeUndefined();
});

test.each([
  ["the query", "?dryRun=All", undefined],
  ["the body", "", { dryRun: ["All"] }],
])("a dry run in %s answers as deletion would, and changes nothing", async (_, query, options) => {
  const { api } = await worldWith(credentials);
  const before = await api.get(credentials);
  const { body } = await api.request("DELETE", pathOf(credentials) + query, options);
  expect(body.metadata.deletionTimestamp).toBeDefined();
  expect(await api.get(credentials)).toEqual(before);
});

test("the options that kubectl sends are accepted", async () => {
  const { api } = await worldWith(credentials);
  const options = { kind: "DeleteOptions", propagationPolicy: "Background", gracePeriodSeconds: 0 };
  expect((await api.request("DELETE", pathOf(credentials), options)).status).toBe(200);
});

test.each([
  [{ propagationPolicy: "Orphan" }, "slipway.dev/deletion-policy"],
  [{ orphanDependents: true }, "orphanDependents"],
  [{ dryRun: ["Some"] }, "dryRun"],
  [{ preconditions: { name: "credentials" } }, "preconditions"],
])("the options %j are refused by name", async (options, message) => {
  const { api } = await worldWith(credentials);
  const { status, body } = await api.request("DELETE", pathOf(credentials), options);
  expect([status, body.message]).toEqual([400, expect.stringContaining(message)]);
  expect(await api.get(credentials)).toBeDefined();
});

test("a policy in the query counts as it does in the body", async () => {
  const { api } = await worldWith(credentials);
  const remove = (query: string) => api.request("DELETE", `${pathOf(credentials)}?${query}`);
  expect((await remove("propagationPolicy=Orphan")).status).toBe(400);
  expect(await remove("propagationPolicy=Foreground&gracePeriodSeconds=0")).toMatchObject({
    status: 200,
    warnings: [expect.stringContaining("deleted after it")],
  });
});

test("a whole list cannot be deleted", async () => {
  const { api } = await worldWith(credentials);
  expect((await api.request("DELETE", collectionOf(credentials))).status).toBe(405);
});

test("another's finalizer holds the object, but not its network", async () => {
  const world = await worldWith(azureCluster("demo", {}, { finalizers: ["example.com/backup"] }));
  await world.api.delete(demo);
  await world.settle();
  expect(world.portal.names()).toEqual([]);
  expect((await world.api.get(demo)).metadata.finalizers).toEqual(["example.com/backup"]);
  await world.api.patch(demo, { metadata: { finalizers: null } });
  expect(await world.api.get(demo)).toBeUndefined();
});

test("Slipway's finalizer comes off by hand only once deletion has begun", async () => {
  const world = await worldWith(demo);
  const built = world.portal.names();
  const strip = () => world.api.patch(demo, { metadata: { finalizers: [] } });
  expect((await strip()).metadata.finalizers).toEqual(["slipway.dev/network"]);

  await world.api.annotate(demo, { "cluster.x-k8s.io/paused": "" });
  await world.api.delete(demo);
  await world.settle();
  await strip();
  await world.settle();
  expect(await world.api.get(demo)).toBeUndefined();
  expect(world.portal.names()).toEqual(built);
});

test.each([
  [demo, "slipway.dev/deletion-polcy", "orphan", "means nothing on AzureCluster"],
  [demo, "slipway.dev/deletion-policy", "Orphan", 'must be "delete" or "orphan"'],
  [identity(), "slipway.dev/deletion-policy", "orphan", "means nothing on AzureClusterIdentity"],
])("an annotation that would be ignored is refused (%#)", async (object, name, value, message) => {
  const metadata = { ...object.metadata, annotations: { [name]: value } };
  const { api } = new World();
  const { status, body } = await api.request("POST", collectionOf(object), { ...object, metadata });
  expect([status, body.message]).toEqual([422, expect.stringContaining(message)]);
});
