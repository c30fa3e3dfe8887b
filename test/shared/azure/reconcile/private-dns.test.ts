import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster, cluster, networkId, ownerTag } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  addFar,
  addGroup,
  applied,
  built,
  deleted,
  demo,
  messages,
  reconciled,
  shapeOf,
  VNET,
} from "./scenes.ts";

const ZONE = networkId("demo", "privateDnsZones/demo.capz.io");
const SHARED_ZONE = networkId("dns", "privateDnsZones/corp.example");
const inSharedZone = { privateDNSZoneName: "corp.example", privateDNSZoneResourceGroup: "dns" };

function internal(network: object = {}, metadata: object = {}) {
  const networkSpec = { apiServerLB: { type: "Internal" }, ...network };
  return azureCluster("demo", { networkSpec }, metadata);
}

function record(ipv4Address: string, ttl = 300) {
  return { properties: { ttl, aRecords: [{ ipv4Address }] } };
}

/** Someone else's write to private DNS, which takes none of the portal's API versions. */
async function write(world: World, method: string, id: string, body?: object) {
  const authorization = `Bearer ${world.azure.issueToken("someone-else")}`;
  const { status } = await world.azure.handle({
    method,
    url: `${id}?api-version=2020-06-01`,
    headers: { authorization, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  });
  expect(status).toBeLessThan(300);
  await world.pass(MINUTE / 2);
}

function put(world: World, id: string, body: object) {
  return write(world, "PUT", id, body);
}

async function hostOf({ api }: World) {
  return (await api.get(demo)).spec.controlPlaneEndpoint?.host;
}

describe("an Internal API server", () => {
  it("has a name that resolves in its own VNet and in a peered one", async () => {
    const world = await built();
    await addFar(world);
    const before = shapeOf(world);
    const peerings = [{ resourceGroup: "far", remoteVnetName: "far-vnet" }];

    await applied(world, internal({ vnet: { peerings } }));

    expect(await hostOf(world)).toBe("apiserver.demo.capz.io");
    expect(world.portal.find(`${ZONE}/A/apiserver`)).toMatchObject(record("10.0.0.100"));
    expect(world.portal.names()).toEqual(
      expect.arrayContaining(["demo-vnet-link", "far-vnet-link"]),
    );
    for (const part of ["Zone", "Link", "Record"]) {
      expect((await world.api.condition(demo, `PrivateDNS${part}Ready`))?.status).toBe("True");
    }
    expect(await reconciled(world)).toEqual([]);

    await deleted(world);
    expect(shapeOf(world)).toEqual(before);
  });

  it("gets its record and its link back", async () => {
    const world = await built(internal());
    await put(world, `${ZONE}/A/apiserver`, record("10.0.0.9"));
    await write(world, "DELETE", `${ZONE}/virtualNetworkLinks/demo-vnet-link`);

    expect((await reconciled(world)).toSorted()).toEqual(["PUT apiserver", "PUT demo-vnet-link"]);
    expect(world.portal.find("apiserver")).toMatchObject(record("10.0.0.100"));
  });

  it("keeps its zone when a Cluster of another name takes it on", async () => {
    const world = await built(internal());

    const writes = await applied(
      world,
      cluster("renamed", {}, "demo"),
      internal({}, { annotations: {} }),
    );

    expect(world.portal.find(ZONE).tags).toEqual(ownerTag("renamed"));
    expect(writes.filter((each) => /DELETE|renamed/.test(each))).toEqual([]);
    expect(await hostOf(world)).toBe("apiserver.demo.capz.io");
  });

  it.each([
    [{}, "10.0.0.100"],
    [{ privateDNSZoneName: "corp.example" }, "apiserver.corp.example"],
  ])("gets no zone when that is None: %j", async (fields, host) => {
    const world = await built(internal({ privateDNSZone: "None", ...fields }));

    expect(world.requestsSince().filter(({ path }) => /privateDns/i.test(path))).toEqual([]);
    expect(await world.api.condition(demo, "PrivateDNSZoneReady")).toBeUndefined();
    expect(await hostOf(world)).toBe(host);
  });

  it("is named at the address that an adopted load balancer has", async () => {
    const apiServerLB = { type: "Internal", frontendIPs: [{ privateIP: "10.0.0.50" }] };
    const world = await built(internal({ apiServerLB, privateDNSZone: "None" }));
    await world.api.annotate(demo, { "slipway.dev/deletion-policy": "orphan" });
    await deleted(world);

    await applied(world, internal());

    expect(world.portal.find("apiserver")).toMatchObject(record("10.0.0.50"));
  });
});

describe("a private DNS zone", () => {
  it("that CAPZ made is adopted without a write", async () => {
    const world = await built(internal({ privateDNSZone: "None" }));
    await world.api.annotate(demo, { "slipway.dev/deletion-policy": "orphan" });
    await deleted(world);
    const common = { location: "global", tags: ownerTag("demo") };
    const properties = { virtualNetwork: { id: VNET }, registrationEnabled: false };
    await put(world, ZONE, common);
    await put(world, `${ZONE}/virtualNetworkLinks/demo-vnet-link`, { ...common, properties });
    await put(world, `${ZONE}/A/apiserver`, record("10.0.0.100"));

    expect(await applied(world, internal())).toEqual([]);
    expect(await deleted(world)).toEqual(["DELETE demo"]);
  });

  it("with someone else's record stays, and keeps its group", async () => {
    const world = await built(internal());
    await put(world, `${ZONE}/A/theirs`, record("10.9.9.9"));

    await deleted(world);

    expect(world.portal.names()).toEqual(["demo", "demo.capz.io", "theirs"]);
    expect(await messages(world, "Kept")).toContainEqual(expect.stringContaining("A/theirs"));
  });

  it("waits for its own group, which is never made or deleted", async () => {
    const world = await built();
    await world.api.apply(internal(inSharedZone));
    await world.pass(3 * MINUTE);
    expect((await world.api.condition(demo))?.message).toContain("group dns: it does not exist");
    expect(await hostOf(world)).toBeUndefined();

    await addGroup(world, "dns");
    await world.until(() => world.api.isReady(demo));
    expect(await hostOf(world)).toBe("apiserver.corp.example");

    await deleted(world);
    expect(world.portal.names()).toEqual(["dns"]);
  });

  it.each([
    ["10.0.0.100", "Succeeded"],
    ["10.9.9.9", "NotOwned"],
  ])("of someone else's keeps its record for %s: %s", async (address, reason) => {
    const world = await built();
    await addGroup(world, "dns");
    await put(world, SHARED_ZONE, { location: "global" });
    await put(world, `${SHARED_ZONE}/A/apiserver`, record(address, 3600));

    await applied(world, internal(inSharedZone));
    expect((await world.api.condition(demo))?.reason).toBe(reason);

    await deleted(world);
    expect(world.portal.names()).toEqual(["apiserver", "corp.example", "dns"]);
    expect(world.portal.find("apiserver")).toMatchObject(record(address, 3600));
  });
});
