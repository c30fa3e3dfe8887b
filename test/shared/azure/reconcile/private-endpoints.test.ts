import { describe, expect, it } from "vitest";
import { azureCluster, networkId, ownerTag } from "../../../support/manifests.ts";
import {
  addStore,
  applied,
  built,
  deleted,
  demo,
  location,
  reconciled,
  STORE,
  VNET,
} from "./scenes.ts";

const connection = { name: "blob", privateLinkServiceID: STORE, groupIDs: ["blob"] };

function withEndpoints(...endpoints: object[]) {
  const privateEndpoints = endpoints.map((fields) => ({
    name: "files",
    privateLinkServiceConnections: [connection],
    ...fields,
  }));
  const subnets = [{ name: "nodes", role: "node", privateEndpoints }];
  return azureCluster("demo", { networkSpec: { subnets } });
}

async function besideStore(...endpoints: object[]) {
  const world = await built();
  await addStore(world);
  await applied(world, withEndpoints(...endpoints));
  return world;
}

describe("a private endpoint", () => {
  it("is made again when deleted, and its interface does not keep the group", async () => {
    const world = await besideStore({ privateIPAddresses: ["10.1.0.9"] });
    expect((await world.api.condition(demo, "PrivateEndpointsReady"))?.status).toBe("True");
    expect(await reconciled(world)).toEqual([]);

    await world.portal.delete("files");
    expect(await reconciled(world)).toEqual(["PUT files"]);
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();

    expect(await deleted(world)).toEqual(["DELETE demo"]);
  });

  it("stays where it is when the spec moves it, and goes when the spec drops it", async () => {
    const world = await besideStore({ privateIPAddresses: ["10.1.0.9"] });

    expect(await applied(world, withEndpoints({ privateIPAddresses: ["10.1.0.10"] }))).toEqual([]);
    expect((await world.api.condition(demo, "InSync"))?.message).toContain("10.1.0.10");

    expect(await applied(world, withEndpoints())).toEqual(["DELETE files"]);
  });

  it("says that its connection awaits approval", async () => {
    const world = await besideStore({ manualApproval: true });

    expect(await world.api.condition(demo, "InSync")).toMatchObject({
      reason: "ConnectionNotApproved",
      message: expect.stringContaining("Pending"),
    });
  });

  it("that CAPZ made is adopted without a write", async () => {
    const world = await besideStore();
    const link = { name: "blob", properties: { privateLinkServiceId: STORE, groupIds: ["blob"] } };
    await world.portal.put(networkId("demo", "privateEndpoints/files"), {
      location,
      tags: { ...ownerTag("demo"), Name: "files" },
      properties: {
        subnet: { id: `${VNET}/subnets/nodes` },
        privateLinkServiceConnections: [link],
      },
    });

    expect(await applied(world, withEndpoints({}))).toEqual([]);
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();
    expect(await deleted(world)).toEqual(["DELETE demo"]);
  });
});
