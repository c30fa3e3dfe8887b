import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  addFar,
  applied,
  built,
  deleted,
  demo,
  FAR,
  messages,
  reconciled,
  shapeOf,
  VNET,
} from "./scenes.ts";

const FORWARD = `${VNET}/virtualNetworkPeerings/demo-vnet-To-far-vnet`;
const REVERSE = `${FAR}/virtualNetworkPeerings/far-vnet-To-demo-vnet`;

function peered(peering: object = {}, vnet: object = {}) {
  const peerings = [{ resourceGroup: "far", remoteVnetName: "far-vnet", ...peering }];
  return azureCluster("demo", { networkSpec: { vnet: { ...vnet, peerings } } });
}

async function besideFar(cluster = peered()) {
  const world = await built();
  await addFar(world);
  const before = shapeOf(world);
  await applied(world, cluster);
  return { world, before };
}

async function propertiesOf({ portal }: World, id: string) {
  return (await portal.request("GET", id)).body.properties;
}

async function states(world: World) {
  const both = [await propertiesOf(world, FORWARD), await propertiesOf(world, REVERSE)];
  return both.map((properties) => properties?.peeringState);
}

async function inPortal(world: World, method: string, id: string, body?: object) {
  expect((await world.portal.request(method, id, body)).status).toBeLessThan(300);
  await world.pass(MINUTE);
}

describe("a peering", () => {
  it("connects both ways with no refusal, and leaves the other VNet as it was", async () => {
    const { world, before } = await besideFar();

    expect(await states(world)).toEqual(["Connected", "Connected"]);
    expect(await world.api.condition(demo, "VnetPeeringReady")).toMatchObject({ status: "True" });
    expect(await messages(world, "Retrying")).toEqual([]);
    expect(await reconciled(world)).toEqual([]);

    await deleted(world);
    expect(shapeOf(world)).toEqual(before);
  });

  it("goes, with its condition, when the spec drops it", async () => {
    const { world } = await besideFar();

    expect(await applied(world, demo)).toEqual([
      "DELETE demo-vnet-To-far-vnet",
      "DELETE far-vnet-To-demo-vnet",
    ]);
    expect(await world.api.condition(demo, "VnetPeeringReady")).toBeUndefined();
  });

  it("resets a switch that the spec drops, and keeps one that someone else set", async () => {
    const { world } = await besideFar(
      peered({ reversePeeringProperties: { allowForwardedTraffic: true } }),
    );
    const properties = await propertiesOf(world, REVERSE);
    expect(properties.allowForwardedTraffic).toBe(true);
    await inPortal(world, "PUT", REVERSE, {
      properties: { ...properties, allowGatewayTransit: true },
    });

    expect(await applied(world, peered())).toEqual(["PUT far-vnet-To-demo-vnet"]);
    expect(await propertiesOf(world, REVERSE)).toMatchObject({
      allowForwardedTraffic: false,
      allowGatewayTransit: true,
    });
  });

  it.each([
    ["forward", FORWARD],
    ["reverse", REVERSE],
  ])("connects again after its %s half is deleted", async (_, id) => {
    const { world } = await besideFar();
    await inPortal(world, "DELETE", id);

    await reconciled(world);

    expect(await states(world)).toEqual(["Connected", "Connected"]);
    expect(await messages(world, "Discarded")).toEqual([expect.stringContaining("Disconnected")]);
    expect(await world.api.isReady(demo)).toBe(true);
  });

  it("waits for a VNet that does not exist, and never makes it", async () => {
    const world = await built();
    await world.api.apply(peered());
    await world.pass(3 * MINUTE);

    expect(world.portal.names()).not.toContain("far");
    expect(await world.api.condition(demo)).toMatchObject({
      reason: "NotFound",
      message: expect.stringContaining("VNet far-vnet: it does not exist in resource group far"),
    });

    await addFar(world);
    await world.until(() => world.api.isReady(demo));
    expect(await states(world)).toEqual(["Connected", "Connected"]);
  });

  it("is reported, not written, when new ranges leave it out of sync", async () => {
    const { world } = await besideFar();

    const wider = peered({}, { cidrBlocks: ["10.0.0.0/8", "172.16.0.0/16"] });
    expect(await applied(world, wider)).toEqual(["PUT demo-vnet"]);
    expect(await world.api.condition(demo, "InSync")).toMatchObject({
      reason: "PeeringOutOfSync",
      message: expect.stringContaining(
        "az network vnet peering sync --resource-group far --vnet-name far-vnet --name far-vnet-To-demo-vnet",
      ),
    });
  });

  it("that CAPZ made needs no write, and its half in someone else's VNet is never deleted", async () => {
    const { world } = await besideFar(demo);
    await inPortal(world, "PUT", FORWARD, { properties: { remoteVirtualNetwork: { id: FAR } } });
    await inPortal(world, "PUT", REVERSE, { properties: { remoteVirtualNetwork: { id: VNET } } });

    expect(await applied(world, peered())).toEqual([]);
    expect(await world.api.isReady(demo)).toBe(true);

    await deleted(world);
    expect(await states(world)).toEqual([undefined, "Disconnected"]);
  });
});
