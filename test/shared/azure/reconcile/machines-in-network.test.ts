import { describe, expect, it } from "vitest";
import { machinesIn } from "../../../../shared/azure/network/machines.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster, cluster, groupId, networkId, ownerTag } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  addFar,
  addGroup,
  addHub,
  addMachine,
  addStore,
  applied,
  built,
  deleted,
  demo,
  inHub,
  location,
  STORE,
  VNET,
} from "./scenes.ts";

const SKIP = { "slipway.dev/skip-machine-check": "true" };
const POOL = networkId(
  "demo",
  "loadBalancers/demo-public-lb/backendAddressPools/demo-public-lb-backendPool",
);
const peerings = [{ resourceGroup: "far", remoteVnetName: "far-vnet" }];
const privateCluster = azureCluster(
  "demo",
  {
    bastionSpec: { azureBastion: {} },
    networkSpec: { apiServerLB: { type: "Internal" }, vnet: { peerings } },
  },
  { annotations: {} },
);

/** The writes of a deletion's first ten minutes. */
async function deleting(world: World, object: Parameters<typeof deleted>[1] = demo) {
  const mark = world.requestsSince().length;
  await world.api.delete(object);
  await world.pass(10 * MINUTE);
  return world.writesSince(mark);
}

const isGone = (world: World) => async () => !(await world.api.get(demo));

async function runningPrivateCluster() {
  const world = await built();
  await addFar(world);
  await applied(world, cluster(), privateCluster);
  await addGroup(world, "machines");
  await addMachine(world, "machines", "demo-node-subnet");
  return world;
}

describe("while a machine uses a network", () => {
  it("none of it is deleted, and Ready names the machine and the ways on", async () => {
    const world = await runningPrivateCluster();

    expect(await deleting(world, cluster())).toEqual([]);
    expect(await world.api.condition(demo)).toMatchObject({
      reason: "InUseByMachines",
      message: expect.stringMatching(/vm-nic in machines.*skip-machine-check.*orphan/i),
    });

    await world.portal.delete("vm-nic");
    await world.until(isGone(world));
    expect(world.portal.names()).toEqual(["far", "far-vnet", "machines"]);
  });

  it.each([cluster(), demo])("an annotation on the $kind gets past the check", async (object) => {
    const world = await runningPrivateCluster();
    await deleting(world, cluster());

    await world.api.annotate(object, SKIP);
    await world.pass(5 * MINUTE);

    expect(world.portal.names()).not.toContain("demo.capz.io");
    expect((await world.api.condition(demo))?.message).toContain("InUseSubnetCannotBeDeleted");
  });

  it.each([cluster(), demo])("orphaning the $kind then lets the objects go", async (object) => {
    const world = await runningPrivateCluster();
    await deleting(world, cluster());
    const mark = world.requestsSince().length;

    await world.api.annotate(object, { "slipway.dev/deletion-policy": "orphan" });
    await world.until(isGone(world), MINUTE);

    expect(world.writesSince(mark)).toEqual([]);
  });

  it("that arrived part of the way through, the deletion stops there", async () => {
    const world = await built(demo);
    await world.portal.put(networkId("demo", "routeTables/theirs"), { location });
    const mark = world.requestsSince().length;
    await world.api.delete(demo);
    await world.until(() => world.writesSince(mark).length > 0);

    await addMachine(world, "demo", "demo-node-subnet");
    const sent = world.writesSince(mark);
    await world.pass(10 * MINUTE);

    expect(world.writesSince(mark)).toEqual(sent);
    expect((await world.api.condition(demo))?.reason).toBe("InUseByMachines");
  });

  it("as a pool's member by address, nothing is deleted", async () => {
    const world = await built(demo);
    const members = [{ name: "one", properties: { ipAddress: "10.0.0.9" } }];
    await world.portal.put(POOL, { properties: { loadBalancerBackendAddresses: members } });

    expect(await deleting(world)).toEqual([]);
    expect((await world.api.condition(demo))?.message).toContain("10.0.0.9");
  });

  it("from someone's subnet in our VNet, our peerings stay", async () => {
    const world = await built();
    await addFar(world);
    await applied(world, azureCluster("demo", { networkSpec: { vnet: { peerings } } }));
    await world.portal.put(`${VNET}/subnets/extra`, {
      properties: { addressPrefix: "10.9.0.0/16" },
    });
    await addMachine(world, "far", "extra");

    expect(await deleting(world)).toEqual([]);
  });
});

describe("in a borrowed subnet", () => {
  async function borrowing({ groupExists = false } = {}) {
    const world = await built();
    await addHub(world);
    if (groupExists) await addGroup(world, "demo");
    await applied(world, inHub());
    return world;
  }

  it("a machine in the cluster's own group holds the deletion", async () => {
    const world = await borrowing();
    await addMachine(world, "demo", "workers");
    expect(await deleting(world)).toEqual([]);
  });

  it("a machine in someone else's group holds it only with the cluster's tag", async () => {
    const world = await borrowing({ groupExists: true });
    await addMachine(world, "demo", "workers");
    await world.portal.edit("vm-nic", (nic) => (nic.tags = ownerTag("demo")));
    expect(await deleting(world)).toEqual([]);

    await world.portal.edit("vm-nic", (nic) => (nic.tags = {}));
    await world.until(isGone(world));
  });

  it.each(["from the start", "any more"])(
    "a VNet that the identity may not read %s does not hold it",
    async (when) => {
      const world = await built();
      await addHub(world);
      if (when === "any more") await applied(world, inHub());
      world.azure.addFault({ kind: "error", status: 403, path: groupId("hub"), times: "always" });
      await world.api.apply(inHub());
      await world.pass(MINUTE);

      await deleting(world);

      expect(await world.api.get(demo)).toBeUndefined();
      expect(world.portal.names()).toEqual(["hub", "hub-vnet", "masters", "workers"]);
    },
  );

  it("other people's machines do not hold it", async () => {
    const world = await borrowing();
    await addMachine(world, "hub", "workers");
    await deleted(world);
    expect(world.portal.names()).toEqual(["hub", "hub-vnet", "masters", "vm-nic", "workers"]);
  });
});

it("a private endpoint that is still being made is no machine", async () => {
  const world = await built();
  await addStore(world);
  const connection = { name: "blob", privateLinkServiceID: STORE, groupIDs: ["blob"] };
  const privateEndpoints = [{ name: "files", privateLinkServiceConnections: [connection] }];
  const subnets = [{ name: "nodes", role: "node", privateEndpoints }];
  await world.api.apply(azureCluster("demo", { networkSpec: { subnets } }));
  await world.until(() => world.portal.find("files"));

  await deleted(world);

  expect(world.portal.names()).toEqual(["data", "store"]);
});

it("a scale set counts once, and a bastion host or a frontend not at all", () => {
  const scaleSet = `${groupId("pools")}/providers/Microsoft.Compute/virtualMachineScaleSets/pool`;
  const ipConfigurations = [
    `${scaleSet}/virtualMachines/0/networkInterfaces/nic/ipConfigurations/ip`,
    `${scaleSet}/virtualMachines/1/networkInterfaces/nic/ipConfigurations/ip`,
    networkId("demo", "bastionHosts/bastion/bastionHostIpConfigurations/ip"),
    networkId("demo", "loadBalancers/internal/frontendIPConfigurations/ip"),
  ].map((id) => ({ id }));

  expect(machinesIn({ properties: { ipConfigurations } })).toEqual([scaleSet]);
});

it("an edit does not delete a load balancer that has members", async () => {
  const withOutbound = (nodeOutboundLB?: object) =>
    azureCluster("demo", {
      networkSpec: { nodeOutboundLB },
    });
  const world = await built(withOutbound({ name: "egress", frontendIPsCount: 1 }));
  const [pool] = world.portal.find("egress").properties.backendAddressPools;
  const members = [{ name: "one", properties: { ipAddress: "10.0.0.9" } }];
  await world.portal.put(pool.id, { properties: { loadBalancerBackendAddresses: members } });

  await world.api.apply(withOutbound());
  await world.pass(MINUTE);
  expect((await world.api.condition(demo))?.reason).toBe("InUseByMachines");

  await world.api.annotate(demo, SKIP);
  await world.until(() => !world.portal.find("egress"), MINUTE);
});
