import { describe, expect, it } from "vitest";
import { azureCluster, networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  addGroup,
  addMachine,
  addPeering,
  applied,
  armRule,
  built,
  deleted,
  demo,
  location,
  reconciled,
  shapeOf,
  VNET,
} from "./scenes.ts";

const LB = networkId("demo", "loadBalancers/demo-public-lb");
const sku = { name: "Standard" };

async function addAddress({ portal }: World, group: string) {
  const id = networkId(group, "publicIPAddresses/their-ip");
  await portal.put(id, { location, sku, properties: { publicIPAllocationMethod: "Static" } });
  return { id };
}

const set = (name: string, properties: object) => (world: World) =>
  world.portal.edit(name, (body) => Object.assign(body.properties, properties));
const push = (name: string, list: string, entry: object) => (world: World) =>
  world.portal.edit(name, (body) => (body.properties[list] ??= []).push(entry));

const route = {
  name: "pods",
  properties: { addressPrefix: "192.168.0.0/24", nextHopType: "None" },
};
const delegation = { name: "web", properties: { serviceName: "Microsoft.Web/serverFarms" } };
const frontend = { id: `${LB}/frontendIPConfigurations/demo-public-lb-frontEnd` };
const ssh = {
  frontendIPConfiguration: frontend,
  protocol: "Tcp",
  frontendPort: 22,
  backendPort: 22,
};

const ADDITIONS: Record<string, (world: World) => Promise<unknown>> = {
  "a security rule": push("demo-node-nsg", "securityRules", armRule("theirs", 500)),
  "a route": push("demo-node-routetable", "routes", route),
  "a delegation": push("demo-node-subnet", "delegations", delegation),
  "a service endpoint": push("demo-node-subnet", "serviceEndpoints", { service: "Microsoft.Sql" }),
  "a probe": push(LB, "probes", { name: "theirs", properties: { protocol: "Tcp", port: 80 } }),
  "a pool": push(LB, "backendAddressPools", { name: "theirs" }),
  "an inbound NAT rule": push(LB, "inboundNatRules", { name: "ssh", properties: ssh }),
  "DNS servers": set("demo-vnet", { dhcpOptions: { dnsServers: ["10.0.0.53"] } }),
  "an idle timeout": set("demo-node-natgw", { idleTimeoutInMinutes: 20 }),
  "a peering": addPeering,
  "a subnet": ({ portal }) =>
    portal.put(`${VNET}/subnets/theirs`, { properties: { addressPrefix: "10.9.0.0/16" } }),
  "a range with a subnet in it": ({ portal }) =>
    portal.edit(VNET, ({ properties }) => {
      properties.addressSpace.addressPrefixes.push("172.16.0.0/16");
      properties.subnets.push({ name: "theirs", properties: { addressPrefix: "172.16.0.0/24" } });
    }),
  "a pool member": (world) =>
    addMachine(
      world,
      "demo",
      "demo-controlplane-subnet",
      `${LB}/backendAddressPools/demo-public-lb-backendPool`,
    ),
  "an address on the NAT gateway": async (world) =>
    push("demo-node-natgw", "publicIpAddresses", await addAddress(world, "demo"))(world),
  "a frontend": async (world) => {
    const properties = { publicIPAddress: await addAddress(world, "demo") };
    await push(LB, "frontendIPConfigurations", { name: "theirs", properties })(world);
  },
  "a tag on everything": async ({ portal }) => {
    for (const name of portal.names().filter((each) => !each.endsWith("-subnet"))) {
      await portal.edit(name, (body) => (body.tags.costCentre = "7"));
    }
  },
};

/** Has every resource written twice, and ends with the spec that it began with. */
async function rewriteEverything(world: World) {
  const serviceEndpoints = [{ service: "Microsoft.Storage", locations: [location] }];
  const subnets = [
    { role: "control-plane", serviceEndpoints },
    { role: "node", name: "demo-node-subnet", serviceEndpoints },
  ];
  const edited = azureCluster("demo", { additionalTags: { a: "b" }, networkSpec: { subnets } });
  expect(new Set(await applied(world, edited)).size).toBe(11);
  await applied(world, demo);
}

describe("what someone else adds", () => {
  it.each(Object.keys(ADDITIONS))("is no drift, and survives our writes: %s", async (name) => {
    const world = await built(demo);
    await ADDITIONS[name]!(world);
    const before = shapeOf(world);

    expect(await reconciled(world)).toEqual([]);
    await rewriteEverything(world);

    expect(shapeOf(world)).toEqual(before);
    expect(await world.api.isReady(demo)).toBe(true);
  });

  it("a NAT gateway on our subnet stays attached, and outlives the cluster", async () => {
    const world = await built(demo);
    const id = networkId("theirs", "natGateways/their-nat");
    await addGroup(world, "theirs");
    await world.portal.put(id, { location, sku });
    await set("demo-controlplane-subnet", { natGateway: { id } })(world);

    await rewriteEverything(world);
    expect(world.portal.find("demo-controlplane-subnet").properties.natGateway).toEqual({ id });

    await deleted(world);
    expect(world.portal.names()).toEqual(["their-nat", "theirs"]);
  });
});
