import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import {
  addGroup,
  addHub,
  addMachine,
  applied,
  built,
  deleted,
  demo,
  HUB,
  inHub,
  location,
  reconciled,
  VNET,
} from "./scenes.ts";

async function inSomeonesVnet(manifest = inHub()) {
  const world = await World.withIdentity();
  await addHub(world);
  await applied(world, manifest);
  return world;
}

describe("what someone has put in the place of ours, under the same name,", () => {
  it("is neither tagged nor deleted, if it is a group", async () => {
    const world = await built(demo);
    await world.portal.delete("demo");
    await addGroup(world, "demo");

    expect(await reconciled(world)).not.toContain("PATCH demo");
    await deleted(world);

    expect(world.portal.names()).toEqual(["demo"]);
  });

  it("is not deleted, if it is a subnet with another range in their VNet", async () => {
    const world = await inSomeonesVnet(
      inHub("demo", { name: "mine", cidrBlocks: ["10.5.0.0/16"] }),
    );
    await world.portal.delete("mine");
    await world.portal.put(`${HUB}/subnets/mine`, {
      properties: { addressPrefix: "10.77.0.0/16" },
    });

    await deleted(world);

    expect(world.portal.names()).toEqual(["hub", "hub-vnet", "masters", "mine", "workers"]);
  });
});

it("does not rebuild someone else's VNet as its own, but says at once that it has gone", async () => {
  const world = await inSomeonesVnet();
  world.subscribeToEvents();
  const mark = world.requestsSince().length;

  await world.portal.delete("hub-vnet");
  await world.pass(MINUTE / 4);

  expect(await world.api.condition(demo)).toMatchObject({
    reason: "NotFound",
    message: expect.stringContaining("VNet hub-vnet"),
  });
  expect(world.writesSince(mark)).toEqual(["DELETE hub-vnet"]);
  await addHub(world);
  await world.until(() => world.api.isReady(demo), MINUTE);
});

it("deletes nothing while a machine elsewhere is in its load balancer", async () => {
  const world = await inSomeonesVnet();
  const pool = networkId(
    "demo",
    "loadBalancers/demo-public-lb/backendAddressPools/demo-public-lb-backendPool",
  );
  await addMachine(world, "hub", "masters", pool);
  const mark = world.requestsSince().length;

  await world.api.delete(demo);
  await world.pass(5 * MINUTE);
  expect(world.writesSince(mark)).toEqual([]);

  // Even without that check, the group does not go in one call.
  await world.api.annotate(demo, { "slipway.dev/skip-machine-check": "true" });
  await world.until(() => world.writesSince(mark).length > 0);
  expect(world.writesSince(mark)).toEqual(["DELETE demo-public-lb"]);
});

it("does not delete a subnet from a VNet that has replaced ours", async () => {
  const world = await built(demo);
  await world.portal.delete("demo-vnet");
  const subnets = [{ name: "demo-node-subnet", properties: { addressPrefix: "10.1.0.0/16" } }];
  const addressSpace = { addressPrefixes: ["10.0.0.0/8"] };
  await world.portal.put(VNET, { location, properties: { addressSpace, subnets } });

  await deleted(world);

  expect(world.portal.names()).toEqual(["demo", "demo-node-subnet", "demo-vnet"]);
});
