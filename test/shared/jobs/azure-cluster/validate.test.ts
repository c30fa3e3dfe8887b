import { describe, expect, it } from "vitest";
import { validateCluster } from "../../../../shared/jobs/azure-cluster/validate.ts";
import { defaultSpec } from "../../../../shared/jobs/azure-cluster/defaults.ts";
import { azureClusterSchema } from "../../../../shared/jobs/azure-cluster/schema.ts";
import { formatPath } from "../../../../shared/model/problem.ts";
import { defaulted, findings, network, node, required, subnets } from "./clusters.ts";

const web = { name: "web", protocol: "Tcp", priority: 100, source: "*", destinationPorts: "443" };
const link = {
  privateLinkServiceID:
    "/subscriptions/s/resourceGroups/g/providers/Microsoft.Storage/storageAccounts/a",
};
const endpoint = { name: "store", privateLinkServiceConnections: [link] };

const rules = (...changes: object[]) => ({
  securityGroup: { securityRules: changes.map((change) => ({ ...web, ...change })) },
});
const withRules = (...changes: object[]) => subnets(node("a", rules(...changes)));
const onControlPlane = (...changes: object[]) =>
  subnets({ role: "control-plane", ...rules(...changes) });
const ranged = (name: string, ...cidrBlocks: string[]) => node(name, { cidrBlocks });
const internal = (frontend: object) =>
  network({ apiServerLB: { type: "Internal", frontendIPs: [frontend] } });
const peerings = (...list: object[]) => network({ vnet: { peerings: list } });
const ports = (...list: object[]) => network({ additionalAPIServerLBPorts: list });
const tags = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, "v"]));

describe("validating an AzureCluster", () => {
  it.each<[string, object]>([
    ["the defaults", {}],
    ["adjacent subnets", subnets(ranged("a", "10.1.0.0/24"), ranged("b", "10.1.1.0/24"))],
    ["one priority in both directions", withRules({}, { name: "out", direction: "Outbound" })],
    [
      "the same rule on two subnets of one group",
      subnets(node("a", rules({})), node("b", rules({}))),
    ],
    ["the priority of a default rule", onControlPlane({ priority: 2200 })],
    [
      "a narrower allow_ssh",
      onControlPlane({ name: "allow_ssh", destinationPorts: 22, source: "192.0.2.0/24" }),
    ],
    [
      "service tags and ranges",
      withRules({ source: "Storage.WestEurope", destinationPorts: "80-90" }),
    ],
    [
      "a shared NAT gateway",
      subnets(node("a", { natGateway: { name: "n" } }), node("b", { natGateway: { name: "n" } })),
    ],
    [
      "a private endpoint",
      subnets(node("a", { privateEndpoints: [{ ...endpoint, privateIPAddresses: ["10.1.0.4"] }] })),
    ],
    ["47 tags", { additionalTags: tags(47) }],
  ])("accepts %s", (_case, fields) => {
    expect(findings(fields)).toEqual({ problems: [], warnings: [] });
  });

  it.each<[string, object]>([
    [
      'subnets[0].cidrBlocks[0]: 10.0.1.0/24 overlaps subnet "demo-controlplane-subnet" (10.0.0.0/16)',
      subnets(ranged("a", "10.0.1.0/24")),
    ],
    [
      'subnets[1].cidrBlocks[0]: 10.4.0.0/14 overlaps subnet "a" (10.5.1.0/24)',
      subnets(ranged("a", "10.5.1.0/24"), ranged("b", "10.4.0.0/14")),
    ],
    [
      "10.2.0.0/15 is not inside the VNet's",
      network({
        vnet: { cidrBlocks: ["10.0.0.0/16", "10.2.0.0/16"] },
        subnets: [ranged("a", "10.2.0.0/15")],
      }),
    ],
    [
      '10.1.0.0/16, the default for node subnet "demo-node-subnet", is not inside',
      network({ vnet: { cidrBlocks: ["10.0.0.0/16"] } }),
    ],
    [
      "vnet.cidrBlocks[1]: 10.7.0.0/16 overlaps 10.0.0.0/8",
      network({ vnet: { cidrBlocks: ["10.0.0.0/8", "10.7.0.0/16"] } }),
    ],
    ["host bits set; the block that holds it is 10.1.0.0/24", subnets(ranged("a", "10.1.0.7/24"))],
    [
      "10.9.0.0/16 is not inside",
      network({ vnet: { cidrBlocks: ["10.0.0.0/16"] }, subnets: [ranged("a", "10.9.0.0/16")] }),
    ],
    ["use a /29 or larger", subnets(ranged("a", "10.1.0.0/30"))],
    [
      "is not a /64",
      network({
        vnet: { cidrBlocks: ["10.0.0.0/8", "fd00::/48"] },
        subnets: [ranged("a", "10.1.0.0/16", "fd00::/56")],
      }),
    ],
    [
      "has only IPv6",
      network({
        vnet: { cidrBlocks: ["10.0.0.0/8", "fd00::/48"] },
        subnets: [ranged("a", "fd00::/64")],
      }),
    ],
    [
      'subnets[1].name: "A" is already the name of spec.networkSpec.subnets[0] (Azure ignores case)',
      subnets(node("a"), node("A")),
    ],
    ['subnets[0].name: "../b" is not a valid subnet name', subnets(node("../b"))],
    [
      'spec.resourceGroup: "group." is not a valid resource group name',
      { resourceGroup: "group." },
    ],
    ["natGateway.ip.name", subnets(node("a", { natGateway: { name: "n".repeat(78) } }))],
    [
      "subnets[1].role",
      subnets(
        { name: "a", role: "cluster" },
        { name: "b", role: "cluster", id: "/b", cidrBlocks: ["10.9.0.0/16"] },
      ),
    ],
    [
      "subnets[1].natGateway.zones: differs",
      subnets(
        node("a", { natGateway: { name: "n" } }),
        node("b", { natGateway: { name: "n", zones: [1] } }),
      ),
    ],
    ["list at most one", subnets(node("a", { natGateway: { zones: [1, 2] } }))],
    [
      '"pip-demo-apiserver" is already the name',
      subnets(node("a", { natGateway: { ip: { name: "pip-demo-apiserver" } } })),
    ],
    [
      "serviceEndpoints[0].service",
      subnets(node("a", { serviceEndpoints: [{ service: "Storage", locations: ["*"] }] })),
    ],
    ["securityRules[0].priority: 99 is out of range", withRules({ priority: 99 })],
    [
      'securityRules[1].priority: 100 is already the priority of Inbound rule "web"',
      withRules({}, { name: "other" }),
    ],
    [
      "subnets[1].securityGroup.securityRules[0].priority",
      subnets(node("a", rules({})), node("b", rules({ name: "other" }))),
    ],
    [
      "subnets[1].securityGroup.securityRules[0].name",
      subnets(node("a", rules({})), node("b", rules({ priority: 101 }))),
    ],
    ['destinationPorts: "80,443" is not a port', withRules({ destinationPorts: "80,443" })],
    ['destinationPorts: "90-80"', withRules({ destinationPorts: "90-80" })],
    ['sourcePorts: "65536"', withRules({ sourcePorts: 65_536 })],
    ["destinationPorts: is required", withRules({ destinationPorts: undefined })],
    ["source: is required", withRules({ source: undefined })],
    ["source: cannot be set beside sources", withRules({ sources: ["10.0.0.1"] })],
    ['sources[0]: "Internet" is not', withRules({ source: undefined, sources: ["Internet"] })],
    ['destination: "10.0.0/8" is not', withRules({ destination: "10.0.0/8" })],
    ["description: is longer", withRules({ description: "x".repeat(141) })],
    ["Slipway adds for port 22", onControlPlane({ name: "allow_ssh" })],
    [
      "idleTimeoutInMinutes: 31 is out of range",
      network({ apiServerLB: { idleTimeoutInMinutes: 31 } }),
    ],
    [
      "frontendIPsCount: the API server has exactly one",
      network({ apiServerLB: { frontendIPsCount: 2 } }),
    ],
    [
      "privateIP: a Public load balancer",
      network({ apiServerLB: { frontendIPs: [{ privateIP: "10.0.0.9" }] } }),
    ],
    [
      "publicIP.dnsName",
      network({ apiServerLB: { frontendIPs: [{ publicIP: { dnsName: "1.example.com" } }] } }),
    ],
    ["publicIP: an Internal load balancer", internal({ publicIP: { name: "ip" } })],
    ["privateIP: 10.1.0.9 is outside subnet", internal({ privateIP: "10.1.0.9" })],
    ["privateIP: 10.0.0.3 is reserved", internal({ privateIP: "10.0.0.3" })],
    ["nodeOutboundLB.type", network({ nodeOutboundLB: { type: "Internal" } })],
    [
      "is 2, but frontendIPs lists 1",
      network({ nodeOutboundLB: { frontendIPsCount: 2, frontendIPs: [{ name: "own" }] } }),
    ],
    [
      "controlPlaneOutboundLB: is for a private API server",
      network({ controlPlaneOutboundLB: {} }),
    ],
    [
      "privateDNSZoneName: is for a private API server",
      network({ privateDNSZoneName: "a.example" }),
    ],
    ["apiServerLB: has no use", { controlPlaneEnabled: false, ...network({ apiServerLB: {} }) }],
    [
      "[1].port: 9345 is already forwarded",
      ports({ name: "a", port: 9345 }, { name: "b", port: 9345 }),
    ],
    ["the API server's own rule", ports({ name: "lbrulehttps", port: 9345 })],
    ["peerings[1].remoteVnetName", peerings({ remoteVnetName: "hub" }, { remoteVnetName: "HUB" })],
    ["is the cluster's own VNet", peerings({ remoteVnetName: "demo-vnet" })],
    [
      "privateLinkServiceConnections: is required",
      subnets(node("a", { privateEndpoints: [{ name: "store" }] })),
    ],
    [
      "privateIPAddresses[0]: 10.2.0.4 is outside",
      subnets(node("a", { privateEndpoints: [{ ...endpoint, privateIPAddresses: ["10.2.0.4"] }] })),
    ],
    [
      "enableTunneling: needs the Standard",
      { bastionSpec: { azureBastion: { enableTunneling: true } } },
    ],
    ["additionalTags: has 48 tags", { additionalTags: tags(48) }],
    ['additionalTags["a/b"]: is not a valid tag name', { additionalTags: { "a/b": "c" } }],
    ["Azure allows 256", { additionalTags: { a: "x".repeat(257) } }],
    [
      'additionalTags.Team: is the same tag as "team"',
      { additionalTags: { team: "a", Team: "b" } },
    ],
  ])("says %s", (expected, fields) => {
    expect(findings(fields).problems).toEqual([expect.stringContaining(expected)]);
  });

  it("reports every problem at once", () => {
    const fields = {
      resourceGroup: "a b",
      ...subnets(node("a", { cidrBlocks: ["10.0.1.0/24"], ...rules({ priority: 1 }) })),
    };
    expect(findings(fields).problems).toHaveLength(3);
  });

  it.each(["a", "my.cluster.", "x".repeat(45), "x".repeat(200)])(
    "reports the name %s once",
    (name) => {
      const metadata = { name };
      const spec = defaultSpec({ metadata, ...azureClusterSchema.parse({ spec: required }) });
      expect(
        validateCluster({ metadata, spec }).problems.map(({ path }) => formatPath(path)),
      ).toEqual(["metadata.name"]);
    },
  );

  it("warns about an id that names another resource", () => {
    expect(findings(subnets(node("a", { id: "/subnets/b" }))).warnings).toEqual([
      expect.stringContaining('subnets[0].id: does not end in "a"'),
    ]);
  });

  it("warns when declaring a node subnet drops the default one", () => {
    expect(findings(subnets(node("a")), defaulted()).warnings).toEqual([
      expect.stringContaining('"demo-node-subnet" is no longer part'),
    ]);
  });

  it("checks 3,000 subnets with rules in a few seconds at most", { timeout: 10_000 }, () => {
    const many = Array.from({ length: 3000 }, (_, i) =>
      node(`s${i}`, {
        cidrBlocks: [`10.${1 + (i >> 8)}.${i % 256}.0/24`],
        ...rules({}, { name: "b", priority: 101 }),
      }),
    );
    const fields = network({ subnets: [...many.slice(1), { role: "control-plane" }] });
    expect(findings(fields, defaulted(fields)).problems).toEqual([]);
  });
});
