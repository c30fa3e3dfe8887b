import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster, cluster } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { applied, built, deleted, messages, shapeOf } from "../../azure/reconcile/scenes.ts";

const PAUSED = "cluster.x-k8s.io/paused";
const MANAGED_BY = "cluster.x-k8s.io/managed-by";
const ORPHAN = { "slipway.dev/deletion-policy": "orphan" };
const demo = azureCluster("demo", {}, { annotations: {} });

describe.each([
  [
    "its annotation",
    ({ api }: World, on: boolean) => api.annotate(demo, { [PAUSED]: on ? "" : null }),
  ],
  ["its Cluster", ({ api }: World, paused: boolean) => api.patch(cluster(), { spec: { paused } })],
])("an AzureCluster paused by %s", (_, pause) => {
  it("makes no call, stays Ready, and repairs drift when it resumes", async () => {
    const world = await built(cluster(), demo);
    await pause(world, true);
    await world.portal.delete("demo-public-lb");
    const mark = world.requestsSince().length;

    await world.pass(25 * MINUTE);
    expect(world.requestsSince(mark)).toEqual([]);
    expect((await world.api.condition(demo, "Paused"))?.status).toBe("True");
    expect(await world.api.isReady(demo)).toBe(true);

    await pause(world, false);
    await world.settle();
    expect(world.writesSince(mark)).toEqual(["PUT demo-public-lb"]);
    expect(await world.api.condition(demo, "Paused")).toBeUndefined();
  });

  it("stops in the middle of its creation, and goes on from there", async () => {
    const world = await built(cluster());
    await world.api.apply(demo);
    await world.pass(SECOND / 2);
    await pause(world, true);
    const mark = world.requestsSince().length;

    await world.pass(MINUTE);
    expect(world.requestsSince(mark)).toEqual([]);

    await pause(world, false);
    await world.settle();
    expect(world.writesSince()).toHaveLength(11);
  });

  it("is not deleted until it resumes", async () => {
    const world = await built(cluster(), demo);
    await pause(world, true);

    expect(await deleted(world, cluster())).toEqual([]);
    expect(await world.api.get(demo)).toBeDefined();

    await pause(world, false);
    await world.settle();
    expect(world.portal.names()).toEqual([]);
    expect(await world.api.get(cluster())).toBeUndefined();
  });
});

describe("an AzureCluster managed by something else", () => {
  it("gets no call at all", async () => {
    const external = azureCluster("demo", {}, { annotations: { [MANAGED_BY]: "terraform" } });
    const world = await built(cluster(), external);
    expect((await world.api.condition(demo))?.reason).toBe("ExternallyManaged");

    await deleted(world, cluster());

    expect(await world.api.get(demo)).toBeUndefined();
    expect(world.requestsSince()).toEqual([]);
  });
});

describe("deleting a Cluster", () => {
  it.each([
    ["the AzureCluster orphans", demo, ORPHAN],
    ["the Cluster orphans", cluster(), ORPHAN],
    ["something else has taken over", demo, { [MANAGED_BY]: "" }],
  ])("leaves the network for a successor when %s", async (_, object, annotations) => {
    const world = await built(cluster(), demo);
    const before = shapeOf(world);
    await world.api.annotate(object, annotations);

    expect(await deleted(world, cluster())).toEqual([]);
    expect(await world.api.get(demo)).toBeUndefined();
    expect(await messages(world, "Orphaned")).toHaveLength(1);

    expect(await applied(world, cluster(), demo)).toEqual([]);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(shapeOf(world)).toEqual(before);
  });

  it("that is the second to refer to an AzureCluster leaves it as it is", async () => {
    const second = cluster("another", {}, "demo");
    const world = await built(cluster(), demo);

    expect(await applied(world, second)).toEqual([]);
    expect(await deleted(world, second)).toEqual([]);

    expect(await world.api.get(second)).toBeUndefined();
    expect(await world.api.isReady(demo)).toBe(true);
  });

  it("that is the first of two leaves the network, and its endpoint, to the other", async () => {
    const second = cluster("another", {}, "demo");
    const world = await built(cluster(), demo);
    await applied(world, second);
    const { dnsSettings, ipAddress } = world.portal.find("pip-demo-apiserver").properties;

    await deleted(world, cluster());
    expect(await world.api.isReady(demo)).toBe(true);
    expect(world.portal.find("pip-demo-apiserver").properties).toMatchObject({
      dnsSettings,
      ipAddress,
    });

    await deleted(world, second);
    expect(world.portal.names()).toEqual([]);
  });
});
