import { describe, expect, it } from "vitest";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster, groupId, networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  addHub,
  applied,
  built,
  deleted,
  demo,
  HUB,
  inHub,
  location,
  messages,
  reconciled,
  VNET,
} from "./scenes.ts";

const NSG = networkId("demo", "networkSecurityGroups/demo-node-nsg");
const theirVnet = {
  location,
  tags: { team: "payments" },
  properties: {
    addressSpace: { addressPrefixes: ["10.0.0.0/8", "172.16.0.0/16"] },
    dhcpOptions: { dnsServers: ["10.0.0.53"] },
  },
};
const privateCluster = azureCluster("demo", {
  networkSpec: { apiServerLB: { type: "Internal" } },
});

interface Race {
  /** Azure takes no notice of If-None-Match. */
  unconditional?: boolean;
  /** The worker dies before it hears Azure's answer, or at its first ARM call after it. */
  crash?: "before the answer" | "after the answer";
}

/** Someone makes the resource just before Slipway's first PUT of it arrives. */
function raceFor(world: World, id: string, body: object, { unconditional, crash }: Race = {}) {
  let stage = "waiting";
  world.intercept = async ({ target, label, request }, proceed) => {
    if (stage === "answered" && target === "arm" && crash === "after the answer") {
      stage = "over";
      world.crash();
    }
    if (stage !== "waiting" || label !== `PUT ${id}`) return proceed();
    await world.portal.request("PUT", id, body);
    await new Promise<void>((resolve) => void world.clock.after(5 * SECOND, resolve));
    if (unconditional) delete request!.headers["if-none-match"];
    const reply = await proceed();
    stage = "answered";
    if (crash === "before the answer") world.crash();
    return reply;
  };
}

it("every create is conditional", async () => {
  const world = await built();
  const conditions: unknown[] = [];
  world.intercept = ({ label, request }, proceed) => {
    if (label.startsWith("PUT ")) conditions.push(request?.headers["if-none-match"]);
    return proceed();
  };
  await applied(world, privateCluster);

  expect(conditions).toEqual(world.portal.names().map(() => "*"));
});

describe("what someone makes between our 404 and our PUT", () => {
  it.each<Race>([{}, { crash: "before the answer" }])("is left as it is (%o)", async (race) => {
    const world = await built();
    raceFor(world, VNET, theirVnet, race);

    await applied(world, demo);
    expect(await world.api.isReady(demo)).toBe(true);
    await deleted(world);

    expect(world.portal.find(VNET)).toMatchObject(theirVnet);
    expect(world.portal.names()).toEqual(["demo", "demo-vnet"]);
  });

  it("stays theirs after a crash, if it is a subnet, which has no tags", async () => {
    const world = await built();
    await addHub(world);
    const theirs = { properties: { addressPrefix: "10.77.0.0/16" } };
    raceFor(world, `${HUB}/subnets/mine`, theirs, { crash: "before the answer" });

    await applied(world, inHub("demo", { name: "mine", cidrBlocks: ["10.5.0.0/16"] }));
    await deleted(world);

    expect(world.portal.find("mine")).toMatchObject(theirs);
  });

  it.each<[string, object, Race]>([
    [groupId("demo"), { location }, {}],
    [groupId("demo"), { location }, { crash: "after the answer" }],
    [VNET, theirVnet, { unconditional: true }],
    [VNET, theirVnet, { unconditional: true, crash: "after the answer" }],
  ])("is not ours if Azure updates it instead (%s, %#)", async (id, body, race) => {
    const world = await built();
    raceFor(world, id, body, race);

    await applied(world, demo);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await messages(world, "Overwritten")).toHaveLength(1);
    expect(Object.values(world.portal.find(id).tags)).not.toContain("owned");
    expect(await reconciled(world)).toEqual([]);
    await deleted(world);

    expect(world.portal.find(id)).toBeDefined();
  });
});

it.each([NSG, networkId("demo", "privateDnsZones/demo.capz.io")])(
  "%s is ours though its tags are stripped before our first read",
  async (id) => {
    const world = await built();
    let isStripped = false;
    world.intercept = async ({ label }, proceed) => {
      if (!isStripped && label === `GET ${id}` && world.portal.find(id)) {
        const version = id === NSG ? "2024-05-01" : "2024-06-01";
        const { status } = await world.azure.handle({
          method: "PATCH",
          url: `${id}?api-version=${version}`,
          headers: { authorization: `Bearer ${world.azure.issueToken("someone-else")}` },
          body: JSON.stringify({ tags: {} }),
        });
        isStripped = status < 300;
      }
      return proceed();
    };

    await applied(world, privateCluster);
    expect(isStripped).toBe(true);
    expect(Object.values(world.portal.find(id).tags)).toContain("owned");
    await deleted(world);

    expect(world.portal.names()).toEqual([]);
  },
);
