import { describe, expect, it } from "vitest";
import { valueAt } from "../../../../shared/model/json/json-values.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { networkId } from "../../../support/manifests.ts";
import {
  addMachine,
  armRule,
  built,
  demo,
  location,
  messages,
  reconciled,
  shapeOf,
} from "./scenes.ts";

const NSG = "demo-controlplane-nsg";
const LB = "demo-public-lb";
const SUBNET = "demo-node-subnet";
const TAGGED = [
  "demo-vnet",
  NSG,
  "demo-node-routetable",
  "pip-demo-apiserver",
  "demo-node-natgw",
  LB,
];

/** A resource, the list whose first entry is changed (if any), and the properties put there. */
const DRIFTS: [string, string, Record<string, unknown>][] = [
  ["demo-vnet", "", { addressSpace: { addressPrefixes: ["10.0.0.0/12"] } }],
  ["demo-vnet", "", { addressSpace: { addressPrefixes: ["10.0.0.0/8", "172.16.0.0/16"] } }],
  [NSG, "", { securityRules: [] }],
  [NSG, "securityRules", { description: "allow ssh" }],
  [NSG, "securityRules", { protocol: "*" }],
  [NSG, "securityRules", { access: "Deny" }],
  [NSG, "securityRules", { direction: "Outbound" }],
  [NSG, "securityRules", { priority: 100 }],
  [NSG, "securityRules", { sourceAddressPrefix: "Internet" }],
  [NSG, "securityRules", { sourceAddressPrefixes: ["10.0.0.1"], sourceAddressPrefix: undefined }],
  [NSG, "securityRules", { sourcePortRange: "1" }],
  [NSG, "securityRules", { destinationAddressPrefix: "10.0.0.1" }],
  [NSG, "securityRules", { destinationPortRange: "23" }],
  [NSG, "securityRules", { destinationPortRanges: ["22", "23"], destinationPortRange: undefined }],
  ["pip-demo-apiserver", "", { dnsSettings: { domainNameLabel: "other" } }],
  ["pip-demo-apiserver", "", { dnsSettings: undefined }],
  ["demo-node-natgw", "", { publicIpAddresses: [] }],
  [SUBNET, "", { addressPrefix: "10.1.0.0/24" }],
  [SUBNET, "", { networkSecurityGroup: undefined }],
  [SUBNET, "", { networkSecurityGroup: { id: networkId("demo", `networkSecurityGroups/${NSG}`) } }],
  [SUBNET, "", { routeTable: undefined }],
  [SUBNET, "", { natGateway: undefined }],
  [LB, "", { loadBalancingRules: [] }],
  [LB, "", { outboundRules: [] }],
  [LB, "probes", { port: 1 }],
  [LB, "probes", { protocol: "Http" }],
  [LB, "probes", { requestPath: "/Readyz" }],
  [LB, "probes", { intervalInSeconds: 60 }],
  [LB, "probes", { probeThreshold: 3 }],
  [LB, "loadBalancingRules", { protocol: "Udp" }],
  [LB, "loadBalancingRules", { frontendPort: 443 }],
  [LB, "loadBalancingRules", { backendPort: 443 }],
  [LB, "loadBalancingRules", { idleTimeoutInMinutes: 30 }],
  [LB, "loadBalancingRules", { enableFloatingIP: true }],
  [LB, "loadBalancingRules", { loadDistribution: "SourceIP" }],
  [LB, "loadBalancingRules", { probe: undefined }],
  [LB, "outboundRules", { protocol: "Tcp" }],
  [LB, "outboundRules", { idleTimeoutInMinutes: 30 }],
];

describe("a change by hand", () => {
  it.each(DRIFTS)("is undone in one write, with an Event: %s %s %j", async (name, list, fields) => {
    const world = await built(demo);
    const before = shapeOf(world);
    await world.portal.edit(name, (body) => {
      Object.assign((list ? body.properties[list][0] : body).properties, fields);
    });

    expect(await reconciled(world)).toEqual([`PUT ${name}`]);

    expect(shapeOf(world)).toEqual(before);
    expect(await messages(world, "DriftRepaired")).toEqual([
      expect.stringMatching(`${name} had .*${Object.keys(fields)[0]}`),
    ]);
  });

  it.each(["demo", ...TAGGED])("that strips the tags of %s is undone", async (name) => {
    const world = await built(demo);
    const before = shapeOf(world);
    await world.portal.edit(name, (body) => (body.tags = {}));

    expect(await reconciled(world)).toHaveLength(1);
    expect(shapeOf(world)).toEqual(before);
  });

  it("is found by the resync", async () => {
    const world = await built(demo);
    await world.portal.edit(NSG, (body) => (body.properties.securityRules = []));

    await world.pass(11 * MINUTE);

    expect(valueAt(world.portal.find(NSG), "properties.securityRules")).toHaveLength(2);
  });

  it("that renumbers a subnet is only reported once machines are in it", async () => {
    const world = await built(demo);
    await world.portal.edit(SUBNET, (body) => (body.properties.addressPrefix = "10.1.0.0/24"));
    await addMachine(world, "demo", SUBNET);

    expect(await reconciled(world)).toEqual([]);
    await reconciled(world);

    expect(await world.api.isReady(demo)).toBe(true);
    expect((await world.api.condition(demo, "InSync"))?.reason).toBe("ReplacementRequired");
    const events = await world.api.events(demo);
    expect(events.filter(({ type }) => type === "Warning")).toMatchObject([
      { reason: "ReplacementRequired", count: 1, message: expect.stringContaining("10.1.0.0/24") },
    ]);
  });

  it("between our read and our write survives, as does the one before", async () => {
    const world = await built(demo);
    await world.portal.edit(NSG, (body) => (body.properties.securityRules = [armRule("one", 100)]));
    world.intercept = async ({ target, writes }, proceed) => {
      if (target !== "arm" || !writes) return proceed();
      world.intercept = (_, next) => next();
      const body = world.portal.find(NSG);
      body.properties.securityRules.push(armRule("two", 101));
      await world.portal.request("PUT", body.id, body);
      return proceed();
    };

    await reconciled(world);

    expect(world.requestsSince().filter(({ status }) => status === 412)).toHaveLength(1);
    expect(world.portal.find(NSG).properties.securityRules).toMatchObject(
      ["one", "two", "allow_ssh", "allow_apiserver"].map((name) => ({ name })),
    );
  });
});

describe("a resource", () => {
  it.each([
    [[LB]],
    [[SUBNET]],
    [["demo-vnet"]],
    [[LB, "pip-demo-apiserver"]],
    [[SUBNET, "demo-node-nsg"]],
    [[SUBNET, "demo-node-natgw", "pip-demo-node-natgw"]],
    [["demo-vnet", "demo-node-routetable"]],
    [["demo"]],
  ])("that is deleted by hand is made again: %j", async (names) => {
    const world = await built(demo);
    const before = shapeOf(world);
    await world.api.annotate(demo, { "cluster.x-k8s.io/paused": "" });
    for (const name of names) await world.portal.delete(name);

    await world.api.annotate(demo, { "cluster.x-k8s.io/paused": null });
    await world.settle();

    expect(shapeOf(world)).toEqual(before);
    expect(await world.api.isReady(demo)).toBe(true);
    const repairs = (await messages(world, "DriftRepaired")).join();
    for (const name of names) expect(repairs).toContain(` ${name} had been deleted`);
    expect((await world.api.events(demo)).filter(({ type }) => type === "Warning")).toEqual([]);
  });

  it.each([...TAGGED, SUBNET])("that is left Failed is written again: %s", async (name) => {
    const world = await built(demo);
    const before = shapeOf(world);
    world.azure.addFault({ kind: "failOperation" });
    await world.portal.edit(name, () => {});
    expect(world.portal.find(name).properties.provisioningState).toBe("Failed");

    expect(await reconciled(world)).toEqual([`PUT ${name}`]);

    expect(shapeOf(world)).toEqual(before);
    expect(await messages(world, "DriftRepaired")).toEqual([expect.stringContaining("Failed")]);
  });

  it("that someone replaces with their own of the same name is no longer ours", async () => {
    const world = await built(demo);
    const { id } = world.portal.find(LB);
    await world.portal.delete(LB);
    await world.portal.put(id, { location, sku: { name: "Standard" } });

    expect(await reconciled(world)).toEqual([]);
    expect((await world.api.condition(demo))?.reason).toBe("NotOwned");
  });
});

describe("a converged cluster", () => {
  it("is read once per resource, with its subnets in the VNet, and never written", async () => {
    const world = await built(demo);
    const events = await world.api.events(demo);
    const mark = world.requestsSince().length;

    expect(await reconciled(world)).toEqual([]);

    const read = world.requestsSince(mark).map(({ path }) => path.split("/").at(-1)!);
    expect(read.sort()).toEqual(world.portal.names().filter((name) => !name.endsWith("-subnet")));
    expect(await world.api.events(demo)).toEqual(events);
  });
});
