import { expect, test } from "vitest";
import { azureWithGroup, VNET, vnet } from "./azure.ts";

const HUB = `${VNET}-hub`;
const OURS = `${VNET}/virtualNetworkPeerings/hub`;
const THEIRS = `${HUB}/virtualNetworkPeerings/spoke`;
const to = (id: string, more = {}) => ({ properties: { remoteVirtualNetwork: { id }, ...more } });
const hub = (...addressPrefixes: string[]) => ({
  location: "eastus",
  properties: { addressSpace: { addressPrefixes } },
});

async function peered() {
  const azure = await azureWithGroup();
  await azure.create(VNET, vnet());
  await azure.create(HUB, hub("10.1.0.0/16"));
  const first = await azure.create(OURS, to(HUB));
  await azure.create(THEIRS, to(VNET));
  const read = async (id: string) => (await azure.read(id)).properties;
  return { azure, first, read };
}

test("a peering that loses its other half must be deleted before the two connect again", async () => {
  const { azure, first, read } = await peered();
  expect(first.properties.peeringState).toBe("Initiated");
  expect((await read(OURS)).peeringState).toBe("Connected");
  await azure.send("DELETE", THEIRS);
  azure.settle();
  expect((await read(OURS)).peeringState).toBe("Disconnected");
  expect(await azure.outcome("PUT", OURS, to(HUB))).toBe("400 PeeringIsDisconnected");
  expect(await azure.outcome("PUT", THEIRS, to(VNET))).toBe("400 RemotePeeringIsDisconnected");
  await azure.send("DELETE", OURS);
  azure.settle();
  await azure.create(THEIRS, to(VNET));
  expect((await azure.create(OURS, to(HUB))).properties.peeringState).toBe("Connected");
});

test("a peering stays Disconnected when the remote network is made again", async () => {
  const { azure, read } = await peered();
  await azure.send("DELETE", HUB);
  azure.settle();
  await azure.create(HUB, hub("10.1.0.0/16"));
  await azure.create(VNET, await azure.read(VNET));
  expect((await read(OURS)).peeringState).toBe("Disconnected");
});

test("a new address space reaches the other side only when that asks for it", async () => {
  const { azure, read } = await peered();
  await azure.create(HUB, hub("10.1.0.0/16", "10.2.0.0/16"));
  await azure.create(OURS, to(HUB));
  expect((await read(OURS)).peeringSyncLevel).toBe("LocalNotInSync");
  expect((await read(THEIRS)).peeringSyncLevel).toBe("RemoteNotInSync");
  await azure.create(`${OURS}?api-version=2025-05-01&syncRemoteAddressSpace=true`, to(HUB));
  expect((await read(OURS)).peeringSyncLevel).toBe("FullyInSync");
  expect((await read(THEIRS)).peeringSyncLevel).toBe("FullyInSync");
});

test.each<[string, string, unknown]>([
  ["VnetAddressSpacesOverlap", `${OURS}2`, to(`${VNET}-twin`)],
  ["VnetAddressSpacesOverlap", HUB, hub("10.0.0.0/8")],
  ["VnetAddressSpaceOverlapsWithAlreadyPeeredVnet", `${THEIRS}2`, to(`${VNET}-twin`)],
  ["RemoteVnetHasNoGateways", OURS, to(HUB, { useRemoteGateways: true })],
])("a bad write gets %s (%#)", async (code, id, body) => {
  const { azure } = await peered();
  await azure.create(`${VNET}-twin`, vnet());
  expect(await azure.outcome("PUT", id, body)).toBe(`400 ${code}`);
});
