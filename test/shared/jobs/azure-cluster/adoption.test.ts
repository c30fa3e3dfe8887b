import { describe, expect, it } from "vitest";
import { azureCluster, groupId, networkId, ownerTag } from "../../../support/manifests.ts";
import {
  applied,
  armRule,
  built,
  deleted,
  demo,
  location,
  messages,
  reconciled,
  shapeOf,
  VNET,
} from "../../azure/reconcile/scenes.ts";

const ROLE = "sigs.k8s.io_cluster-api-provider-azure_role";
const LAST_RULES = "sigs.k8s.io/cluster-api-provider-azure-last-applied-security-rules";
const LB = networkId("demo", "loadBalancers/demo-public-lb");
const sku = { name: "Standard" };

function allow(name: string, description: string, priority: number, destinationPortRange: string) {
  const { properties } = armRule(name, priority);
  return { name, properties: { ...properties, description, destinationPortRange } };
}

function apiLoadBalancer(publicIPAddress: object) {
  const frontend = { id: `${LB}/frontendIPConfigurations/demo-public-lb-frontEnd` };
  const backendAddressPool = { id: `${LB}/backendAddressPools/demo-public-lb-backendPool` };
  const shared = { backendAddressPool, idleTimeoutInMinutes: 4 };
  const probe = {
    protocol: "Https",
    port: 6443,
    requestPath: "/readyz",
    intervalInSeconds: 15,
    probeThreshold: 1,
  };
  const rule = {
    ...shared,
    protocol: "Tcp",
    frontendPort: 6443,
    backendPort: 6443,
    disableOutboundSnat: true,
    frontendIPConfiguration: frontend,
    probe: { id: `${LB}/probes/HTTPSProbe` },
  };
  const outbound = { ...shared, protocol: "All", frontendIPConfigurations: [frontend] };
  return {
    frontendIPConfigurations: [
      { name: "demo-public-lb-frontEnd", properties: { publicIPAddress } },
    ],
    backendAddressPools: [{ name: "demo-public-lb-backendPool" }],
    probes: [{ name: "HTTPSProbe", properties: probe }],
    loadBalancingRules: [{ name: "LBRuleHTTPS", properties: rule }],
    outboundRules: [{ name: "OutboundNATAllProtocols", properties: outbound }],
  };
}

/** CAPZ's default network, made without Slipway, with a cloud provider's rule and route in it. */
async function leftByCapz({
  label = "demo-7649710",
  range = "10.0.0.0/8",
  nodes = "10.1.0.0/16",
  zones = ["1", "2", "3"],
} = {}) {
  const world = await built();
  const owned = ownerTag("demo");
  const put = async (path: string, properties: object, rest: object = {}) => {
    const id = networkId("demo", path);
    const tags = { ...owned, Name: path.split("/")[1] };
    await world.portal.put(id, { location, tags, properties, ...rest });
    return { id };
  };
  const common = (Name: string) => ({ tags: { ...owned, Name, [ROLE]: "common" } });
  const address = (name: string, dnsSettings?: object) =>
    put(
      `publicIPAddresses/${name}`,
      { publicIPAllocationMethod: "Static", dnsSettings },
      { sku, zones },
    );

  await world.portal.put(groupId("demo"), { location, ...common("demo") });
  await put(
    "virtualNetworks/demo-vnet",
    { addressSpace: { addressPrefixes: [range] } },
    common("demo-vnet"),
  );
  const masters = await put("networkSecurityGroups/demo-controlplane-nsg", {
    securityRules: [
      allow("allow_ssh", "Allow SSH", 2200, "22"),
      allow("allow_apiserver", "Allow K8s API Server", 2201, "6443"),
    ],
  });
  const workers = await put("networkSecurityGroups/demo-node-nsg", {
    securityRules: [armRule("k8s-azure-lb_allow", 500), armRule("old", 501)],
  });
  const routes = [
    { name: "node-0", properties: { addressPrefix: "192.168.0.0/24", nextHopType: "None" } },
  ];
  const routeTable = await put("routeTables/demo-node-routetable", { routes });
  const publicIpAddresses = [await address("pip-demo-node-natgw")];
  const natGateway = await put("natGateways/demo-node-natgw", { publicIpAddresses }, { sku });
  await world.portal.put(`${VNET}/subnets/demo-controlplane-subnet`, {
    properties: { addressPrefixes: ["10.0.0.0/16"], networkSecurityGroup: masters, routeTable },
  });
  await world.portal.put(`${VNET}/subnets/demo-node-subnet`, {
    properties: { addressPrefixes: [nodes], networkSecurityGroup: workers, routeTable, natGateway },
  });
  const api = apiLoadBalancer(await address("pip-demo-apiserver", { domainNameLabel: label }));
  await put("loadBalancers/demo-public-lb", api, { sku, tags: { ...owned, [ROLE]: "apiserver" } });
  return world;
}

describe("a network that CAPZ built", () => {
  it("is adopted without a write, and is then ours to delete", async () => {
    const world = await leftByCapz();

    expect(await applied(world, demo)).toEqual([]);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await messages(world, "Adopted")).toHaveLength(11);

    expect(await deleted(world)).toEqual(["DELETE demo"]);
  });

  it.each([
    [{ range: "10.0.0.0/12" }, "10.0.0.0/12"],
    [{ nodes: "10.7.0.0/16" }, "10.7.0.0/16"],
    [{ zones: ["1"] }, "zones"],
  ])("keeps what the spec has otherwise, and says so: %j", async (difference, text) => {
    const world = await leftByCapz(difference);
    const before = shapeOf(world);

    await applied(world, demo);
    await reconciled(world);

    expect(shapeOf(world)).toEqual(before);
    expect(await world.api.isReady(demo)).toBe(true);
    expect((await world.api.condition(demo, "InSync"))?.message).toContain(text);
  });

  it("keeps its DNS name, which becomes the endpoint", async () => {
    const world = await leftByCapz({ label: "demo-older" });

    expect(await applied(world, demo)).toEqual([]);
    expect(await reconciled(world)).toEqual([]);

    const { spec } = await world.api.get(demo);
    expect(spec.controlPlaneEndpoint.host).toBe("demo-older.westeurope.cloudapp.azure.com");
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();
  });

  it("keeps the addresses that its NAT gateway has", async () => {
    const world = await leftByCapz();
    const nodes = {
      role: "node",
      name: "demo-node-subnet",
      natGateway: { name: "demo-node-natgw", ip: { name: "other" } },
    };
    const before = world.portal.find("demo-node-natgw").properties.publicIpAddresses;

    await applied(world, azureCluster("demo", { networkSpec: { subnets: [nodes] } }));

    expect(world.portal.find("demo-node-natgw").properties.publicIpAddresses).toEqual(before);
    expect((await world.api.condition(demo, "InSync"))?.message).toContain("publicIpAddresses");
  });

  it("keeps its API server on the frontend that it has", async () => {
    const world = await leftByCapz();
    const { loadBalancingRules, outboundRules } = world.portal.find(LB).properties;
    const publicIP = { name: "other", dnsName: "other.westeurope.cloudapp.azure.com" };
    const apiServerLB = { frontendIPs: [{ name: "other", publicIP }] };

    await applied(world, azureCluster("demo", { networkSpec: { apiServerLB } }));

    expect(world.portal.find(LB).properties).toMatchObject({
      loadBalancingRules: [{ properties: loadBalancingRules[0].properties }],
      outboundRules: [{ properties: outboundRules[0].properties }],
    });
    expect((await world.api.condition(demo, "InSync"))?.message).toContain("LBRuleHTTPS");
    const { spec } = await world.api.get(demo);
    expect(spec.controlPlaneEndpoint.host).toBe("demo-7649710.westeurope.cloudapp.azure.com");
  });

  it("loses a rule that CAPZ added and the spec no longer has, and no other", async () => {
    const world = await leftByCapz();
    const lastRules = JSON.stringify({ "demo-node-nsg": { old: "" } });
    const annotations = { ...demo.metadata.annotations, [LAST_RULES]: lastRules };

    await applied(world, azureCluster("demo", {}, { annotations }));

    expect(world.portal.find("demo-node-nsg").properties.securityRules).toMatchObject([
      { name: "k8s-azure-lb_allow" },
    ]);
  });
});
