import { describe, expect, it } from "vitest";
import { azureCluster, networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { infra, installation, SHOOT, writesOf } from "../../jobs/gardener/shoots.ts";
import { applied, armRule, built, demo, location, reconciled, VNET } from "./scenes.ts";

const DISABLE = "azure.provider.extensions.gardener.cloud/disable-default-outbound-access";

function accessOf({ portal }: World, subnet: string) {
  return portal.find(subnet).properties.defaultOutboundAccess;
}

function shoot(annotations: object) {
  return {
    apiVersion: "extensions.gardener.cloud/v1alpha1",
    kind: "Cluster",
    metadata: { name: SHOOT },
    spec: { shoot: { metadata: { annotations } } },
  };
}

describe("default outbound access", () => {
  it("is on in an AzureCluster's new subnets, and is never changed in one that exists", async () => {
    const world = await built(demo);
    expect(accessOf(world, "demo-controlplane-subnet")).toBe(true);
    expect(accessOf(world, "demo-node-subnet")).toBe(true);

    await world.portal.edit("demo-node-subnet", ({ properties }) => {
      properties.defaultOutboundAccess = false;
    });
    expect(await reconciled(world)).toEqual([]);

    const serviceEndpoints = [{ service: "Microsoft.Storage", locations: ["*"] }];
    const subnets = [{ name: "demo-node-subnet", role: "node", serviceEndpoints }];
    const writes = await applied(world, azureCluster("demo", { networkSpec: { subnets } }));
    expect(writes).toEqual(["PUT demo-node-subnet"]);
    expect(accessOf(world, "demo-node-subnet")).toBe(false);
  });

  const annotated = { ...infra, metadata: { ...infra.metadata, annotations: { [DISABLE]: "1" } } };

  it.each([
    ["no annotation", [infra], true],
    ["the annotation on the shoot", [shoot({ [DISABLE]: "true" }), infra], false],
    ["the annotation set to false", [shoot({ [DISABLE]: "false" }), infra], true],
    ["the annotation on the Infrastructure", [annotated], false],
  ])("follows Gardener with %s, when the subnet is made", async (_, manifests, expected) => {
    const world = await installation();
    const { resources } = await world.api.plan(...manifests);
    const planned = resources.find(({ name }) => name === `${SHOOT}-nodes`);
    expect(planned?.body).toMatchObject({ properties: { defaultOutboundAccess: expected } });

    await writesOf(world, () => world.api.apply(...manifests));
    expect(accessOf(world, `${SHOOT}-nodes`)).toBe(expected);

    await world.api.apply(shoot({ [DISABLE]: String(expected) }), infra);
    expect(await writesOf(world, () => world.api.reconcile(infra))).toEqual([]);
  });
});

describe("the simulator", () => {
  it("makes a subnet private by default only in a VNet made with API 2025-07-01 or later", async () => {
    const world = await built(demo);
    const properties = { addressPrefix: "10.9.0.0/16" };
    const older = networkId("demo", "virtualNetworks/older");
    const addressSpace = { addressPrefixes: ["10.0.0.0/8"] };
    await world.portal.put(older, { location, properties: { addressSpace } });
    await world.portal.put(`${older}/subnets/open`, { properties });
    await world.portal.put(`${VNET}/subnets/closed`, { properties });

    expect(accessOf(world, "open")).toBeUndefined();
    expect(accessOf(world, "closed")).toBe(false);
  });

  it("takes 1,000 rules in a security group, and no more", async () => {
    const world = await built(demo);
    const put = (count: number) => {
      const securityRules = Array.from({ length: count }, (_, i) => armRule(`r${i}`, 100 + i));
      const id = networkId("demo", `networkSecurityGroups/with-${count}`);
      return world.portal.request("PUT", id, { location, properties: { securityRules } });
    };

    expect((await put(1000)).status).toBe(201);
    expect(await put(1001)).toMatchObject({
      status: 400,
      body: { error: { code: "SecurityRuleLimitReached" } },
    });
  });
});
