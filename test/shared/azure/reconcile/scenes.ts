import type { Manifest } from "../../../../shared/model/object.ts";
import { azureCluster, groupId, networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

export const demo = azureCluster();
export const location = "westeurope";
export const VNET = networkId("demo", "virtualNetworks/demo-vnet");
export const HUB = networkId("hub", "virtualNetworks/hub-vnet");
export const FAR = networkId("far", "virtualNetworks/far-vnet");
export const STORE = `${groupId("data")}/providers/Microsoft.Storage/storageAccounts/store`;

/** A world in which these have been applied and have come to rest. */
export async function built(...manifests: Manifest[]) {
  const world = await World.withIdentity();
  await applied(world, ...manifests);
  return world;
}

/** Each of these three returns the writes that Slipway made in answer. */
export function applied(world: World, ...manifests: Manifest[]) {
  return writesAfter(world, () => world.api.apply(...manifests));
}

export function reconciled(world: World, object: Manifest = demo) {
  return writesAfter(world, () => world.api.reconcile(object));
}

export function deleted(world: World, object: Manifest = demo) {
  return writesAfter(world, () => world.api.delete(object));
}

async function writesAfter(world: World, action: () => Promise<unknown>) {
  const mark = world.requestsSince().length;
  await action();
  await world.settle();
  return world.writesSince(mark);
}

export async function messages(world: World, reason: string, object: Manifest = demo) {
  const events = await world.api.events(object);
  return events.filter((event) => event.reason === reason).map(({ message }) => message);
}

/** All that Azure holds, less what differs between two builds of the same network. */
export function shapeOf({ azure }: World) {
  const incidental = ["etag", "resourceGuid", "ipAddress"];
  const inOrder = (list: unknown[]) => list.map((item) => JSON.stringify(item)).sort();
  const tidy = (key: string, value: unknown) => {
    if (incidental.includes(key)) return undefined;
    if (Array.isArray(value))
      return value.length ? inOrder(value).map((t) => JSON.parse(t)) : undefined;
    if (!value || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)));
  };
  return JSON.parse(JSON.stringify(azure.resources()), tidy);
}

export function armRule(name: string, priority: number) {
  const anywhere = {
    sourceAddressPrefix: "*",
    sourcePortRange: "*",
    destinationAddressPrefix: "*",
  };
  const allow = { protocol: "Tcp", access: "Allow", direction: "Inbound" };
  return { name, properties: { ...anywhere, ...allow, priority, destinationPortRange: "80" } };
}

export function addGroup({ portal }: World, name: string) {
  return portal.put(groupId(name), { location });
}

/** Someone's untagged VNet, in their own group, with two subnets. */
export async function addHub(world: World) {
  await addGroup(world, "hub");
  const subnets = [
    { name: "masters", properties: { addressPrefix: "10.0.0.0/16" } },
    { name: "workers", properties: { addressPrefix: "10.1.0.0/16" } },
  ];
  const addressSpace = { addressPrefixes: ["10.0.0.0/8"] };
  await world.portal.put(HUB, { location, properties: { addressSpace, subnets } });
}

export function inHub(name = "demo", nodes: object = { name: "workers" }) {
  const subnets = [
    { role: "control-plane", name: "masters" },
    { role: "node", ...nodes },
  ];
  return azureCluster(name, {
    networkSpec: { vnet: { name: "hub-vnet", resourceGroup: "hub" }, subnets },
  });
}

/** A machine, as far as the network can tell: `vm-nic`. */
export function addMachine({ portal }: World, group: string, subnet: string, pool?: string) {
  const properties = {
    subnet: { id: portal.find(subnet).id },
    loadBalancerBackendAddressPools: pool ? [{ id: pool }] : [],
  };
  return portal.put(networkId(group, "networkInterfaces/vm-nic"), {
    location,
    properties: { ipConfigurations: [{ name: "primary", properties }] },
  });
}

/** Someone's VNet that a cluster can peer with. */
export async function addFar(world: World) {
  await addGroup(world, "far");
  const addressSpace = { addressPrefixes: ["192.168.0.0/16"] };
  await world.portal.put(FAR, { location, properties: { addressSpace } });
}

/** Something for a private endpoint to connect to. */
export async function addStore(world: World) {
  await addGroup(world, "data");
  await world.portal.put(STORE, { location });
}

/** Peers the cluster's VNet with another, in a group of its own. */
export async function addPeering(world: World) {
  await addFar(world);
  const properties = { remoteVirtualNetwork: { id: FAR } };
  await world.portal.put(`${VNET}/virtualNetworkPeerings/to-far`, { properties });
  await world.pass(10_000);
}
