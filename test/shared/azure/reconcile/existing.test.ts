import { describe, expect, it } from "vitest";
import { azureCluster, networkId, ownerTag } from "../../../support/manifests.ts";
import {
  addGroup,
  addHub,
  applied,
  armRule,
  built,
  deleted,
  demo,
  inHub,
  location,
  reconciled,
  shapeOf,
} from "./scenes.ts";

describe("someone else's", () => {
  it("group is used, and never tagged or deleted", async () => {
    const world = await built();
    await addGroup(world, "demo");
    const before = shapeOf(world);

    expect(await applied(world, demo)).toHaveLength(10);
    expect(await world.api.isReady(demo)).toBe(true);

    await deleted(world);
    expect(shapeOf(world)).toEqual(before);
  });

  it("VNet and subnets get nothing attached, and no write reaches their group", async () => {
    const world = await built();
    await addHub(world);
    const before = shapeOf(world);

    const writes = await applied(world, inHub());
    expect(writes).toEqual(["PUT demo", "PUT pip-demo-apiserver", "PUT demo-public-lb"]);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await reconciled(world)).toEqual([]);

    expect(await deleted(world)).toEqual(["DELETE demo"]);
    expect(shapeOf(world)).toEqual(before);
  });

  it("VNet gets the subnet that it lacks, and loses only that one", async () => {
    const world = await built();
    await addHub(world);
    const before = shapeOf(world);

    await applied(world, inHub("demo", { name: "mine", cidrBlocks: ["10.5.0.0/16"] }));
    const { properties } = world.portal.find("mine");
    expect(properties.natGateway).toBeDefined();
    expect(properties.networkSecurityGroup.id).toContain("demo-node-nsg");
    expect(await reconciled(world)).toEqual([]);

    await deleted(world);
    expect(shapeOf(world)).toEqual(before);
  });

  it.each([
    [
      "networkSecurityGroups/demo-controlplane-nsg",
      { properties: { securityRules: [armRule("theirs", 100)] } },
    ],
    ["loadBalancers/demo-public-lb", { sku: { name: "Standard" } }],
  ])("%s that lacks what we need is left alone until it is handed over", async (path, body) => {
    const world = await built();
    const id = networkId("demo", path);
    await addGroup(world, "demo");
    await world.portal.put(id, { location, ...body });
    const { etag } = world.portal.find(id);

    await applied(world, demo);
    expect(world.portal.find(id).etag).toBe(etag);
    expect(await world.api.condition(demo)).toMatchObject({
      severity: "Error",
      message: expect.stringContaining(`tag it ${Object.keys(ownerTag("demo"))[0]}=owned`),
    });

    await world.portal.edit(id, (found) => (found.tags = ownerTag("demo")));
    await reconciled(world);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(world.portal.find(id)).toMatchObject(path.startsWith("load") ? body : { id });
  });

  it.each([
    ["networkSecurityGroups/demo-node-nsg", {}],
    ["routeTables/demo-node-routetable", {}],
    ["natGateways/demo-node-natgw", { sku: { name: "Standard" } }],
    [
      "publicIPAddresses/pip-demo-apiserver",
      { sku: { name: "Standard" }, properties: { publicIPAllocationMethod: "Static" } },
    ],
  ])("%s is used as it is, and outlives the cluster", async (path, body) => {
    const world = await built();
    await addGroup(world, "demo");
    await world.portal.put(networkId("demo", path), { location, ...body });
    const before = shapeOf(world);

    await applied(world, azureCluster());
    expect(await world.api.isReady(demo)).toBe(true);

    await deleted(world);
    expect(shapeOf(world)).toEqual(before);
  });
});
