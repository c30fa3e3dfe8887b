import { expect, test } from "vitest";
import { azureWithGroup, azureWithSubnet, GROUP, IP, location, NAT, natGateway } from "./azure.ts";
import { NIC, nic, NSG, publicIp, SUBNET, SUBSCRIPTION, TestAzure, VNET } from "./azure.ts";

const STORAGE = `${GROUP}/providers/Microsoft.Storage/storageAccounts/logs`;

test("a group answers HEAD, takes new tags, and stays in its location", async () => {
  const azure = await azureWithGroup();
  expect(await azure.outcome("HEAD", GROUP.toUpperCase())).toBe("204");
  expect(await azure.outcome("HEAD", `${GROUP}2`)).toBe("404");
  expect((await azure.send("PATCH", GROUP, { tags: { a: "b" } })).json.tags).toEqual({ a: "b" });
  expect(await azure.outcome("PUT", GROUP, { location: "eastus" })).toBe(
    "409 InvalidResourceGroupLocation",
  );
  expect(await azure.outcome("PUT", `${GROUP}.`, { location })).toBe("400 InvalidResourceGroup");
});

test("deleting a group takes everything in it, foreign resources too", async () => {
  const azure = await azureWithSubnet();
  await azure.create(IP, publicIp());
  await azure.create(NAT, natGateway());
  await azure.create(STORAGE, { location, kind: "StorageV2" });

  const accepted = await azure.send("DELETE", GROUP);
  azure.wait(75);
  expect((await azure.poll(accepted)).status).toBe(202);
  expect(await azure.outcome("PUT", NSG, { location })).toBe("409 ResourceGroupBeingDeleted");
  await azure.send("DELETE", VNET);
  azure.settle();
  expect((await azure.poll(accepted)).status).toBe(200);
  expect(azure.simulator.resources()).toEqual([]);
});

test("a group whose subnet is used from outside stays, but loses what was free", async () => {
  const azure = await azureWithSubnet();
  await azure.create(NSG, { location });
  await azure.create(`${GROUP}2`, { location });
  await azure.create(NIC.replace(GROUP, `${GROUP}2`), nic());

  const accepted = await azure.send("DELETE", GROUP);
  azure.settle();
  expect((await azure.poll(accepted)).outcome).toBe("409 ResourceGroupDeletionBlocked");
  expect(await azure.outcome("GET", SUBNET)).toBe("200");
  expect(await azure.outcome("GET", NSG)).toBe("404 ResourceNotFound");
  expect((await azure.read(GROUP)).properties.provisioningState).toBe("Succeeded");
});

test("a group's contents come in pages, without children, and a deletion skips nothing", async () => {
  const azure = await azureWithSubnet();
  for (let index = 0; index < 120; index++) await azure.create(STORAGE + index, { location });

  const first = await azure.read(`${GROUP}/resources`);
  await azure.send("DELETE", `${STORAGE}0`);
  const second = await azure.read(first.nextLink);
  expect(first.value).toHaveLength(100);
  expect(second.value).toHaveLength(21);
  expect(second.nextLink).toBeUndefined();
});

test("locations say which regions have zones", async () => {
  const { value } = await new TestAzure().read(`${SUBSCRIPTION}/locations?api-version=2022-12-01`);
  const zones = (region: string) =>
    value.find(({ name }: { name: string }) => name === region).availabilityZoneMappings;
  expect(zones("westeurope")).toMatchObject(
    ["1", "2", "3"].map((logicalZone) => ({ logicalZone })),
  );
  expect(zones("westus")).toBeUndefined();
});
