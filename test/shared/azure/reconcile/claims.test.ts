import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import {
  addGroup,
  addHub,
  applied,
  built,
  deleted,
  demo,
  inHub,
  messages,
  shapeOf,
} from "./scenes.ts";

const twin = azureCluster("demo", {}, { namespace: "other" });
const neighbour = (networkSpec: object = {}) =>
  azureCluster("next", { resourceGroup: "demo", networkSpec });
const nodesWith = (fields: object) => ({ subnets: [{ role: "node", ...fields }] });

describe("two objects that want the same resource", () => {
  it.each([false, true])(
    "with one name never fight (someone else's group: %s)",
    async (foreign) => {
      const world = await built();
      if (foreign) await addGroup(world, "demo");
      await applied(world, demo);
      const mark = world.requestsSince().length;

      await world.api.apply(twin);
      await world.pass(15 * MINUTE);
      expect(await world.api.condition(twin)).toMatchObject({
        reason: "ClaimedByAnother",
        message: expect.stringContaining("AzureCluster default/demo"),
      });

      await deleted(world, twin);
      expect(await world.api.get(twin)).toBeUndefined();
      expect(world.writesSince(mark)).toEqual([]);
      expect(await world.api.isReady(demo)).toBe(true);
    },
  );

  it("build one network when they arrive together", async () => {
    const world = await built();
    await Promise.all([world.api.apply(demo), world.api.apply(twin)]);
    await world.pass(3 * MINUTE);

    expect(world.writesSince()).toHaveLength(11);
    const ready = [await world.api.isReady(demo), await world.api.isReady(twin)];
    expect(ready.filter(Boolean)).toHaveLength(1);
  });

  it("take turns: the second builds once the first is deleted", async () => {
    const world = await built(demo);
    const before = shapeOf(world);
    await world.api.apply(twin);
    await world.pass(MINUTE);

    await world.api.delete(demo);
    await world.until(() => world.api.isReady(twin));

    expect(await world.api.get(demo)).toBeUndefined();
    expect(shapeOf(world)).toEqual(before);
  });

  it.each([
    ["security group", nodesWith({ securityGroup: { name: "demo-node-nsg" } })],
    ["route table", nodesWith({ routeTable: { name: "DEMO-node-routetable" } })],
    [
      "NAT gateway",
      nodesWith({ natGateway: { name: "demo-node-natgw", ip: { name: "next-ip" } } }),
    ],
    ["public IP", { apiServerLB: { frontendIPs: [{ publicIP: { name: "pip-demo-apiserver" } }] } }],
    ["load balancer", { apiServerLB: { name: "demo-public-lb" } }],
  ])("leave the %s to the first", async (label, networkSpec) => {
    const world = await built(demo);
    const before = shapeOf(world);
    const next = neighbour(networkSpec);

    await world.api.apply(next);
    await world.pass(2 * MINUTE);
    expect((await world.api.condition(next))?.message).toMatch(
      new RegExp(`${label} .* claimed by AzureCluster default/demo`),
    );

    await deleted(world, next);
    expect(shapeOf(world)).toEqual(before);
  });
});

describe("two clusters", () => {
  it("share a group, which stays when its owner is deleted", async () => {
    const world = await built(demo, neighbour());

    await deleted(world);

    expect(world.portal.names().filter((name) => name.includes("demo"))).toEqual(["demo"]);
    expect(world.portal.names()).toHaveLength(11);
    expect((await messages(world, "Kept")).join()).toContain("AzureCluster default/next");
  });

  it("share someone else's subnets", async () => {
    const world = await built();
    await addHub(world);
    await applied(world, inHub("one"), inHub("two"));

    expect(await world.api.isReady(inHub("one"))).toBe(true);
    expect(await world.api.isReady(inHub("two"))).toBe(true);
  });

  it("cannot meet in a group that is being deleted whole", async () => {
    const world = await built(demo);
    await world.api.delete(demo);
    await world.pass(SECOND);
    const mark = world.requestsSince().length;

    await world.api.apply(neighbour());
    await world.pass(30 * SECOND);
    expect(world.writesSince(mark)).toEqual([]);
    expect(await world.api.condition(neighbour())).toMatchObject({
      reason: "ResourceGroupBeingDeleted",
      message: expect.stringContaining("AzureCluster default/demo"),
    });

    await world.until(() => world.api.isReady(neighbour()));
    expect(world.portal.names()).toHaveLength(11);
  });
});
