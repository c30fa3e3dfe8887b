import { expect, test } from "vitest";
import { azureWithSubnet, GROUP, location, NIC, nic, SUBNET, subnet } from "./azure.ts";

const VAULT = `${GROUP}/providers/Microsoft.KeyVault/vaults/keys`;
const ENDPOINT = `${GROUP}/providers/Microsoft.Network/privateEndpoints/keys`;
const to = (privateLinkServiceId: string, groupIds = ["vault"]) => [
  { name: "keys", properties: { privateLinkServiceId, groupIds } },
];
const fixed = (privateIPAddress: string) => ({
  ipConfigurations: [{ name: "one", properties: { privateIPAddress } }],
});
const endpoint = (more = {}) => ({
  location,
  properties: { subnet: { id: SUBNET }, privateLinkServiceConnections: to(VAULT), ...more },
});
const named = (more = {}) =>
  endpoint({ customNetworkInterfaceName: "nic", ...fixed("10.0.0.9"), ...more });
type Connection = { properties: { privateLinkServiceConnectionState: { status: string } } };
const status = ([first]: Connection[]) =>
  first?.properties.privateLinkServiceConnectionState.status;

async function withEndpoint() {
  const azure = await azureWithSubnet();
  await azure.create(`${SUBNET}2`, subnet("10.0.1.0/24"));
  await azure.create(VAULT, { location });
  await azure.create(ENDPOINT, named());
  return azure;
}

test("an endpoint brings a network interface that only it can change", async () => {
  const azure = await withEndpoint();
  expect((await azure.read(ENDPOINT)).properties.networkInterfaces).toEqual([{ id: NIC }]);
  expect(await azure.read(NIC)).toMatchObject({
    managedBy: ENDPOINT,
    properties: { ipConfigurations: [{ properties: { privateIPAddress: "10.0.0.9" } }] },
  });
  expect((await azure.read(SUBNET)).properties.privateEndpoints).toEqual([{ id: ENDPOINT }]);
  expect(await azure.outcome("PUT", ENDPOINT, await azure.read(ENDPOINT))).toBe("200");
  expect(await azure.outcome("DELETE", NIC)).toBe("400 NicInUseWithPrivateEndpoint");
  expect(await azure.outcome("DELETE", SUBNET)).toBe("400 InUseSubnetCannotBeDeleted");
});

test.each([ENDPOINT, GROUP])("the interface goes with %s, and both are told of", async (id) => {
  const azure = await withEndpoint();
  const subjects: string[] = [];
  azure.simulator.onResourceEvent(({ subject }) => subjects.push(subject));
  await azure.send("DELETE", id);
  azure.settle();
  expect(await azure.outcome("GET", NIC)).toMatch(/^404/);
  expect(subjects).toEqual(expect.arrayContaining([ENDPOINT, NIC, id]));
});

test("a connection is Approved, Pending if manual, and Disconnected without its target", async () => {
  const azure = await withEndpoint();
  const automatic = async () =>
    status((await azure.read(ENDPOINT)).properties.privateLinkServiceConnections);
  const manual = {
    privateLinkServiceConnections: [],
    manualPrivateLinkServiceConnections: to(VAULT),
  };
  const { properties } = await azure.create(`${ENDPOINT}2`, endpoint(manual));
  expect(status(properties.manualPrivateLinkServiceConnections)).toBe("Pending");
  expect(await automatic()).toBe("Approved");
  await azure.send("DELETE", VAULT);
  expect(await automatic()).toBe("Disconnected");
});

test.each<[string, string, unknown]>([
  [
    "InvalidPrivateLinkServiceId",
    `${ENDPOINT}2`,
    endpoint({ privateLinkServiceConnections: to(`${VAULT}2`) }),
  ],
  ["MissingParameter", `${ENDPOINT}2`, endpoint({ privateLinkServiceConnections: to(VAULT, []) })],
  ["PrivateIPAddressNotInSubnet", `${ENDPOINT}2`, endpoint(fixed("10.0.1.9"))],
  ["PrivateIPAddressInUse", `${ENDPOINT}2`, endpoint(fixed("10.0.0.9"))],
  ["NetworkInterfaceNameInUse", `${ENDPOINT}2`, named(fixed("10.0.0.10"))],
  ["CannotChangeSubnet", ENDPOINT, named({ subnet: { id: `${SUBNET}2` } })],
  ["CannotChangePrivateLink", ENDPOINT, named({ privateLinkServiceConnections: to(VAULT, ["x"]) })],
  ["CannotChangeIpConfigurations", ENDPOINT, named(fixed("10.0.0.10"))],
  ["CannotModifyNic", NIC, nic()],
])("a bad write gets %s and changes nothing", async (code, id, body) => {
  const azure = await withEndpoint();
  const before = azure.simulator.resources();
  expect(await azure.outcome("PUT", id, body)).toContain(`400 ${code}`);
  expect(azure.simulator.resources()).toEqual(before);
});
