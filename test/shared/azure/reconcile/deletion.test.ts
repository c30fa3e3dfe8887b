import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { emptyDisk } from "../../../infra/local/arm/machines.ts";
import {
  azureCluster,
  cluster,
  groupId,
  identity,
  networkId,
  secret,
} from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import {
  addGroup,
  addMachine,
  addPeering,
  applied,
  built,
  deleted,
  demo,
  location,
  messages,
  VNET,
} from "./scenes.ts";

const DISK = `${groupId("demo")}/providers/Microsoft.Compute/disks/data`;

describe("deleting", () => {
  it("a whole manifest at once, the identity first, leaves nothing anywhere", async () => {
    const world = new World();
    const principal = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });
    const manifests = [secret("hunter2"), principal, cluster(), demo];
    await world.api.apply(...manifests);
    await world.settle();
    const mark = world.requestsSince().length;

    for (const manifest of manifests.slice(0, 3)) await world.api.delete(manifest);
    await world.pass(5000);
    expect((await world.api.condition(principal))?.message).toContain("AzureCluster default/demo");
    await world.settle();

    expect(world.portal.names()).toEqual([]);
    expect(world.writesSince(mark)).toEqual(["DELETE demo"]);
    for (const manifest of manifests) expect(await world.api.get(manifest)).toBeUndefined();
    await world.pass(2 * HOUR);
    expect(world.tables.objects.rows()).toEqual([]);
    expect(world.tables.index.rows().map(({ row }) => row)).toEqual(["progress", "warm-ups"]);
  });

  it.each([0, 1, 3, 5, 10, 19, 22])("%d s into the creation leaves nothing", async (seconds) => {
    const world = await built();
    await world.api.apply(demo);
    await world.pass(seconds * SECOND);

    await deleted(world);

    expect(world.portal.names()).toEqual([]);
    expect(await world.api.get(demo)).toBeUndefined();
    expect(world.requestsSince().filter(({ status }) => status > 404)).toEqual([]);
  });

  it.each([false, true])(
    "waits out a write that hangs (someone else's group: %s)",
    async (foreign) => {
      const world = await built();
      if (foreign) await addGroup(world, "demo");
      world.azure.addFault({ kind: "delay", seconds: 50, method: "PUT", path: "/routeTables/" });
      await world.api.apply(demo);
      await world.pass(15 * SECOND);

      await deleted(world);
      await world.pass(2 * MINUTE);

      expect(world.portal.names()).toEqual(foreign ? ["demo"] : []);
    },
  );

  it("removes both groups when the VNet has its own", async () => {
    const world = await built(
      azureCluster("demo", { networkSpec: { vnet: { resourceGroup: "net" } } }),
    );
    const mark = world.requestsSince().length;

    await deleted(world);

    expect(world.portal.names()).toEqual([]);
    expect(
      world.requestsSince(mark).filter(({ status }) => status >= 400 && status !== 404),
    ).toEqual([]);
  });

  it("finishes when the group has already gone", async () => {
    const world = await built(demo);
    await world.portal.request("DELETE", groupId("demo"));

    expect(await deleted(world)).toEqual([]);
    expect(await world.api.get(demo)).toBeUndefined();
  });

  it("does not take a resource of ours for someone else's because its tags were stripped", async () => {
    const world = await built(demo);
    await world.portal.edit("demo-node-nsg", (body) => (body.tags = {}));

    expect(await deleted(world)).toEqual(["DELETE demo"]);
  });

  it("spares a namesake that has replaced a resource of ours", async () => {
    const world = await built(demo);
    await world.portal.delete("demo-public-lb");
    await world.portal.put(networkId("demo", "loadBalancers/demo-public-lb"), { location });

    await deleted(world);

    expect(world.portal.names()).toEqual(["demo", "demo-public-lb"]);
  });

  it("takes ours one by one, in order, from a group that holds something else", async () => {
    const world = await built(demo);
    await world.portal.put(DISK, emptyDisk);
    const mark = world.requestsSince().length;

    expect(await deleted(world)).toHaveLength(10);

    expect(world.portal.names()).toEqual(["data", "demo"]);
    expect(
      world.requestsSince(mark).filter(({ status }) => status >= 400 && status !== 404),
    ).toEqual([]);
    expect(await messages(world, "Kept")).toEqual([
      expect.stringMatching(/group demo .*disks\/data/),
    ]);
    expect(await world.api.get(demo)).toBeUndefined();
  });

  it.each([
    [
      "subnets/theirs",
      ["theirs"],
      (world: World) =>
        world.portal.put(`${VNET}/subnets/theirs`, {
          properties: { addressPrefix: "10.9.0.0/16" },
        }),
    ],
    ["virtualNetworkPeerings/to-far", ["far", "far-vnet"], addPeering],
  ])("keeps the VNet and the group for the sake of %s", async (child, others, add) => {
    const world = await built(demo);
    await add(world);

    await deleted(world);

    expect(world.portal.names()).toEqual(["demo", "demo-vnet", ...others]);
    expect(await messages(world, "Kept")).toContainEqual(
      expect.stringMatching(`^VNet demo-vnet .*${child}`),
    );
    expect(await world.api.get(demo)).toBeUndefined();
  });

  it.each(["demo", "machines"])(
    "names a machine in group %s that blocks it, and goes on without it",
    async (group) => {
      const world = await built(demo);
      if (group !== "demo") await addGroup(world, group);
      await addMachine(world, group, "demo-node-subnet");

      await world.api.delete(demo);
      await world.pass(5 * MINUTE);
      expect((await world.api.condition(demo))?.message).toMatch(/vm-nic/i);
      expect(world.portal.names()).toContain("demo-node-natgw");

      await world.portal.delete("vm-nic");
      await world.until(async () => !(await world.api.get(demo)));
      expect(world.portal.names()).toEqual(group === "demo" ? [] : [group]);
      expect(await messages(world, "Kept")).toEqual([]);
    },
  );

  it("names a lock, and goes on once it is lifted", async () => {
    const world = await built(demo);
    world.azure.addFault({
      kind: "error",
      status: 409,
      code: "ScopeLocked",
      method: "DELETE",
      times: "always",
    });

    await deleted(world);
    expect((await world.api.condition(demo))?.message).toContain("ScopeLocked");

    world.azure.clearFaults();
    await world.until(async () => !(await world.api.get(demo)));
    expect(world.portal.names()).toEqual([]);
  });

  it("looks again before it retries a group, and spares what has arrived", async () => {
    const world = await built(demo);
    world.azure.addFault({ kind: "error", status: 409, code: "ScopeLocked", method: "DELETE" });
    await deleted(world);
    await world.portal.put(DISK, emptyDisk);

    await world.until(async () => !(await world.api.get(demo)));

    expect(world.portal.names()).toEqual(["data", "demo"]);
  });

  it("needs no identity when nothing was ever made", async () => {
    const world = new World();
    await applied(world, demo);

    await deleted(world);

    expect(await world.api.get(demo)).toBeUndefined();
  });
});
