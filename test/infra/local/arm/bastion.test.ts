import { expect, test } from "vitest";
import { azureWithSubnet, GROUP, IP, location, NIC, nic, publicIp, ROUTE_TABLE } from "./azure.ts";
import { SUBNET, subnet, VNET } from "./azure.ts";

const HOST = `${GROUP}/providers/Microsoft.Network/bastionHosts/door`;
const HOME = `${VNET}/subnets/AzureBastionSubnet`;

function host(name = "Basic", more = {}, links = {}) {
  const properties = { subnet: { id: HOME }, publicIPAddress: { id: IP }, ...links };
  return {
    location,
    sku: { name },
    properties: { ipConfigurations: [{ name: "main", properties }], ...more },
  };
}

async function ready() {
  const azure = await azureWithSubnet();
  await azure.create(HOME, subnet("10.0.1.0/27"));
  await azure.create(IP, publicIp());
  await azure.create(`${IP}-basic`, { location });
  return azure;
}

test("a host's sku goes up but not down, and it holds its subnet and address", async () => {
  const azure = await ready();
  await azure.create(HOST, host());
  const upgraded = await azure.create(HOST, host("Standard", { enableTunneling: true }));
  expect(upgraded.sku).toEqual({ name: "Standard" });
  expect(await azure.outcome("PUT", HOST, upgraded)).toBe("200");
  expect(await azure.outcome("PUT", HOST, host())).toBe("400 BastionHostSkuDowngradeNotAllowed");
  expect(await azure.outcome("DELETE", IP)).toBe("400 PublicIPAddressCannotBeDeleted");
  expect(await azure.outcome("DELETE", HOME)).toBe("400 InUseSubnetCannotBeDeleted");
  await azure.send("DELETE", GROUP);
  azure.settle();
  expect(azure.simulator.resources()).toEqual([]);
});

test.each<[string, string, unknown]>([
  ["InvalidBastionHostSubnetName", HOST, host("Basic", {}, { subnet: { id: SUBNET } })],
  ["BastionHostSubnetIsTooSmall", HOST, host("Standard", { scaleUnits: 3 })],
  ["BastionHostFeatureNotSupportedForSku", HOST, host("Basic", { enableTunneling: true })],
  [
    "BastionHostPublicIPMustBeStandardStatic",
    HOST,
    host("Basic", {}, { publicIPAddress: { id: `${IP}-basic` } }),
  ],
  [
    "RouteTableCannotBeAttachedForAzureBastionSubnet",
    HOME,
    subnet("10.0.1.0/27", { routeTable: { id: ROUTE_TABLE } }),
  ],
  ["AzureBastionSubnetCannotBeUsedByOtherResources", NIC, nic(HOME)],
])("a bad write gets %s", async (code, id, body) => {
  expect(await (await ready()).outcome("PUT", id, body)).toBe(`400 ${code}`);
});
