import { describe, expect, test } from "vitest";
import { azureWithGroup, azureWithSubnet, IP, LB, loadBalancer, location, NAT } from "./azure.ts";
import { natGateway, NIC, nic, NSG, publicIp, ROUTE_TABLE, securityRule, SUBNET } from "./azure.ts";
import { subnet, VNET, vnet } from "./azure.ts";

const FRONT = { id: `${LB}/frontendIPConfigurations/front` };
const POOL = { id: `${LB}/backendAddressPools/pool` };
const PUBLIC = { publicIPAddress: { id: IP } };
const internal = (more = {}) => loadBalancer({ subnet: { id: SUBNET }, ...more });
const fixed = (privateIPAddress: string) => ({
  privateIPAllocationMethod: "Static",
  privateIPAddress,
});
const labelled = (domainNameLabel: string) => publicIp({ dnsSettings: { domainNameLabel } });

function apiLoadBalancer(rule = {}, frontend: object = PUBLIC) {
  const https = {
    protocol: "Tcp",
    frontendPort: 6443,
    backendPort: 6443,
    disableOutboundSnat: true,
  };
  const links = { frontendIPConfiguration: FRONT, backendAddressPool: POOL };
  const outbound = { protocol: "All", frontendIPConfigurations: [FRONT], backendAddressPool: POOL };
  return loadBalancer(frontend, {
    backendAddressPools: [{ name: "pool" }],
    probes: [
      { name: "ready", properties: { protocol: "Https", port: 6443, requestPath: "/readyz" } },
    ],
    loadBalancingRules: [{ name: "https", properties: { ...https, ...links, ...rule } }],
    outboundRules: [{ name: "out", properties: outbound }],
  });
}

/** A public API load balancer, and a subnet with a security group, routes and a NAT gateway. */
async function clusterNetwork() {
  const azure = await azureWithSubnet();
  await azure.create(NSG, {
    location,
    properties: { securityRules: [{ name: "ssh", ...securityRule() }] },
  });
  await azure.create(ROUTE_TABLE, { location });
  await azure.create(IP, { ...labelled("demo"), zones: ["1", "2", "3"] });
  await azure.create(`${IP}-nat`, publicIp());
  await azure.create(NAT, natGateway(`${IP}-nat`));
  await azure.create(LB, apiLoadBalancer());
  const links = {
    networkSecurityGroup: { id: NSG.toUpperCase() },
    routeTable: { id: ROUTE_TABLE },
    natGateway: { id: NAT },
  };
  await azure.create(SUBNET, subnet(undefined, links));
  await azure.create(NIC, nic(SUBNET, { loadBalancerBackendAddressPools: [POOL] }));
  return azure;
}

test.each<[string, string, unknown]>([
  ["400 InvalidRequestContent", `${VNET}2`, { location, addressSpace: {} }],
  ["400 InvalidRequestFormat", `${VNET}2`, { location }],
  ["400 LocationRequired", `${NSG}2`, {}],
  ["400 LocationNotAvailableForResourceType", `${NSG}2`, { location: "atlantis" }],
  ["400 InvalidResourceName", `${NSG}-`, { location }],
  ["400 InvalidTagNameCharacters", NSG, { location, tags: { "a/b": "c" } }],
  ["409 InvalidResourceLocation", NSG, { location: "eastus" }],
  ["400 InvalidCIDRNotation", `${VNET}2`, vnet("10.0.0.1/16")],
  ["400 NetcfgInvalidSubnet", VNET, vnet("10.1.0.0/16")],
  ["400 NetcfgInvalidSubnet", `${SUBNET}2`, subnet("10.0.1.0/30")],
  ["400 NetcfgSubnetRangesOverlap", `${SUBNET}2`, subnet("10.0.0.128/25")],
  ["400 InUseSubnetCannotBeUpdated", SUBNET, subnet("10.0.9.0/24")],
  ["400 InUseSubnetCannotBeDeleted", VNET, vnet(undefined, { subnets: null })],
  ["400 LinkedInvalidPropertyId", SUBNET, subnet(undefined, { routeTable: { id: NSG } })],
  ["400 InvalidResourceReference", SUBNET, subnet(undefined, { natGateway: { id: `${NAT}2` } })],
  ["400 InvalidResourceReference", `${NIC}2`, { ...nic(), location: "eastus" }],
  ["400 SecurityRuleConflict", `${NSG}/securityRules/again`, securityRule()],
  [
    "400 SecurityRuleParametersMissing",
    `${NSG}/securityRules/ssh`,
    securityRule({ sourcePortRange: null }),
  ],
  [
    "400 MissingNextHopIpAddress",
    `${ROUTE_TABLE}/routes/r`,
    subnet("0.0.0.0/0", { nextHopType: "VirtualAppliance" }),
  ],
  ["400 DnsRecordInUse", `${IP}2`, labelled("demo")],
  ["400 InvalidAvailabilityZone", `${IP}2`, { ...publicIp(), zones: ["4"] }],
  [
    "400 LocationNotSupportAvailabilityZones",
    `${IP}2`,
    { ...publicIp(), location: "westus", zones: ["1"] },
  ],
  ["400 ResourceAvailabilityZonesCannotBeModified", IP, labelled("demo")],
  ["400 PublicIpAddressSkuCannotBeChanged", `${IP}-nat`, { location }],
  [
    "400 PublicIpAddressVersionCannotBeChanged",
    `${IP}-nat`,
    publicIp({ publicIPAddressVersion: "IPv6" }),
  ],
  [
    "400 StandardSkuPublicIPAddressMustBeStatic",
    `${IP}2`,
    publicIp({ publicIPAllocationMethod: "Dynamic" }),
  ],
  ["400 PublicIPAddressInUse", `${NAT}2`, natGateway(IP)],
  ["400 ResourceCannotHaveMultipleZonesSpecified", `${NAT}2`, { location, zones: ["1", "2"] }],
  ["400 InvalidResourceReference", LB, apiLoadBalancer({ probe: { id: `${LB}/probes/absent` } })],
  ["400 OutboundRuleCannotUsePrivateFrontend", LB, apiLoadBalancer({}, { subnet: { id: SUBNET } })],
  ["400 LoadBalancingRuleMustDisableSNAT", LB, apiLoadBalancer({ disableOutboundSnat: false })],
  ["400 InUseBackendAddressPoolCannotBeDeleted", LB, loadBalancer(PUBLIC)],
  ["400 PrivateIPAddressNotInSubnet", `${LB}2`, internal(fixed("10.0.1.100"))],
  ["400 PrivateIPAddressInReservedRange", `${LB}2`, internal(fixed("10.0.0.3"))],
  ["400 PrivateIPAddressInUse", `${LB}2`, internal(fixed("10.0.0.4"))],
  ["404 InvalidResourceType", NSG.replace("networkSecurityGroups", "azureFirewalls"), { location }],
  ["405 MethodNotAllowed", FRONT.id, { properties: PUBLIC }],
])("a bad write gets %s and changes nothing (%#)", async (outcome, id, body) => {
  const azure = await clusterNetwork();
  const before = azure.simulator.resources();
  expect(await azure.outcome("PUT", id, body)).toContain(outcome);
  expect(azure.simulator.resources()).toEqual(before);
});

test("what was read can be sent back whole, and finishes at once with nothing changed", async () => {
  const azure = await clusterNetwork();
  await azure.create(`${LB}2`, internal());
  const content = (body: unknown) =>
    JSON.parse(JSON.stringify(body, (key, value) => (key === "etag" ? undefined : value)));
  for (const id of [VNET, SUBNET, NSG, ROUTE_TABLE, IP, NAT, LB, POOL.id, NIC, `${LB}2`]) {
    const read = await azure.read(id);
    const written = await azure.send("PUT", id, read, { "if-match": read.etag });
    expect(written.status).toBe(200);
    expect(content(written.json)).toEqual(content(read));
  }
});

test("replies have Azure's additions and spellings", async () => {
  const azure = await clusterNetwork();
  const machine = expect.stringContaining(
    "/DEMO/providers/Microsoft.Network/networkInterfaces/NIC/",
  );
  expect(await azure.read(IP)).toMatchObject({
    zones: ["3", "1", "2"],
    properties: {
      dnsSettings: { fqdn: "demo.westeurope.cloudapp.azure.com" },
      ipConfiguration: FRONT,
    },
  });
  expect((await azure.read(SUBNET.toUpperCase())).properties).toMatchObject({
    networkSecurityGroup: { id: NSG },
    ipConfigurations: [{ id: machine }],
  });
  expect((await azure.read(POOL.id)).properties.backendIPConfigurations).toEqual([{ id: machine }]);
  expect((await azure.read(NSG)).properties.subnets).toEqual([{ id: SUBNET }]);
  const { properties } = await azure.create(`${LB}2`, { ...internal(), location: "West Europe" });
  expect(properties.frontendIPConfigurations[0].properties.privateIPAddress).toBe("10.0.0.5");
});

test("resources can be deleted only in reverse order of use", async () => {
  const azure = await clusterNetwork();
  for (const id of [VNET, SUBNET, NSG, ROUTE_TABLE, NAT, IP, LB]) {
    expect(await azure.outcome("DELETE", id)).toMatch(/^400 \w+CannotBeDeleted$/);
  }
  for (const id of [NIC, LB, IP, VNET, NSG, ROUTE_TABLE, NAT, `${IP}-nat`]) {
    expect(await azure.outcome("DELETE", id)).toBe("202");
    azure.settle();
  }
  expect(azure.simulator.resources()).toHaveLength(1);
  expect(await azure.outcome("PUT", `${IP}2`, labelled("demo"))).toBe("201");
});

describe("a PUT", () => {
  test("drops the rules that it does not list, and the links that it does not repeat", async () => {
    const azure = await clusterNetwork();
    expect((await azure.create(NSG, { location })).properties.securityRules).toEqual([]);
    expect((await azure.create(SUBNET, subnet())).properties.natGateway).toBeUndefined();
    expect(await azure.outcome("DELETE", NAT)).toBe("202");
  });

  test.each([
    { version: "2025-05-01", subnets: undefined, left: 1 },
    { version: "2025-05-01", subnets: [], left: 0 },
    { version: "2022-07-01", subnets: undefined, left: 0 },
  ])("with subnets $subnets on $version leaves $left", async ({ version, subnets, left }) => {
    const azure = await azureWithSubnet();
    const network = await azure.create(
      `${VNET}?api-version=${version}`,
      vnet(undefined, { subnets }),
    );
    expect(network.properties.subnets).toHaveLength(left);
  });
});

test("a PATCH replaces all the tags and nothing else", async () => {
  const azure = await azureWithGroup();
  await azure.create(VNET, { ...vnet(), tags: { old: "1" } });
  const { json } = await azure.send("PATCH", VNET, { tags: { new: "2" } });
  expect(json.tags).toEqual({ new: "2" });
  expect(json).toMatchObject(vnet());
});
