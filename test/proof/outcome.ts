import { expect } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { NODE_NSG, type Scenario, type Wish } from "./scenario.ts";

/** What must be true whatever befell the cluster. `wish` is the last that was acknowledged. */
export async function expectOutcome(scenario: Scenario, wish: Wish | undefined) {
  const { world } = scenario;
  const resources = world.azure.resources();
  const foreignNames = scenario.foreign.map(({ name }) => name);
  const kept = scenario.site === "own group with a stranger" ? ["demo"] : [];
  expect(scenario.violations).toEqual([]);
  expect(world.bus.deadLetters).toEqual([]);
  expect(resources.map(({ name }) => name).sort()).toEqual(
    [...foreignNames, ...(wish ? namesFor(scenario, wish) : kept)].sort(),
  );
  const foreignNow = resources.filter(({ name }) => foreignNames.includes(name));
  expect(foreignNow.map(essence)).toEqual(scenario.foreign.map(essence));
  const isPeered = scenario.site === "own group, private" && wish?.connected;
  const peerings = resources.flatMap(({ properties }) => properties?.virtualNetworkPeerings ?? []);
  const connected = { properties: { peeringState: "Connected" } };
  expect(peerings).toMatchObject(isPeered ? [connected, connected] : []);
  if (wish) return expectToMatch(scenario, wish, foreignNames);

  expect(await world.api.get(scenario.manifest())).toBeUndefined();
  const claims = () =>
    world.tables.index
      .rows()
      .flatMap(({ partition }) => (partition.includes("claims") ? partition : []));
  // A worker that was frozen can write a claim after the object has gone. The timer clears that.
  if (claims().length > 0) await world.pass(62 * MINUTE);
  expect(claims()).toEqual([]);
}

async function expectToMatch(scenario: Scenario, wish: Wish, foreignNames: string[]) {
  const { api, portal, azure } = scenario.world;
  expect(await api.condition(scenario.manifest())).toMatchObject({ status: "True" });
  expect(await api.isReady(scenario.manifest())).toBe(true);
  for (const { name, type, tags, properties } of azure.resources()) {
    expect(properties.provisioningState ?? "Succeeded", name).toBe("Succeeded");
    const isTagged = !foreignNames.includes(name) && !/\/(subnets|A|networkInterfaces)$/.test(type);
    expect(tags?.tag, name).toBe(isTagged ? wish.tag : undefined);
  }
  expect(portal.find("nodes").properties.natGateway.id).toMatch(/\/nat$/);
  const { id: group } = portal.find("nodes").properties.networkSecurityGroup;
  const isShared = scenario.site === "shared VNet";
  expect(group).toBe(isShared ? NODE_NSG.replace("/demo/", "/hub/") : NODE_NSG);

  const rules = portal
    .find(group)
    .properties.securityRules.map((rule) => `${rule.name} ${rule.properties.destinationPortRange}`);
  expect(rules.sort()).toEqual(
    [
      ...wish.ports.map((port) => `port-${port} ${port}`),
      ...[...scenario.foreignRules].map((name) => `${name} 8080`),
    ].sort(),
  );
  if (isShared) return;

  const ranges = portal.find("demo-vnet").properties.addressSpace.addressPrefixes;
  expect(ranges).toHaveLength(wish.extraRange ? 2 : 1);
}

function namesFor(scenario: Scenario, { extraSubnet, connected }: Wish) {
  const always = ["nodes", "nat", "pip-nat", "demo-node-nsg", "demo-node-routetable"];
  const bastion = ["AzureBastionSubnet", "demo-azure-bastion", "demo-azure-bastion-pip"];
  const dns = ["demo.capz.io", "apiserver", "demo-vnet-link"];
  const connections = ["hub-vnet-link", "data", "data-nic"];
  const access =
    scenario.site === "own group, private"
      ? ["demo-internal-lb", ...bastion, ...dns, ...(connected ? connections : [])]
      : ["pip-demo-apiserver", "demo-public-lb"];
  const ownVnet = ["demo-vnet", "control-plane", "demo-controlplane-nsg"];
  return [
    ...(scenario.site === "shared group" ? [] : ["demo"]),
    ...(scenario.site === "shared VNet" ? [] : ownVnet),
    ...always,
    ...access,
    ...(extraSubnet ? ["extra", "extra-nat", "pip-extra-nat"] : []),
  ];
}

/** Less what Azure itself changes when a subnet or peering of ours is added to someone else's VNet. */
function essence(resource: object) {
  return JSON.stringify(resource, (key, value) =>
    ["etag", "subnets", "virtualNetworkPeerings"].includes(key) ? undefined : value,
  );
}
