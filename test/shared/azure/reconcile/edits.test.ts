import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster, cluster } from "../../../support/manifests.ts";
import {
  addGroup,
  addMachine,
  applied,
  built,
  demo,
  messages,
  reconciled,
  shapeOf,
} from "./scenes.ts";

const rule = { name: "web", protocol: "Tcp", priority: 300, source: "*", destinationPorts: "80" };
const first = {
  role: "node",
  name: "a",
  cidrBlocks: ["10.1.0.0/16"],
  natGateway: { name: "nat-a" },
};
const second = {
  role: "node",
  name: "b",
  cidrBlocks: ["10.2.0.0/16"],
  natGateway: { name: "nat-b" },
};

const network = (networkSpec: object) => ({ networkSpec });
const subnets = (...list: object[]) => network({ subnets: [{ role: "control-plane" }, ...list] });
const nodes = (fields: object) => subnets({ ...first, ...fields });
const rules = (...securityRules: object[]) => nodes({ securityGroup: { securityRules } });
const ruleWith = (fields: object) => [rules(rule), rules({ ...rule, ...fields })] as const;
const ranges = (...cidrBlocks: string[]) => network({ vnet: { cidrBlocks } });
const ports = (...additionalAPIServerLBPorts: object[]) => network({ additionalAPIServerLBPorts });
const outbound = (nodeOutboundLB: object) => network({ nodeOutboundLB });
const outboundNamed = (name: string) => outbound({ name, backendPool: { name: "nodes" } });
const endpoint = (service: string, ...locations: string[]) =>
  nodes({ serviceEndpoints: [{ service, locations }] });
const natAddress = (ip: object) => nodes({ natGateway: { name: "nat-a", ip } });
const dns = (label: string) => natAddress({ dnsName: `${label}.westeurope.cloudapp.azure.com` });

const EDITS: [string, object, object][] = [
  ["a tag added", {}, { additionalTags: { team: "net" } }],
  ["a tag changed", { additionalTags: { team: "net" } }, { additionalTags: { team: "Net" } }],
  ["a tag removed", { additionalTags: { team: "net" } }, {}],
  ["a rule added", rules(), rules(rule)],
  ["a rule removed", rules(rule), rules()],
  ["a rule renamed", ...ruleWith({ name: "http" })],
  ["a rule's description", ...ruleWith({ description: "Web" })],
  ["a rule's description removed", rules({ ...rule, description: "Web" }), rules(rule)],
  ["a rule's protocol", ...ruleWith({ protocol: "Udp" })],
  ["a rule's direction", ...ruleWith({ direction: "Outbound" })],
  ["a rule's action", ...ruleWith({ action: "Deny" })],
  ["a rule's priority", ...ruleWith({ priority: 301 })],
  ["a rule's source", ...ruleWith({ source: "10.9.0.0/16" })],
  ["a rule's sources", ...ruleWith({ source: undefined, sources: ["10.8.0.0/16", "10.9.0.0/16"] })],
  ["a rule's source ports", ...ruleWith({ sourcePorts: "1000-2000" })],
  ["a rule's destination", ...ruleWith({ destination: "10.1.0.4" })],
  ["a rule's destination ports", ...ruleWith({ destinationPorts: "8080" })],
  ["a range added", ranges("10.0.0.0/8"), ranges("10.0.0.0/8", "172.16.0.0/16")],
  ["a range removed", ranges("10.0.0.0/8", "172.16.0.0/16"), ranges("10.0.0.0/8")],
  ["a range narrowed", ranges("10.0.0.0/8"), ranges("10.0.0.0/12")],
  ["a subnet added", subnets(first), subnets(first, second)],
  ["a subnet removed", subnets(first, second), subnets(first)],
  ["a subnet renamed", subnets(first), nodes({ name: "c" })],
  [
    "a subnet removed with its security group and route table",
    subnets(first, { ...second, securityGroup: { name: "nsg-b" }, routeTable: { name: "rt-b" } }),
    subnets(first),
  ],
  [
    "a subnet removed with its range",
    network({
      ...subnets(first, second).networkSpec,
      vnet: { cidrBlocks: ["10.0.0.0/15", "10.2.0.0/16"] },
    }),
    network({ ...subnets(first).networkSpec, vnet: { cidrBlocks: ["10.0.0.0/15"] } }),
  ],
  ["a service endpoint added", nodes({}), endpoint("Microsoft.Storage", "westeurope")],
  ["a service endpoint removed", endpoint("Microsoft.Storage", "westeurope"), nodes({})],
  [
    "a service endpoint's regions",
    endpoint("Microsoft.Storage", "westeurope"),
    endpoint("Microsoft.Storage", "westeurope", "northeurope"),
  ],
  [
    "a NAT gateway added",
    network({ subnets: [{ role: "control-plane" }] }),
    network({ subnets: [{ role: "control-plane", natGateway: { name: "cp-nat" } }] }),
  ],
  ["a NAT gateway's address replaced", natAddress({ name: "one" }), natAddress({ name: "two" })],
  ["a DNS name added", natAddress({}), dns("egress")],
  ["a DNS name changed", dns("egress"), dns("way-out")],
  ["a DNS name removed", dns("egress"), natAddress({})],
  ["a port added", ports(), ports({ name: "rke", port: 9345 })],
  ["a port changed", ports({ name: "rke", port: 9345 }), ports({ name: "rke", port: 9346 })],
  ["a port removed", ports({ name: "rke", port: 9345 }), ports()],
  ["the API pool renamed", {}, network({ apiServerLB: { backendPool: { name: "masters" } } })],
  ["the API frontend renamed", {}, network({ apiServerLB: { frontendIPs: [{ name: "front" }] } })],
  ["an outbound load balancer added", network({}), outbound({ frontendIPsCount: 1 })],
  ["an outbound load balancer removed", outbound({ frontendIPsCount: 1 }), network({})],
  ["an outbound load balancer renamed", outboundNamed("one"), outboundNamed("two")],
  ["more outbound addresses", outbound({ frontendIPsCount: 2 }), outbound({ frontendIPsCount: 3 })],
  [
    "fewer outbound addresses",
    outbound({ frontendIPsCount: 3 }),
    outbound({ frontendIPsCount: 2 }),
  ],
  ["an idle timeout", outbound({ idleTimeoutInMinutes: 4 }), outbound({ idleTimeoutInMinutes: 9 })],
];

describe("an edit of the spec", () => {
  it.each(EDITS)("ends where a new cluster would: %s", async (_, before, after) => {
    const edited = azureCluster("demo", after);
    const world = await built(azureCluster("demo", before));

    expect(await applied(world, edited)).not.toEqual([]);

    expect(await world.api.condition(demo)).toMatchObject({ status: "True" });
    expect(shapeOf(world)).toEqual(shapeOf(await built(edited)));
    expect((await world.api.events(demo)).filter(({ type }) => type === "Warning")).toEqual([]);
    expect(await reconciled(world)).toEqual([]);
  });

  it("writes only what it concerns, and says what differed", async () => {
    const world = await built(azureCluster("demo", rules(rule)));

    const writes = await applied(world, azureCluster("demo", rules({ ...rule, priority: 301 })));

    expect(writes).toEqual(["PUT demo-node-nsg"]);
    expect(await messages(world, "Updated")).toEqual([
      "security group demo-node-nsg had securityRules[web].priority 300 instead of 301",
    ]);
  });

  it("of the Cluster moves the API port behind the same endpoint", async () => {
    const world = await built(cluster(), demo);

    await applied(world, cluster("demo", { clusterNetwork: { apiServerPort: 8443 } }));

    expect(world.portal.find("demo-public-lb").properties).toMatchObject({
      probes: [{ properties: { port: 8443 } }],
      loadBalancingRules: [{ properties: { frontendPort: 6443, backendPort: 8443 } }],
    });
  });

  it("that only a replacement could follow is reported until it is taken back", async () => {
    const zonal = (zone: string) =>
      azureCluster("demo", nodes({ natGateway: { name: "nat-a", zones: [zone] } }));
    const world = await built(zonal("1"));

    expect(await applied(world, zonal("2"))).toEqual([]);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await world.api.condition(demo, "InSync")).toMatchObject({
      status: "False",
      reason: "ReplacementRequired",
      message: expect.stringContaining('NAT gateway nat-a has zones ["1"] instead of ["2"]'),
    });

    await applied(world, zonal("1"));
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();
  });

  it("that removes a subnet in use names the machine, and goes on once it has left", async () => {
    const world = await built(azureCluster("demo", subnets(first, second)));
    await addGroup(world, "machines");
    await addMachine(world, "machines", "b");

    await world.api.apply(azureCluster("demo", subnets(first)));
    await world.pass(MINUTE);
    expect((await world.api.condition(demo))?.message).toMatch(/vm-nic/i);
    expect(world.portal.find("b").properties.natGateway).toBeDefined();

    await world.portal.delete("vm-nic");
    await world.until(() => world.api.isReady(demo));
    expect(world.portal.names()).not.toContain("b");
    expect(world.portal.names()).not.toContain("nat-b");
  });

  it("that renames a pool keeps the old one until its members have left", async () => {
    const world = await built(demo);
    const pools = () => world.portal.find("demo-public-lb").properties.backendAddressPools;
    await addMachine(world, "demo", "demo-controlplane-subnet", pools()[0].id);

    await applied(
      world,
      azureCluster("demo", network({ apiServerLB: { backendPool: { name: "new" } } })),
    );
    expect(pools()).toHaveLength(2);

    await world.portal.delete("vm-nic");
    await reconciled(world);
    expect(pools()).toMatchObject([{ name: "new" }]);
  });
});
