import { describe, expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import { nic, subnet, vnet } from "../../../infra/local/arm/azure.ts";
import { emptyDisk, ephemeral, vm } from "../../../infra/local/arm/machines.ts";
import { groupId, networkId } from "../../../support/manifests.ts";
import { applied, built, deleted, demo, location, messages } from "./scenes.ts";

const LAG = { kind: "staleListing", seconds: 18 * 60 } as const;
const inGroup = (path: string) => `${groupId("demo")}/providers/${path}`;
const VAULT = inGroup("Microsoft.KeyVault/vaults/data");
const bodyOf = (id: string) => (id.includes("/disks/") ? emptyDisk : { location });

describe("a group whose listing lags", () => {
  it.each([
    "Microsoft.Compute/disks",
    "Microsoft.Compute/snapshots",
    "Microsoft.Compute/virtualMachineScaleSets",
    "Microsoft.Storage/storageAccounts",
    "Microsoft.Network/loadBalancers",
    "Microsoft.Network/publicIPAddresses",
  ])("stays for one of %s that the listing lacks", async (type) => {
    const world = await built(demo);
    world.azure.addFault(LAG);
    await world.portal.put(inGroup(`${type}/data`), bodyOf(`${type}/data`));

    await deleted(world);

    expect(world.portal.names()).toEqual(["data", "demo"]);
    expect(await messages(world, "Kept")).toEqual([expect.stringContaining("/data")]);
  });

  it("stays for a VM that the listing lacks", async () => {
    const world = await built(demo);
    const nicId = networkId("hub", "networkInterfaces/nic");
    const network = networkId("hub", "virtualNetworks/hub");
    await world.portal.put(groupId("hub"), { location });
    await world.portal.put(network, vnet());
    await world.portal.put(`${network}/subnets/a`, subnet());
    await world.portal.put(nicId, nic(`${network}/subnets/a`));
    world.azure.addFault(LAG);
    await world.portal.put(
      inGroup("Microsoft.Compute/virtualMachines/data"),
      vm({ nicId, osDisk: ephemeral }),
    );

    await deleted(world);

    expect(world.portal.names()).toEqual(["a", "data", "demo", "hub", "hub", "nic"]);
    expect(await messages(world, "Kept")).toEqual([expect.stringContaining("/data")]);
  });

  it.each([inGroup("Microsoft.Compute/disks/data"), VAULT, networkId("demo", "routeTables/data")])(
    "goes though the listing still shows %s",
    async (id) => {
      const world = await built(demo);
      await world.portal.put(id, bodyOf(id));
      world.azure.addFault(LAG);
      await world.portal.delete(id);

      expect(await deleted(world)).toEqual(["DELETE demo"]);
    },
  );

  it("stays for a namesake that the listing shows with our tags", async () => {
    const world = await built(demo);
    world.azure.addFault(LAG);
    await world.portal.delete("demo-public-lb");
    await world.portal.put(networkId("demo", "loadBalancers/demo-public-lb"), { location });

    await deleted(world);

    expect(world.portal.names()).toEqual(["demo", "demo-public-lb"]);
  });

  it("stays for someone's route table that the listing lacks, and our subnet uses", async () => {
    const world = await built(demo);
    const id = networkId("demo", "routeTables/data");
    world.azure.addFault(LAG);
    await world.portal.put(id, { location });
    await world.portal.edit(
      "demo-node-subnet",
      ({ properties }) => (properties.routeTable = { id }),
    );

    await deleted(world);

    expect(world.portal.names()).toEqual(["data", "demo"]);
  });

  it.each([false, true])("waits until it shows all of ours (a vault too: %s)", async (vault) => {
    const world = await built();
    world.azure.addFault(LAG);
    await applied(world, demo);
    if (vault) await world.portal.put(VAULT, { location });
    const mark = world.requestsSince().length;

    await world.api.delete(demo);
    await world.pass(10 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
    expect((await world.api.condition(demo))?.message).toMatch(/listing .*lacks .*demo-vnet/);

    await world.until(async () => !(await world.api.get(demo)));
    expect(world.portal.names()).toEqual(vault ? ["data", "demo"] : []);
  });

  it("stays if all that it was kept for goes before the listing catches up", async () => {
    const world = await built();
    world.azure.addFault(LAG);
    await applied(world, demo);
    await world.portal.put(VAULT, { location });
    await world.portal.put(inGroup("Microsoft.Compute/disks/os"), emptyDisk);

    await world.api.delete(demo);
    await world.until(() => !world.portal.find("demo-public-lb"));
    await world.portal.delete("os");
    await world.settle();

    expect(world.portal.names()).toEqual(["data", "demo"]);
  });

  it("is emptied of ours and kept, if the listing never catches up", async () => {
    const world = await built();
    world.azure.addFault({ ...LAG, seconds: 100_000 });
    await applied(world, demo);
    await world.portal.put(VAULT, { location });

    await world.api.delete(demo);
    await world.until(async () => !(await world.api.get(demo)), HOUR);

    expect(world.portal.names()).toEqual(["data", "demo"]);
    expect(await messages(world, "Kept")).toEqual([expect.stringContaining("listing")]);
  });
});

it.each([
  [403, "AuthorizationFailed", ["demo"]],
  [409, "MissingSubscriptionRegistration", []],
])("a provider that answers %d %s does not hold up a deletion", async (status, code, left) => {
  const world = await built(demo);
  world.azure.addFault({ kind: "error", status, code, path: "Microsoft.Storage", times: "always" });

  await deleted(world);

  expect(await world.api.get(demo)).toBeUndefined();
  expect(world.portal.names()).toEqual(left);
});
