import type { Manifest } from "../../../../shared/model/object.ts";
import { groupId, networkId, SUBSCRIPTION } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

export const SHOOT = "shoot--a--b";
export const PROVIDER = "azure.provider.extensions.gardener.cloud/v1alpha1";
export const OPERATION = "gardener.cloud/operation";
export const WORKERS = { workers: "10.250.0.0/19" };
export const WITH_NAT = { ...WORKERS, natGateway: { enabled: true } };
export const IN_HUB = { ...WITH_NAT, vnet: { name: "hub-vnet", resourceGroup: "hub" } };
export const ZONES = {
  vnet: { cidr: "10.250.0.0/16" },
  zones: [
    { name: 1, cidr: "10.250.0.0/19", natGateway: { enabled: true } },
    { name: 2, cidr: "10.250.32.0/19", natGateway: { enabled: true } },
  ],
};
export const location = "westeurope";

export function credentials(data: object = {}) {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "cloudprovider", namespace: SHOOT },
    stringData: {
      subscriptionID: SUBSCRIPTION,
      tenantID: "00000000-0000-4000-8000-000000000002",
      clientID: "00000000-0000-4000-8000-000000000003",
      clientSecret: "hunter2",
      ...data,
    },
  };
}

export function infrastructure(networks: object = WORKERS, config: object = {}, spec: object = {}) {
  const header = { apiVersion: PROVIDER, kind: "InfrastructureConfig" };
  return {
    apiVersion: "extensions.gardener.cloud/v1alpha1",
    kind: "Infrastructure",
    metadata: { name: "infra", namespace: SHOOT },
    spec: {
      type: "azure",
      region: location,
      secretRef: { name: "cloudprovider", namespace: SHOOT },
      providerConfig: { ...header, networks, zoned: true, ...config },
      ...spec,
    },
  };
}

export const infra = infrastructure();

export function annotated(object: Manifest, operation: string) {
  const annotations = { ...object.metadata.annotations, [OPERATION]: operation };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** With the Secret in place, and a VNet of someone else's. */
export async function installation(settings: Record<string, string> = {}) {
  const world = new World(settings);
  const addressSpace = { addressPrefixes: ["10.250.0.0/16"] };
  await world.portal.put(groupId("hub"), { location });
  await world.portal.put(networkId("hub", "virtualNetworks/hub-vnet"), {
    location,
    properties: { addressSpace },
  });
  await world.api.apply(credentials());
  await world.settle();
  return world;
}

export const HUB = ["hub", "hub-vnet"];

/** Resolves with the ARM writes that an action led to. */
export async function writesOf(world: World, action: () => Promise<unknown>) {
  const mark = world.azure.requests().length;
  await action();
  await world.settle();
  return world.writesSince(mark);
}

export async function built(networks: object = WORKERS, config: object = {}) {
  const world = await installation();
  await writesOf(world, () => world.api.apply(infrastructure(networks, config)));
  return world;
}

export async function statusIn(world: World) {
  return (await world.api.get(infra)).status;
}

/** Another installation, with empty tables, that reaches the same Azure. Its time moves both. */
export async function neighbourOf(world: World, settings: Record<string, string> = {}) {
  const neighbour = Object.assign(new World(), { azure: world.azure });
  const advance = neighbour.clock.advance.bind(neighbour.clock);
  advance(world.clock.now() - neighbour.clock.now());
  neighbour.clock.advance = (duration) => {
    world.clock.advance(duration);
    advance(duration);
  };
  neighbour.restartWith(settings);
  await neighbour.api.apply(credentials());
  await neighbour.settle();
  return neighbour;
}

export async function migrated(world: World) {
  await writesOf(world, () => world.api.annotate(infra, { [OPERATION]: "migrate" }));
  return world.api.get(infra);
}
