import { describe, expect, it } from "vitest";
import { azureCluster, networkId } from "../../../support/manifests.ts";
import {
  addHub,
  applied,
  armRule,
  built,
  deleted,
  demo,
  inHub,
  location,
  messages,
  reconciled,
  shapeOf,
} from "../../azure/reconcile/scenes.ts";
import { findings, network, node, subnets } from "./clusters.ts";
import { CORP_NAT, manifestsIn, rulesIn, tern, withCorp } from "./corp.ts";

const rule = { name: "mine", protocol: "Tcp", priority: 300, source: "10.0.0.0/8" };

function controlPlane(...securityRules: object[]) {
  return subnets({ name: "cp", role: "control-plane", securityGroup: { securityRules } });
}

describe("in someone else's VNet", () => {
  it("a subnet that Slipway makes gets all that it declares, and takes it away again", async () => {
    const world = await withCorp();
    const before = shapeOf(world);
    await applied(world, ...manifestsIn("borrowed-vnet-drops-rules"));

    expect(world.portal.find("all").properties).toMatchObject({
      networkSecurityGroup: { id: networkId("corp", "networkSecurityGroups/guard") },
      routeTable: { id: networkId("corp", "routeTables/tern-routetable") },
    });
    expect(rulesIn(world, "guard")).toEqual(["no-mail", "allow_ssh", "allow_apiserver"]);
    expect(await world.api.condition(tern, "InSync")).toBeUndefined();
    expect(await reconciled(world, tern)).toEqual([]);

    await deleted(world, tern);
    expect(shapeOf(world)).toEqual(before);
  });

  it("each ignored field of a subnet that is only used is named", async () => {
    const world = await built();
    await addHub(world);
    const cluster = inHub("demo", {
      name: "workers",
      cidrBlocks: ["10.7.0.0/16"],
      securityGroup: { name: "guard", securityRules: [{ ...rule, destinationPorts: "25" }] },
      routeTable: { name: "routes" },
      natGateway: { name: "way-out" },
      serviceEndpoints: [{ service: "Microsoft.Storage", locations: ["*"] }],
    });
    const fields =
      "ignored: securityGroup, routeTable, natGateway, securityGroup.securityRules, serviceEndpoints";
    const named = expect.arrayContaining([
      expect.stringContaining(fields),
      expect.stringContaining("has 10.1.0.0/16, so cidrBlocks (10.7.0.0/16) is ignored"),
    ]);
    expect((await world.api.plan(cluster)).warnings).toEqual(named);

    await applied(world, cluster);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await messages(world, "FieldsIgnored")).toEqual(named);
    expect(await world.api.condition(demo, "FieldsIgnored")).toMatchObject({
      status: "True",
      message: expect.stringContaining(fields),
    });
  });
});

describe("an id", () => {
  it("names the NAT gateway, which is used, kept in the spec and never deleted", async () => {
    const world = await withCorp();
    const before = shapeOf(world);
    const writes = await applied(world, ...manifestsIn("gateway-id-ignored"));

    expect(writes.join()).not.toContain("corp-nat");
    expect(world.portal.find("all").properties.natGateway.id).toBe(CORP_NAT);
    expect((await world.api.get(tern)).spec.networkSpec.subnets[0].natGateway.id).toBe(CORP_NAT);
    expect(await applied(world, ...manifestsIn("gateway-id-ignored"))).toEqual([]);

    await deleted(world, tern);
    expect(shapeOf(world)).toEqual(before);
  });

  it("names a security group or a route table, which must exist and hold the declared rules", async () => {
    const world = await withCorp();
    const group = networkId("corp", "networkSecurityGroups/guard");
    const table = networkId("corp", "routeTables/firewall");
    const cluster = (...securityRules: object[]) =>
      azureCluster(
        "demo",
        subnets(
          node("a", { securityGroup: { id: group, securityRules }, routeTable: { id: table } }),
        ),
      );
    await world.portal.put(group, {
      location,
      properties: { securityRules: [armRule("theirs", 100)] },
    });
    await world.api.apply(cluster());
    await world.until(async () => (await world.api.condition(demo))?.reason === "NotFound");

    await world.portal.put(table, { location });
    await world.until(() => world.api.isReady(demo));
    expect(world.portal.find("a").properties).toMatchObject({
      networkSecurityGroup: { id: group },
      routeTable: { id: table },
    });
    expect(world.portal.find("demo-controlplane-subnet").properties.routeTable.id).toBe(table);

    expect(await applied(world, cluster({ ...rule, destinationPorts: "25" }))).toEqual([]);
    expect(await world.api.condition(demo)).toMatchObject({
      reason: "NotOwned",
      message: expect.stringContaining("securityRules[mine] missing"),
    });
  });

  it("names the VNet, a subnet and a load balancer", async () => {
    const world = await built();
    await addHub(world);
    const hub = networkId("hub", "virtualNetworks/hub-vnet");
    const networkSpec = {
      subnets: [
        { role: "control-plane", id: `${hub}/subnets/masters` },
        { role: "node", id: `${hub}/subnets/workers` },
      ],
      apiServerLB: { id: networkId("demo", "loadBalancers/front") },
    };
    const cluster = azureCluster("demo", { networkSpec });
    expect(await applied(world, cluster)).toEqual([
      "PUT demo",
      "PUT pip-demo-apiserver",
      "PUT front",
    ]);
    expect(await applied(world, cluster)).toEqual([]);
  });

  const own = (path: string) =>
    networkId("corp", path).replace(/[\d-]{36}/, "11111111-2222-3333-4444-555555555555");

  it.each([
    [
      network({ vnet: { name: "a1", id: own("virtualNetworks/b1") } }),
      "vnet.id: names another VNet",
    ],
    [
      subnets(node("a", { id: own("virtualNetworks/v1/subnets/b") })),
      "[0].id: names another subnet",
    ],
    [network({ apiServerLB: { id: own("loadBalancers/a") } }), "id: names another load balancer"],
    [subnets(node("a", { natGateway: { name: "a", id: own("natGateways/b") } })), 'names "b", but'],
    [subnets(node("a", { natGateway: { id: CORP_NAT } })), "is in another subscription"],
    [
      subnets(node("a", { routeTable: { id: own("natGateways/b") } })),
      "is not the ARM id of a route",
    ],
  ])("that cannot be followed is refused: %#", (fields, message) => {
    expect(findings(fields).problems).toEqual([expect.stringContaining(message)]);
  });
});

describe("a default rule", () => {
  it("is not displaced by an outbound rule for its port", async () => {
    const world = await built(...manifestsIn("outbound-rule-closes-api"));
    expect(rulesIn(world, "tern-controlplane-nsg")).toEqual([
      "to-other-api",
      "allow_ssh",
      "allow_apiserver",
    ]);
  });

  it.each([
    ["Udp", ["mine", "allow_ssh", "allow_apiserver"]],
    ["Tcp", ["mine", "allow_apiserver"]],
    ["*", ["mine", "allow_apiserver"]],
  ])("is displaced by an inbound rule only if that covers TCP: %s", async (protocol, names) => {
    const world = await built(
      azureCluster("demo", controlPlane({ ...rule, protocol, destinationPorts: "22" })),
    );
    expect(rulesIn(world, "demo-controlplane-nsg")).toEqual(names);
  });

  it.each([
    ["allow_ssh", "22"],
    ["allow_apiserver", "6443"],
  ])("cannot lose its name %s to an outbound rule", (name, destinationPorts) => {
    const { problems } = findings(
      controlPlane({ ...rule, name, destinationPorts, direction: "Outbound" }),
    );
    expect(problems).toEqual([
      expect.stringContaining("is the name of the rule that Slipway adds"),
    ]);
  });

  it("counts towards Azure's limit", () => {
    const rules = (length: number, destinationPorts = "80") =>
      Array.from({ length }, (_, i) => ({
        ...rule,
        name: `r${i}`,
        priority: 100 + i,
        destinationPorts,
      }));
    expect(findings(controlPlane(...rules(998))).problems).toEqual([]);
    expect(findings(controlPlane(...rules(999, "22"))).problems).toEqual([]);
    expect(findings(controlPlane(...rules(1000))).problems).toEqual([
      expect.stringMatching(/securityRules\[998\].*1002 rules, with the default allow_ssh and/),
    ]);
  });
});

describe("slipway.dev/omit-defaults", () => {
  const omitting = (value: string, spec: object = {}) =>
    azureCluster("demo", spec, {
      annotations: { "slipway.dev/standalone": "true", "slipway.dev/omit-defaults": value },
    });

  it("leaves out the defaults that it lists, and nothing that is declared", async () => {
    const value = "demo-controlplane-subnet/routeTable, natGateway, allow_ssh";
    const world = await built(
      omitting(value, subnets(node("a"), node("b", { natGateway: { name: "way-out" } }))),
    );
    const attached = (name: string) =>
      ["routeTable", "natGateway"].filter((field) => world.portal.find(name).properties[field]);

    expect(attached("demo-controlplane-subnet")).toEqual([]);
    expect(attached("a")).toEqual(["routeTable"]);
    expect(attached("b")).toEqual(["routeTable", "natGateway"]);
    expect(rulesIn(world, "demo-controlplane-nsg")).toEqual(["allow_apiserver"]);
  });

  it.each([
    ["routeTables", 'lists "routeTables", but takes'],
    ["nowhere/routeTable", 'no subnet is named "nowhere"'],
  ])("refuses %s", async (value, message) => {
    await expect((await built()).api.apply(omitting(value))).rejects.toThrow(message);
  });
});
