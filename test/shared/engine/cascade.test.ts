import { expect, it } from "vitest";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster, cluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

type Manifest = Parameters<World["api"]["get"]>[0];

function configMap(name: string, metadata: object = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ...metadata } };
}

/** Applies an object, and returns the owner reference to it. */
async function asOwner({ api }: World, manifest: Manifest) {
  await api.apply(manifest);
  const { apiVersion, kind, metadata } = await api.get(manifest);
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid };
}

async function remove(world: World, manifest: Manifest) {
  await world.api.delete(manifest);
  await world.settle();
}

it("deletes an object with the last of its owners, and then what that owned", async () => {
  const world = new World();
  const [a, b] = [configMap("a"), configMap("b")];
  const ownerReferences = [await asOwner(world, a), await asOwner(world, b)];
  const child = configMap("child", { ownerReferences });
  const grandchild = configMap("grandchild", { ownerReferences: [await asOwner(world, child)] });
  await world.api.apply(grandchild);

  await remove(world, a);
  expect(await world.api.get(child)).toBeDefined();
  await remove(world, b);
  expect(await world.api.get(grandchild)).toBeUndefined();
});

it("spares what names a namesake of the owner, or is in another namespace", async () => {
  const world = new World();
  const owner = await asOwner(world, configMap("owner"));
  const spared = [
    configMap("exported", { ownerReferences: [{ ...owner, uid: "from-another-cluster" }] }),
    configMap("stranger", { ownerReferences: [{ ...owner, name: "a/'#?", kind: "Secret" }] }),
    configMap("elsewhere", { namespace: "other", ownerReferences: [owner] }),
  ];
  await world.api.apply(...spared);
  await remove(world, configMap("owner"));
  for (const object of spared) expect(await world.api.get(object)).toBeDefined();
});

it("spares what was released while a finalizer held the owner", async () => {
  const world = new World();
  const owner = configMap("owner", { finalizers: ["example.com/hold"] });
  const child = configMap("child", { ownerReferences: [await asOwner(world, owner)] });
  await world.api.apply(child);
  await remove(world, owner);
  await world.api.patch(child, { metadata: { ownerReferences: null } });
  await world.api.patch(owner, { metadata: { finalizers: null } });
  await world.settle();
  expect(await world.api.get(child)).toBeDefined();
});

it("spares an AzureCluster that a Cluster still has as its infrastructure", async () => {
  const world = await World.withIdentity();
  const ownerReferences = [await asOwner(world, configMap("owner"))];
  await world.api.apply(cluster(), azureCluster("demo", {}, { ownerReferences }));
  await remove(world, configMap("owner"));
  expect(await world.api.isReady(azureCluster())).toBe(true);
});

it.each([
  ["delete", false],
  ["orphan", true],
])("hands the policy %s down through a kind that has none", async (policy, isKept) => {
  const world = await World.withIdentity();
  const top = cluster("top", { infrastructureRef: undefined });
  const ownerReferences = [await asOwner(world, top)];
  const middle = configMap("middle", { ownerReferences, finalizers: ["example.com/hold"] });
  const demo = azureCluster("demo", {}, { ownerReferences: [await asOwner(world, middle)] });
  await world.api.apply(demo);
  await world.settle();
  const built = world.portal.names();

  await world.api.annotate(top, { "slipway.dev/deletion-policy": policy });
  await remove(world, top);
  await world.api.patch(middle, { metadata: { finalizers: null } });
  await world.settle();
  expect(await world.api.get(demo)).toBeUndefined();
  expect(world.portal.names()).toEqual(isKept ? built : []);
});

it("reaches every page of dependents, even if a page's message is lost", async () => {
  const world = new World();
  const ownerReferences = [await asOwner(world, configMap("owner"))];
  const owned = Array.from({ length: 60 }, (_, n) => configMap(`c${n}`, { ownerReferences }));
  await world.api.apply(...owned);
  await world.settle();
  let pages = 0;
  world.bus.copies = (message) =>
    JSON.stringify(message).includes('"owner"') && ++pages === 2 ? [] : [0];

  await world.api.delete(configMap("owner"));
  await world.pass(3 * MINUTE);
  expect(pages).toBeGreaterThan(3);
  expect((await Promise.all(owned.map((each) => world.api.get(each)))).filter(Boolean)).toEqual([]);
});
