import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { azureClusterSchema } from "../../../shared/jobs/azure-cluster/schema.ts";
import { renderAzureJson } from "../../../shared/jobs/machines/azure-machine/azure-json.ts";
import { connect } from "../../../shared/jobs/azure-cluster/source.ts";
import { CLOUDS } from "../../../shared/azure/client/clouds.ts";
import { azureCluster, cluster, groupId, identity, networkId } from "../../support/manifests.ts";
import type { World } from "../../support/world.ts";
import { defaulted } from "../jobs/azure-cluster/clusters.ts";
import { addFar, addHub, applied, built, demo, HUB, STORE } from "../azure/reconcile/scenes.ts";
import {
  beforeAndAfter,
  expectEffect,
  fieldsOf,
  namesField,
  type Trial,
  trialFor,
} from "./walk.ts";

const NETWORK = "spec.networkSpec";
const SUBNET = `${NETWORK}.subnets.0`;
const ipTags = [{ type: "RoutingPreference", tag: "Internet" }];
const frontendIPs = [{ publicIP: { ipTags } }];

/** A subnet with one of everything, so that any field can be set in it. */
function subnet(name: string, range: string) {
  const rule = {
    name: "rule",
    protocol: "Tcp",
    priority: 300,
    source: "*",
    destinationPorts: "80",
  };
  const privateLinkServiceConnections = [{ privateLinkServiceID: STORE }];
  return {
    cidrBlocks: [range],
    securityGroup: { name: `${name}-group`, securityRules: [rule] },
    routeTable: { name: `${name}-table` },
    natGateway: { name: `${name}-gateway`, ip: { ipTags } },
    serviceEndpoints: [{ service: "Microsoft.Storage", locations: ["*"] }],
    privateEndpoints: [{ name: `${name}-endpoint`, privateLinkServiceConnections }],
  };
}

function clusterIn(vnet: object, nodes = { name: "nodes", range: "10.5.0.0/16" }) {
  const networkSpec = {
    vnet: { ...vnet, peerings: [{ resourceGroup: "far", remoteVnetName: "far-vnet" }] },
    subnets: [
      { name: nodes.name, role: "node", ...subnet("nodes", nodes.range) },
      {
        name: "control",
        role: "control-plane",
        cidrBlocks: ["10.6.0.0/16"],
        routeTable: { name: "control" },
      },
    ],
    apiServerLB: { frontendIPs },
    nodeOutboundLB: { frontendIPs },
    additionalAPIServerLBPorts: [{ name: "extra", port: 9345 }],
  };
  const azureBastion = {
    sku: "Standard",
    subnet: subnet("bastion", "10.7.0.0/26"),
    publicIP: { ipTags },
  };
  const spec = { networkSpec, bastionSpec: { azureBastion } };
  // No two places may share an object, or setting a field in one would set it in both.
  return JSON.parse(JSON.stringify(azureCluster("demo", spec)));
}

const PRIVATE = {
  [`${NETWORK}.apiServerLB`]: { type: "Internal", frontendIPs: [{ privateIP: "10.6.0.10" }] },
  [`${NETWORK}.controlPlaneOutboundLB`]: { frontendIPs },
};
const refused = (value: unknown): Trial => ({ value, effect: "refusal" });
const storedOnly = (value: unknown): Trial => ({ value, effect: "warning" });
const byId = (value: string): Trial => ({ value, given: { ".name": undefined } });

/** Each applies to the fields whose path ends with its key. */
const TRIALS: Record<string, Trial> = {
  name: { value: "another" },
  resourceGroup: { value: "another" },
  location: { value: "northeurope" },
  subscriptionID: { value: "00000000-0000-4000-8000-000000000009" },
  "extendedLocation.name": { value: "another", given: { ".name": "edge", ".type": "EdgeZone" } },
  "extendedLocation.type": refused("Custom"),
  additionalTags: { value: { team: "a" } },
  tags: storedOnly({ team: "a" }),
  controlPlaneEnabled: {
    value: false,
    given: { [`${NETWORK}.apiServerLB`]: undefined, [`${NETWORK}.additionalAPIServerLBPorts`]: [] },
  },
  port: { value: 443 },

  "identityRef.kind": refused("Secret"),
  "identityRef.name": { value: "another", effect: { error: "default/another does not exist" } },
  "identityRef.namespace": { value: "another", effect: { error: "another/identity does not" } },
  "identityRef.apiVersion": storedOnly("example.com/v1"),
  "identityRef.uid": storedOnly("a"),
  "identityRef.resourceVersion": storedOnly("1"),
  "identityRef.fieldPath": storedOnly("spec"),

  "vnet.id": {
    value: networkId("another", "virtualNetworks/another"),
    given: { ".name": undefined, ".resourceGroup": undefined },
  },
  remoteVnetName: { value: "another" },
  allowForwardedTraffic: { value: true },
  allowGatewayTransit: { value: true },
  allowVirtualNetworkAccess: { value: false },
  useRemoteGateways: { value: true },

  "subnets.0.role": { value: "cluster" },
  "subnets.0.cidrBlocks": { value: ["10.5.0.0/17"] },
  "securityGroup.id": byId(networkId("far", "networkSecurityGroups/another")),
  "routeTable.id": byId(networkId("far", "routeTables/another")),
  "natGateway.id": byId(networkId("far", "natGateways/another")),
  description: { value: "Why" },
  protocol: { value: "Udp" },
  direction: { value: "Outbound" },
  action: { value: "Deny" },
  priority: { value: 301 },
  source: { value: "10.0.0.1" },
  sources: { value: ["10.0.0.1"], given: { ".source": undefined, ".sources": ["10.0.0.2"] } },
  sourcePorts: { value: "81" },
  destination: { value: "10.0.0.1" },
  destinationPorts: { value: "81" },
  zones: { value: ["2"] },
  dnsName: { value: "another.westeurope.cloudapp.azure.com" },
  "ipTags.0.type": { value: "FirstPartyUsage" },
  "ipTags.0.tag": { value: "SQL" },
  service: { value: "Microsoft.Sql" },
  locations: { value: ["westeurope"] },
  privateLinkServiceID: { value: `${STORE}2` },
  groupIDs: { value: ["blob"] },
  requestMessage: { value: "Please" },
  customNetworkInterfaceName: { value: "another" },
  privateIPAddresses: { value: ["10.5.0.10"] },
  applicationSecurityGroups: {
    value: [`${groupId("far")}/providers/Microsoft.Network/applicationSecurityGroups/a`],
  },
  manualApproval: { value: true },

  id: byId(networkId("demo", "loadBalancers/another")),
  type: refused("Internal"),
  sku: refused("Basic"),
  idleTimeoutInMinutes: { value: 10 },
  availabilityZones: { value: ["2"] },
  frontendIPsCount: { value: 2, given: { ".frontendIPs": undefined } },
  privateIP: refused("10.6.0.11"),
  "apiServerLB.type": {
    value: "Internal",
    given: {
      ".frontendIPs": [],
      [`${NETWORK}.subnets.1.cidrBlocks`]: ["10.0.0.0/16"],
      [`${NETWORK}.subnets.1.name`]: "masters",
    },
  },
  "apiServerLB.frontendIPsCount": refused(2),
  "apiServerLB.frontendIPs.0.privateIP": { value: "10.6.0.11", given: PRIVATE },
  privateDNSZone: { value: "None", given: PRIVATE },
  privateDNSZoneName: { value: "example.internal", given: PRIVATE },
  privateDNSZoneResourceGroup: { value: "far", given: PRIVATE },

  "azureBastion.sku": { value: "Basic" },
  enableTunneling: { value: true },
  "subnet.id": refused(`${HUB}/subnets/another`),
  "subnet.name": refused("another"),
  "subnet.role": refused("node"),
  "subnet.cidrBlocks": { value: ["10.7.0.0/25"] },
  "subnet.privateEndpoints.0.privateIPAddresses": { value: ["10.7.0.10"] },
};

/** These show in no request body, and have tests of their own below. */
const TESTED_APART = [
  "spec.azureEnvironment",
  "spec.controlPlaneEndpoint.host",
  "spec.failureDomains.1.controlPlane",
  "spec.failureDomains.1.attributes",
];
const OVERRIDES = "spec.cloudProviderConfigOverrides";
const FIELDS = fieldsOf(azureClusterSchema).filter(
  (field) => !TESTED_APART.includes(field) && !field.startsWith(OVERRIDES),
);

function trialOf(field: string, own: Record<string, Trial>): Trial {
  const trial = trialFor({ ...TRIALS, ...own }, field);
  const needsPrivate = field.includes("controlPlaneOutboundLB");
  return needsPrivate ? { ...trial, given: { ...PRIVATE, ...trial.given } } : trial;
}

let world: World;

beforeAll(async () => {
  world = await built();
  await addHub(world);
  await addFar(world);
});

// ARM's budget of reads refills with time.
beforeEach(() => world.pass(2000));

const HUB_VNET = { name: "hub-vnet", resourceGroup: "hub" };

describe.each([
  { where: "a VNet of its own", vnet: {}, id: networkId("demo", "virtualNetworks/demo-vnet") },
  { where: "someone else's VNet", vnet: HUB_VNET, id: HUB },
])("an AzureCluster in $where", ({ vnet, id }) => {
  const object = clusterIn(vnet);
  const own = {
    "subnets.0.id": byId(`${id}/subnets/another`),
    "vnet.cidrBlocks": { value: ["10.0.0.0/9"] },
  };

  it.each(FIELDS)("does not ignore %s", async (field) => {
    const trial = trialOf(field, own);
    if (id !== HUB || field !== `${NETWORK}.vnet.cidrBlocks`) {
      return expectEffect(world, object, field, trial);
    }
    const { warnings } = await world.api.plan(beforeAndAfter(object, field, trial)[1]);
    expect(warnings.join()).toContain("cidrBlocks (10.0.0.0/9) is ignored");
  });
});

describe("a subnet that is only used", () => {
  const object = clusterIn(HUB_VNET, { name: "workers", range: "10.1.0.0/16" });
  const own = {
    cidrBlocks: { value: ["10.1.0.0/17"] },
    privateIPAddresses: { value: ["10.1.0.10"] },
  };
  const fields = FIELDS.filter(
    (field) => field.startsWith(SUBNET) && !/subnets\.0\.(id|name|role)$/.test(field),
  );

  it.each(fields)("has %s acted on or named", async (field) => {
    const trial = trialOf(field, own);
    const [, part] = field.slice(SUBNET.length).split(".");
    if (part === "privateEndpoints" || trial.effect)
      return expectEffect(world, object, field, trial);
    const { warnings } = await world.api.plan(beforeAndAfter(object, field, trial)[1]);
    const named = /securityGroup\.securityRules|natGateway\.(ip|zones)/.exec(field)?.[0] ?? part;
    expect(warnings).toContainEqual(expect.stringMatching(`subnet workers: .*${named}`));
  });
});

describe("what is in no request body", () => {
  it("chooses the cloud", async () => {
    const spec = defaulted({ azureEnvironment: "AzureChinaCloud" });
    const services = { azure: { connect: ({ cloud }) => cloud } };
    const objects = { get: async () => identity() };
    const cloud = await connect({ object: { ...demo, spec }, objects, services });
    expect(cloud).toBe(CLOUDS.AzureChinaCloud);
  });

  it.each(fieldsOf(azureClusterSchema).filter((field) => field.startsWith(OVERRIDES)))(
    "puts %s in the cloud provider's azure.json",
    (field) => {
      const given = { [`${OVERRIDES}.rateLimits`]: [{ name: "diskRateLimit" }] };
      const value = field.endsWith("name") ? "routeRateLimit" : /Limit$|Backoff$/.test(field) || 1;
      const [before, after] = beforeAndAfter(demo, field, { value, given }).map(({ spec }) =>
        renderAzureJson({}, { ...spec, networkSpec: defaulted({}).networkSpec }, {}, []),
      );
      expect(after).not.toBe(before);
    },
  );

  it("reaches the status and the Cluster", async () => {
    const failureDomains = { 1: { controlPlane: false, attributes: { rack: "a" } } };
    const spec = { failureDomains, controlPlaneEndpoint: { host: "api.example.com" } };
    const fresh = await built(cluster(), azureCluster("demo", spec));

    expect((await fresh.api.get(demo)).status.failureDomains).toMatchObject(failureDomains);
    expect((await fresh.api.get(cluster())).spec.controlPlaneEndpoint.host).toBe("api.example.com");
    expect(await applied(fresh, azureCluster("demo", spec))).toEqual([]);
  });

  it.each([
    ["spec.failureDomains", { failureDomains: { 7: {} } }],
    [
      "spec.failureDomains",
      { failureDomains: { 1: {} }, extendedLocation: { name: "edge", type: "EdgeZone" } },
    ],
    [
      `${NETWORK}.privateDNSZoneResourceGroup`,
      {
        networkSpec: {
          apiServerLB: { type: "Internal" },
          privateDNSZone: "None",
          privateDNSZoneResourceGroup: "far",
        },
      },
    ],
    [
      `${NETWORK}.nodeOutboundLB.idleTimeoutInMinutes`,
      { networkSpec: { nodeOutboundLB: { frontendIPsCount: 0, idleTimeoutInMinutes: 10 } } },
    ],
  ])("is named where other fields leave %s without effect", async (field, spec) => {
    expect((await world.api.plan(azureCluster("demo", spec))).warnings).toSatisfy(
      namesField(field),
    );
  });
});
