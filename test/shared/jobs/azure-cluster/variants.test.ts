import { describe, expect, it } from "vitest";
import { azureCluster } from "../../../support/manifests.ts";
import { applied, built, deleted, demo, reconciled } from "../../azure/reconcile/scenes.ts";
import { findings, network, node, subnets } from "./clusters.ts";

const extendedLocation = { name: "microsoftlosangeles1", type: "EdgeZone" };
const dualStack = { cidrBlocks: ["10.0.0.0/16", "fd00:0:0:1::/64"], name: "all", role: "cluster" };
const vnet = { cidrBlocks: ["10.0.0.0/8", "fd00::/48"] };
const storage = { service: "Microsoft.Storage", locations: ["westeurope"] };
const apiServerLB = { type: "Internal", availabilityZones: ["2"] };
const named = (...names: string[]) => names.map((name) => ({ name }));
const without = (field: string) => expect.not.objectContaining({ [field]: expect.anything() });
const fqdn = (suffix: string) => ({
  properties: { dnsSettings: { fqdn: expect.stringContaining(suffix) } },
});

/** A spec, and what some of its resources then look like. Undefined means that there is none. */
const VARIANTS: [string, object, Record<string, object | undefined>][] = [
  [
    "one dual-stack subnet for everything",
    network({ vnet, subnets: [dualStack] }),
    {
      all: { properties: { addressPrefixes: dualStack.cidrBlocks } },
      "pip-demo-node-outbound": {},
      "demo-node-subnet": undefined,
    },
  ],
  [
    "no control plane",
    { controlPlaneEnabled: false },
    { "demo-node-subnet": {}, "demo-public-lb": undefined, "demo-controlplane-subnet": undefined },
  ],
  [
    "outbound load balancers and a zonal Internal API server",
    network({
      apiServerLB,
      controlPlaneOutboundLB: {},
      nodeOutboundLB: { name: "out", frontendIPsCount: 2 },
    }),
    {
      "demo-internal-lb": { properties: { frontendIPConfigurations: [{ zones: ["2"] }] } },
      "demo-outbound-lb": { properties: { outboundRules: named("OutboundNATAllProtocols") } },
      out: { properties: { frontendIPConfigurations: named("out-frontEnd-1", "out-frontEnd-2") } },
      "pip-demo-apiserver": undefined,
    },
  ],
  [
    "another port and a service endpoint",
    network({
      additionalAPIServerLBPorts: [{ name: "rke2", port: 9345 }],
      subnets: [node("nodes", { serviceEndpoints: [storage] })],
    }),
    {
      "demo-public-lb": { properties: { loadBalancingRules: named("LBRuleHTTPS", "rke2") } },
      nodes: { properties: { serviceEndpoints: [storage] } },
    },
  ],
  [
    "a region with no zones",
    { location: "westcentralus" },
    { "pip-demo-apiserver": without("zones") },
  ],
  [
    "an edge zone",
    { location: "westus", extendedLocation },
    {
      "demo-public-lb": { extendedLocation },
      "pip-demo-node-natgw": without("extendedLocation"),
    },
  ],
  [
    "the US Government cloud",
    { azureEnvironment: "AzureUSGovernmentCloud", location: "usgovvirginia" },
    { "pip-demo-apiserver": fqdn(".usgovvirginia.cloudapp.usgovcloudapi.net") },
  ],
  [
    "the China cloud",
    { azureEnvironment: "AzureChinaCloud", location: "chinanorth3" },
    { "pip-demo-apiserver": fqdn(".chinanorth3.cloudapp.chinacloudapi.cn") },
  ],
];

it.each(VARIANTS)("a network with %s is built, rests, and goes", async (_, spec, expected) => {
  const world = await built(azureCluster("demo", spec));

  expect(await world.api.condition(demo)).toMatchObject({ status: "True" });
  expect(
    Object.fromEntries(Object.keys(expected).map((name) => [name, world.portal.find(name)])),
  ).toMatchObject(expected);
  expect(await reconciled(world)).toEqual([]);
  expect(await world.api.condition(demo, "InSync")).toBeUndefined();

  await deleted(world);
  expect(world.portal.names()).toEqual([]);
});

describe("what Azure would refuse later is named first:", () => {
  it("an additional port that is the API server's", async () => {
    const world = await built();
    const ports = network({ additionalAPIServerLBPorts: [{ name: "again", port: 6443 }] });

    expect(await applied(world, azureCluster("demo", ports))).toEqual([]);
    expect(await world.api.condition(demo)).toMatchObject({ reason: "PortConflict" });

    await applied(world, demo);
    expect(await world.api.isReady(demo)).toBe(true);
  });

  it.each([
    [
      "an IPv6 address for the API server",
      "privateIP: fd00:0:0:1::10 is IPv6",
      network({
        vnet,
        subnets: [dualStack],
        apiServerLB: { type: "Internal", frontendIPs: [{ privateIP: "fd00:0:0:1::10" }] },
      }),
    ],
    [
      "two DNS links of one name",
      'would both be "demo-vnet-link"',
      network({
        apiServerLB,
        vnet: { peerings: [{ resourceGroup: "far", remoteVnetName: "demo-vnet" }] },
      }),
    ],
    [
      "an endpoint with nothing to connect to",
      "privateLinkServiceConnections: is required",
      subnets(node("a", { privateEndpoints: [{ name: "files" }] })),
    ],
  ])("%s", (_, text, fields) => {
    expect(findings(fields).problems).toEqual([expect.stringContaining(text)]);
  });
});
