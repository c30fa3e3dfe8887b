import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { DefaultedSpec } from "../../../../shared/jobs/azure-cluster/schema.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import { afterRun, defaulted, findings, network, node, required, subnets } from "./clusters.ts";

const dualStack = { cidrBlocks: ["10.9.0.0/16", "2001:db8::/64"] };

function summary({ networkSpec }: DefaultedSpec) {
  return networkSpec.subnets.map(({ name, cidrBlocks, securityGroup, routeTable, natGateway }) =>
    [name, cidrBlocks[0], securityGroup?.name, routeTable?.name, natGateway?.name ?? "-"].join(" "),
  );
}

function numbers({ networkSpec }: DefaultedSpec) {
  return networkSpec.subnets
    .filter(({ role }) => role === "node")
    .map(({ name, cidrBlocks, natGateway }) => `${name} ${cidrBlocks[0]} ${natGateway?.name}`);
}

describe("defaults for a new cluster", () => {
  it("makes a whole network from the required fields", () => {
    expect(defaulted()).toStrictEqual({
      ...required,
      identityRef: { ...required.identityRef, namespace: "team" },
      resourceGroup: "demo",
      azureEnvironment: "AzurePublicCloud",
      controlPlaneEnabled: true,
      networkSpec: {
        vnet: { name: "demo-vnet", resourceGroup: "demo", cidrBlocks: ["10.0.0.0/8"] },
        subnets: [
          {
            name: "demo-controlplane-subnet",
            role: "control-plane",
            cidrBlocks: ["10.0.0.0/16"],
            securityGroup: { name: "demo-controlplane-nsg", securityRules: [] },
            routeTable: { name: "demo-node-routetable" },
          },
          {
            name: "demo-node-subnet",
            role: "node",
            cidrBlocks: ["10.1.0.0/16"],
            securityGroup: { name: "demo-node-nsg", securityRules: [] },
            routeTable: { name: "demo-node-routetable" },
            natGateway: { name: "demo-node-natgw", ip: { name: "pip-demo-node-natgw" } },
          },
        ],
        apiServerLB: {
          name: "demo-public-lb",
          type: "Public",
          sku: "Standard",
          idleTimeoutInMinutes: 4,
          frontendIPs: [
            { name: "demo-public-lb-frontEnd", publicIP: { name: "pip-demo-apiserver" } },
          ],
          backendPool: { name: "demo-public-lb-backendPool" },
        },
      },
    });
  });

  it.each([
    [
      "numbers declared node subnets",
      subnets(node("a", { routeTable: { name: "rt" } }), { role: "node" }),
      [
        "a 10.1.0.0/16 demo-node-nsg rt demo-node-natgw-1",
        "demo-node-subnet-2 10.2.0.0/16 demo-node-nsg demo-node-routetable demo-node-natgw-2",
        "demo-controlplane-subnet 10.0.0.0/16 demo-controlplane-nsg rt -",
      ],
    ],
    [
      "adds nothing beside a cluster subnet",
      subnets({ role: "cluster" }),
      ["demo-subnet 10.0.0.0/16 demo-nsg demo-routetable demo-natgw"],
    ],
    [
      "adds no control-plane subnet when that is disabled",
      { controlPlaneEnabled: false },
      ["demo-node-subnet 10.1.0.0/16 demo-node-nsg demo-node-routetable demo-node-natgw"],
    ],
    [
      "gives no NAT gateway to existing or IPv6 subnets",
      { controlPlaneEnabled: false, ...subnets(node("a", { id: "/x/a" }), node("b", dualStack)) },
      [
        "a 10.1.0.0/16 demo-node-nsg demo-node-routetable -",
        "b 10.9.0.0/16 demo-node-nsg demo-node-routetable -",
      ],
    ],
  ])("%s", (_behaviour, fields, expected) => {
    expect(summary(defaulted(fields))).toEqual(expected);
  });

  it("steps over a range that the user has taken", () => {
    const spec = defaulted(subnets(node("a"), node("b", { cidrBlocks: ["10.1.5.0/24"] })));
    expect(numbers(spec)[0]).toBe("a 10.2.0.0/16 demo-node-natgw-1");
  });

  it("gives IPv6 nodes of a public cluster an outbound load balancer", () => {
    expect(defaulted(subnets(node("a", dualStack))).networkSpec.nodeOutboundLB).toMatchObject({
      name: "demo",
      frontendIPs: [{ name: "demo-frontEnd", publicIP: { name: "pip-demo-node-outbound" } }],
      backendPool: { name: "demo-outboundBackendPool" },
    });
  });

  it("fills in a private cluster with a bastion", () => {
    const spec = defaulted({
      bastionSpec: { azureBastion: {} },
      ...network({
        apiServerLB: { type: "Internal" },
        controlPlaneOutboundLB: { frontendIPsCount: 2 },
      }),
    });
    expect(spec.networkSpec.apiServerLB?.frontendIPs).toEqual([
      { name: "demo-internal-lb-frontEnd", privateIP: "10.0.0.100" },
    ]);
    expect(spec.networkSpec.controlPlaneOutboundLB?.frontendIPs[1]).toEqual({
      name: "demo-outbound-lb-frontEnd-2",
      publicIP: { name: "pip-demo-controlplane-outbound-2" },
    });
    expect(spec.bastionSpec?.azureBastion).toEqual({
      name: "demo-azure-bastion",
      sku: "Basic",
      enableTunneling: false,
      subnet: { name: "AzureBastionSubnet", role: "bastion", cidrBlocks: ["10.255.255.224/27"] },
      publicIP: { name: "demo-azure-bastion-pip" },
    });
  });
});

describe("defaults for an edit", () => {
  const stored = afterRun(defaulted(subnets(node("a"), node("b"))));

  it("gives an inserted subnet free numbers and leaves the others theirs", () => {
    expect(numbers(defaulted(subnets(node("new"), node("a"), node("b")), stored))).toEqual([
      "new 10.3.0.0/16 demo-node-natgw-3",
      "a 10.1.0.0/16 demo-node-natgw-1",
      "b 10.2.0.0/16 demo-node-natgw-2",
    ]);
  });

  it("does not hand on the numbers of a subnet that the same edit removes", () => {
    expect(numbers(defaulted(subnets(node("new"), node("b")), stored))).toEqual([
      "new 10.3.0.0/16 demo-node-natgw-3",
      "b 10.2.0.0/16 demo-node-natgw-2",
    ]);
  });

  it("keeps a defaulted name when a subnet is inserted before it", () => {
    const before = defaulted(subnets({ role: "node" }));
    expect(numbers(defaulted(subnets(node("new"), { role: "node" }), before))[1]).toBe(
      numbers(before)[0],
    );
  });

  it("drops the id of a renamed subnet, which then gets a NAT gateway", () => {
    const [subnet] = defaulted(subnets(node("c", { id: "/resolved/a" })), stored).networkSpec
      .subnets;
    expect(subnet).not.toHaveProperty("id");
    expect(subnet?.natGateway?.name).toBe("demo-node-natgw-3");
  });

  it("follows a patch of an outbound load balancer's name and count", () => {
    const before = afterRun(defaulted(network({ nodeOutboundLB: {} })));
    const patch = network({ nodeOutboundLB: { name: "out", frontendIPsCount: 2 } });
    const { nodeOutboundLB } = defaulted(mergePatch(before, patch), before).networkSpec;
    expect(nodeOutboundLB).not.toHaveProperty("id");
    expect(nodeOutboundLB?.frontendIPs.map(({ name }) => name)).toEqual([
      "out-frontEnd",
      "out-frontEnd-2",
    ]);
  });

  it("removes a rule that the file no longer has", () => {
    const securityRules = [{ name: "ping", protocol: "Icmp", priority: 100, source: "*" }];
    const before = defaulted(subnets(node("a", { securityGroup: { securityRules } })));
    expect(
      defaulted(subnets(node("a")), before).networkSpec.subnets[0]?.securityGroup?.securityRules,
    ).toEqual([]);
  });
});

describe("defaults for any spec", () => {
  const some = <T extends Record<string, fc.Arbitrary<unknown>>>(fields: T) =>
    fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const named = some({ name: fc.constantFrom("x", "y", "demo-node-natgw-2") });
  const subnet = fc.tuple(
    fc.constantFrom("node", "node", "node", "control-plane", "cluster", "bastion"),
    some({
      cidrBlocks: fc.constantFrom(["10.2.0.0/16"], ["10.1.4.0/24"], dualStack.cidrBlocks),
      securityGroup: named,
      routeTable: named,
      natGateway: named,
    }),
    fc.constantFrom("named", "named", "existing", "unnamed"),
  );
  const subnetList = fc.array(subnet, { maxLength: 5 }).map((list) =>
    list.map(([role, fields, style], index) => {
      const name = style === "unnamed" && role === "node" ? undefined : `s${index}`;
      return { role, name, id: style === "existing" ? `/resolved/${name}` : undefined, ...fields };
    }),
  );
  const outbound = some({ name: fc.constant("out"), frontendIPsCount: fc.nat(3) });
  const file = some({
    resourceGroup: fc.constant("group"),
    controlPlaneEnabled: fc.boolean(),
    bastionSpec: some({ azureBastion: named }),
    networkSpec: some({
      vnet: named,
      subnets: subnetList,
      apiServerLB: some({
        type: fc.constantFrom("Public", "Internal"),
        frontendIPs: fc.tuple(named),
      }),
      nodeOutboundLB: outbound,
      controlPlaneOutboundLB: outbound,
    }),
  });

  it("are idempotent", () => {
    fc.assert(
      fc.property(file, (fields) => {
        const once = defaulted(fields);
        expect(defaulted(once)).toStrictEqual(once);
        expect(defaulted(once, once)).toStrictEqual(once);
      }),
      { numRuns: 300 },
    );
  });

  it("change nothing when a file is applied again, by replace or by patch, whatever came before", () => {
    fc.assert(
      fc.property(fc.option(file, { nil: undefined }), file, (earlier, fields) => {
        const stored = afterRun(defaulted(fields, earlier && afterRun(defaulted(earlier))));
        expect(defaulted(fields, stored)).toStrictEqual(stored);
        expect(defaulted(mergePatch(stored, fields), stored)).toStrictEqual(stored);
        expect(findings(fields, stored).problems.filter((text) => text.includes("cannot"))).toEqual(
          [],
        );
      }),
      { numRuns: 300 },
    );
  });
});
