import { expect } from "vitest";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { wholeCluster, worldWithMachines } from "../../../../support/machines.ts";
import type { WholeClusterOptions } from "../../../../support/machines.ts";
import { groupId, networkId } from "../../../../support/manifests.ts";
import type { World } from "../../../../support/world.ts";

const location = "westeurope";
const sku = { name: "Standard" };

export const BORROWED = {
  resourceGroup: "shared",
  networkSpec: { vnet: { name: "hub-vnet", resourceGroup: "hub" } },
};

/** A region with no zones gives availability sets. The default gallery is not there. */
const marketplace = {
  publisher: "cncf-upstream",
  offer: "capi",
  sku: "ubuntu-2204-gen1",
  version: "latest",
};
export const WITHOUT_ZONES = {
  network: { location: "westus" },
  machine: { image: { marketplace } },
};

export function nodeSubnet({ azure }: World) {
  return { id: azure.resources().find(({ id }) => /\/subnets\/.*node/.test(id))!.id };
}

export async function addBorrowed({ portal }: World) {
  for (const name of ["hub", "shared"]) await portal.put(groupId(name), { location });
  await portal.put(networkId("hub", "virtualNetworks/hub-vnet"), {
    location,
    properties: { addressSpace: { addressPrefixes: ["10.0.0.0/8"] } },
  });
}

export const joined = (world: World, cluster) =>
  world.until(async () => (await world.api.condition(cluster))?.reason === "AddonsMissing");

/** A cluster whose machines have all joined, and what Azure held before it. */
export async function running(options: WholeClusterOptions = {}) {
  const world = await worldWithMachines();
  if (options.network === BORROWED) await addBorrowed(world);
  const before = world.portal.names();
  const demo = wholeCluster(options);
  await world.api.apply(...demo);
  await joined(world, demo.cluster);
  return { world, demo, before };
}

export async function deleted(world: World, ...objects) {
  await Promise.all(objects.map((object) => world.api.delete(object)));
  await gone(world, ...objects);
}

export async function gone(world: World, ...objects) {
  for (const object of objects) await world.until(async () => !(await world.api.get(object)));
  await world.settle();
}

/** The objects that are stored, and the claims that outlive the events of deleted objects. */
export async function stored(world: World) {
  await world.pass(65 * MINUTE);
  const names: string[] = [];
  const { body } = await world.api.request("GET", "/apis");
  for (const path of [
    "/api/v1",
    ...body.groups.map((g) => `/apis/${g.preferredVersion.groupVersion}`),
  ]) {
    const { resources } = (await world.api.request("GET", path)).body;
    for (const { name, kind, namespaced } of resources) {
      if (name.includes("/") || !namespaced || kind === "Event") continue;
      const list = await world.api.request("GET", `${path}/namespaces/default/${name}`);
      expect(list.status).toBe(200);
      names.push(...list.body.items.map(({ metadata }) => `${kind} ${metadata.name}`));
    }
  }
  const claims = world.tables.index
    .rows()
    .map(({ partition }) => partition)
    .filter((key) => key.startsWith("claims!"));
  return { objects: names.sort(), claims };
}

/** A Service's frontend, as cloud-provider-azure names it. */
export const service = (digit: number) => `a${String(digit).repeat(31)}`;

export const serviceTags = (cluster: string) => ({
  "k8s-azure-cluster-name": cluster,
  "k8s-azure-service": "default/web",
});

export async function addAddress({ portal }: World, group: string, name: string, tags = {}) {
  const id = networkId(group, `publicIPAddresses/${name}`);
  await portal.put(id, { location, sku, tags, properties: { publicIPAllocationMethod: "Static" } });
  return { publicIPAddress: { id } };
}

export function addLoadBalancer({ portal }: World, group: string, name: string, frontends: object) {
  const frontendIPConfigurations = Object.entries(frontends).map(([each, properties]) => ({
    name: each,
    properties,
  }));
  return portal.put(networkId(group, `loadBalancers/${name}`), {
    location,
    sku,
    properties: { frontendIPConfigurations },
  });
}

/** What a public and an internal Service leave. */
export async function addServices(world: World, group: string) {
  const address = await addAddress(world, group, `demo-${service(1)}`, serviceTags("demo"));
  await addLoadBalancer(world, group, "demo", { [service(1)]: address });
  const subnet = nodeSubnet(world);
  await addLoadBalancer(world, group, "demo-internal", { [service(2)]: { subnet } });
}

/** A volume's disk, as the CSI driver makes it and attaches it to the worker. */
export async function addVolume(world: World, group: string) {
  const id = `${groupId(group)}/providers/Microsoft.Compute/disks/pvc-1`;
  const tags = {
    "kubernetes.io-created-for-pv-name": "pvc-1",
    "kubernetes.io-created-for-pvc-namespace": "shop",
    "kubernetes.io-created-for-pvc-name": "orders",
  };
  const worker = world.portal.find(
    world.azure.virtualMachines().find(({ name }) => name.includes("md-0"))!.id,
  );
  const properties = { creationData: { createOption: "Empty" }, diskSizeGB: 8 };
  await write(world, "PUT", id, "2024-03-02", { location, tags, zones: worker.zones, properties });
  const dataDisks = [{ lun: 0, name: "pvc-1", createOption: "Attach", managedDisk: { id } }];
  const attached = {
    properties: { storageProfile: { ...worker.properties.storageProfile, dataDisks } },
  };
  await write(world, "PATCH", worker.id, "2024-07-01", attached);
}

async function write(world: World, method: string, id: string, version: string, body: object) {
  const authorization = `Bearer ${world.azure.issueToken("someone-else")}`;
  const reply = await world.azure.handle({
    method,
    url: `${id}?api-version=${version}`,
    headers: { authorization, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  expect(reply.status, reply.body).toBeLessThan(300);
  await world.until(() => world.portal.find(id).properties.provisioningState === "Succeeded");
}
