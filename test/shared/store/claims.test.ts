import { beforeEach, describe, expect, it } from "vitest";
import { Cipher } from "../../../shared/store/cipher.ts";
import type { Claim } from "../../../shared/store/claim-store.ts";
import { Store } from "../../../shared/store/store.ts";
import { groupId, networkId } from "../../support/manifests.ts";
import { MemoryTable } from "../../support/memory-table.ts";

const VNET = networkId("shared", "virtualNetworks/net");
const keyOf = (name: string) => ({ group: "g.test", kind: "Thing", namespace: "default", name });
const by = (name: string, claim: Partial<Claim> = {}): Claim => ({
  id: VNET,
  holder: { key: keyOf(name), uid: `${name}-uid` },
  parts: [],
  ...claim,
});

let store: Store;

async function create(name: string, uid = `${name}-uid`) {
  const versions = { generation: 1, resourceVersion: "1", creationTimestamp: "" };
  const metadata = { name, namespace: "default", uid, ...versions };
  const object = { apiVersion: "g.test/v1", kind: "Thing", metadata };
  const write = store.objects.write(object, await store.objects.read(keyOf(name)));
  await store.commit(keyOf(name), [write]);
}

beforeEach(async () => {
  const index = Object.assign(new MemoryTable(), { emptyPages: true });
  store = new Store(
    { objects: new MemoryTable(), index },
    new Cipher(Buffer.alloc(32)),
    () => false,
  );
  await create("a");
  await create("b");
});

describe("a claim", () => {
  it("goes to one of two racing objects, however they spell the id", async () => {
    const claims = [by("a"), by("b", { id: VNET.toUpperCase() })];
    const results = await Promise.all(claims.map((claim) => store.claims.acquire(claim)));

    expect(results).toMatchObject([
      { granted: true },
      { granted: false, rival: { holder: { uid: "a-uid" } } },
    ]);
  });

  it("is released only by its holder", async () => {
    await store.claims.acquire(by("a"));
    await store.claims.release({ id: VNET }, "b-uid");
    expect(await store.claims.get({ id: VNET })).toMatchObject({ holder: { uid: "a-uid" } });
    await store.claims.release({ id: VNET }, "a-uid");
    expect(await store.claims.get({ id: VNET })).toBeUndefined();
  });

  it("passes on, with its parts, once its holder has been replaced", async () => {
    await store.claims.acquire(by("a", { parts: ["rule"] }));
    await create("a", "recreated");

    expect(await store.claims.get({ id: VNET })).toBeUndefined();
    expect(await store.claims.acquire(by("b"))).toEqual({ granted: true, inherited: ["rule"] });
  });

  it("competes with a use only under the same name", async () => {
    await store.claims.acquire(by("a", { usedAs: "one" }));

    expect((await store.claims.acquire(by("b", { usedAs: "one" }))).granted).toBe(false);
    expect((await store.claims.acquire(by("b", { usedAs: "two" }))).granted).toBe(true);
    expect((await store.claims.acquire(by("b"))).granted).toBe(true);
  });

  it("is refused, and not kept, in a group that another object is deleting", async () => {
    await store.claims.acquire(by("a", { id: groupId("Shared"), deleting: true }));

    expect(await store.claims.acquire(by("b"))).toMatchObject({
      granted: false,
      rival: { deleting: true },
    });
    expect(await store.claims.get({ id: VNET })).toBeUndefined();
  });

  it("shows to other objects in its group while its holder exists", async () => {
    await store.claims.acquire(by("a"));
    await store.claims.acquire(by("b", { id: groupId("shared") }));
    await store.claims.acquire(by("a", { id: groupId("shared-2") }));
    await store.claims.acquire(by("gone", { id: `${VNET}2` }));

    expect(await store.claims.othersInGroup(groupId("shared"), "b-uid")).toMatchObject([
      { id: VNET.toLowerCase() },
    ]);
  });
});
