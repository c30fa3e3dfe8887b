import { describe, expect, it } from "vitest";
import { azureCluster, networkId, ownerTag } from "../../../support/manifests.ts";
import { addGroup, applied, built, deleted, demo, reconciled } from "./scenes.ts";

const HOST = "demo-azure-bastion";

function withBastion(azureBastion: object = {}) {
  return azureCluster("demo", { bastionSpec: { azureBastion } });
}

describe("a bastion host", () => {
  it("has CAPZ's names and tags, and is deleted before what it stands on", async () => {
    const world = await built();
    await addGroup(world, "demo");
    await applied(world, withBastion());

    const { tags, properties } = world.portal.find(HOST);
    const role = { "sigs.k8s.io_cluster-api-provider-azure_role": "Bastion" };
    expect(tags).toEqual({ ...ownerTag("demo"), ...role, Name: HOST });
    expect(properties.ipConfigurations).toMatchObject([{ name: `${HOST}-bastionIP` }]);
    expect((await world.api.condition(demo, "BastionHostReady"))?.status).toBe("True");

    expect((await deleted(world)).filter((write) => /bastion/i.test(write))).toEqual([
      `DELETE ${HOST}`,
      "DELETE AzureBastionSubnet",
      `DELETE ${HOST}-pip`,
    ]);
    expect(world.portal.names()).toEqual(["demo"]);
  });

  it("takes a security group that an id names for its subnet", async () => {
    const world = await built(withBastion());
    const id = networkId("corp", "networkSecurityGroups/theirs");
    await addGroup(world, "corp");
    await world.portal.put(id, { location: "westeurope", properties: {} });

    expect(await applied(world, withBastion({ subnet: { securityGroup: { id } } }))).toEqual([
      "PUT AzureBastionSubnet",
    ]);
  });

  it("gets its tunneling back", async () => {
    const world = await built(withBastion({ sku: "Standard", enableTunneling: true }));
    await world.portal.edit(HOST, (host) => (host.properties.enableTunneling = false));

    expect(await reconciled(world)).toEqual([`PUT ${HOST}`]);
    expect(world.portal.find(HOST).properties.enableTunneling).toBe(true);
  });

  it("keeps a sku that someone has raised, and says so", async () => {
    const world = await built(withBastion());
    await world.portal.edit(HOST, (host) => (host.sku = { name: "Standard" }));

    expect(await reconciled(world)).toEqual([]);
    expect((await world.api.condition(demo, "InSync"))?.message).toContain("sku");
  });

  it("costs a phase only in a network that has one", async () => {
    const world = await built(demo);
    const lastPhase = async () => {
      await reconciled(world);
      const [run] = await world.api.runs(demo);
      return run!.phases.map(({ name }) => name).findLast((name) => name !== "update-status");
    };
    expect(await lastPhase()).toBe("load-balancers");

    await applied(world, withBastion());
    expect(await lastPhase()).toBe("bastion");
  });
});
