import { describe, expect, it } from "vitest";
import { planManifests } from "../../../../shared/api/plan.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { offlinePlanner } from "../../../../shared/offline.ts";
import { collectionOf } from "../../../support/api-client.ts";
import { azureCluster, cluster, identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { addHub, built, deleted, demo, inHub } from "../../azure/reconcile/scenes.ts";

const RULE = { name: "allow_ssh", protocol: "Tcp", priority: 2200, destinationPorts: "22" };

function actions({ resources }: { resources: { action: string; name: string }[] }) {
  return resources.map(({ action, name }) => `${action} ${name}`);
}

describe("a plan", () => {
  it("stores nothing and writes nothing, even for an identity that is only in the list", async () => {
    const world = new World();
    const plan = await world.api.plan(identity(), demo);

    expect(actions(plan).filter((line) => line.startsWith("create"))).toHaveLength(11);
    expect([...world.tables.objects.rows(), ...world.tables.index.rows()]).toEqual([]);
    expect([...world.bus.sent, ...world.writesSince()]).toEqual([]);
  });

  it("is the same offline as against an empty subscription", async () => {
    const offline = await planManifests(offlinePlanner, kinds, [demo]);

    expect(JSON.parse(JSON.stringify(offline))).toEqual(
      await new World().api.plan(identity(), demo),
    );
  });

  it("shows an edit and drift field by field", async () => {
    const world = await built(demo);
    await world.portal.edit(
      "demo-public-lb",
      (lb) => (lb.properties.probes[0].properties.port = 80),
    );
    const securityGroup = { securityRules: [{ ...RULE, source: "10.0.0.0/8" }] };
    const subnets = [{ role: "control-plane", securityGroup }];

    const { resources } = await world.api.plan(azureCluster("demo", { networkSpec: { subnets } }));

    expect(resources).toMatchObject([
      {
        action: "change",
        name: "demo-controlplane-nsg",
        changes: expect.arrayContaining([
          { field: "securityRules[allow_ssh].sourceAddressPrefix", from: "*", to: "10.0.0.0/8" },
        ]),
      },
      {
        name: "demo-public-lb",
        changes: [{ field: "probes[HTTPSProbe].port", from: 80, to: 6443 }],
      },
    ]);
  });

  it("leaves alone what is foreign, and skips what would not be made for it", async () => {
    const world = await World.withIdentity();
    await addHub(world);

    expect(actions(await world.api.plan(inHub()))).toEqual([
      "create demo",
      "leave hub",
      "leave hub-vnet",
      "create pip-demo-apiserver",
      "leave masters",
      "leave workers",
      "create demo-public-lb",
    ]);
  });

  it("follows an edit to a Cluster through to its network", async () => {
    const world = await built(cluster(), demo);

    const plan = await world.api.plan(cluster("demo", { clusterNetwork: { apiServerPort: 443 } }));

    expect(actions(plan)).toEqual(["change demo-controlplane-nsg", "change demo-public-lb"]);
  });

  it("says when the network is tagged for a cluster of another name", async () => {
    const world = await built(cluster("other", {}, "demo"), demo);
    await world.api.annotate(cluster("other"), { "slipway.dev/deletion-policy": "orphan" });
    await deleted(world, cluster("other"));

    expect((await world.api.plan(demo)).warnings).toContainEqual(
      expect.stringContaining('VNet demo-vnet: it is tagged for cluster "other"'),
    );
  });

  it("names the object that holds a claim, and plans nothing behind it", async () => {
    const world = await built(demo);

    const plan = await world.api.plan(azureCluster("demo", {}, { namespace: "other" }));

    expect(actions(plan)).toEqual(["leave demo"]);
    expect(plan.warnings[0]).toContain("claimed by AzureCluster default/demo");
  });

  it.each([
    ["with no identity", [demo], 424, "default/identity does not exist"],
    [
      "with no Cluster",
      [identity(), azureCluster("demo", {}, { annotations: {} })],
      424,
      "no Cluster",
    ],
    [
      "of a bad object",
      [identity(), azureCluster("demo", { locaton: "x" })],
      422,
      "items[1].spec.locaton",
    ],
    ["of one object twice", [demo, demo], 422, "listed twice"],
  ])("%s is refused, never empty", async (_, items, code, text) => {
    const { status, body } = await new World().api.request("POST", "/plan", { items });

    expect([status, body.message]).toEqual([code, expect.stringContaining(text)]);
  });
});

describe("the warnings of plan and apply", () => {
  const securityRules = [
    { ...RULE, source: "10.0.0.0/8" },
    { ...RULE, name: "api", priority: 2201, destinationPorts: "6443", source: "10.0.0.0/8" },
  ];
  const closed = { role: "control-plane", securityGroup: { securityRules } };
  const withRule = (rule: object) => ({
    subnets: [closed, { role: "node", securityGroup: { securityRules: [{ ...RULE, ...rule }] } }],
  });
  const denyAll = { ...RULE, name: "deny", priority: 100, source: "*", destinationPorts: "*" };
  const existing = { role: "node", name: "old", id: "/subscriptions/s/old" };

  it.each([
    ["CAPZ's defaults", {}, {}, [/SSH \(port 22\) is open/, /API server \(port 6443\) is open/]],
    ["narrow rules", { subnets: [closed] }, {}, []],
    [
      "a range that covers SSH",
      withRule({ source: "Internet", destinationPorts: "1-99" }),
      {},
      [/SSH/],
    ],
    ["UDP on that port", withRule({ source: "*", protocol: "Udp" }), {}, []],
    [
      "a denial that comes first",
      {
        subnets: [
          { ...closed, securityGroup: { securityRules: [{ ...denyAll, action: "Deny" }] } },
        ],
      },
      {},
      [],
    ],
    [
      "overlapping ranges",
      { subnets: [closed] },
      { pods: { cidrBlocks: ["10.1.128.0/17"] }, services: { cidrBlocks: ["10.0.0.0/24"] } },
      [
        /overlaps the Cluster's service range/,
        /"demo-node-subnet" .* pod range \(10.1.128.0\/17\)/,
      ],
    ],
    ["nodes with no NAT gateway", { subnets: [closed, existing] }, {}, [/"old" has no outbound/]],
    ["nodes behind a load balancer", { subnets: [closed, existing], nodeOutboundLB: {} }, {}, []],
  ])("for %s", async (_, networkSpec, clusterNetwork, expected) => {
    const manifests = [cluster("demo", { clusterNetwork }), azureCluster("demo", { networkSpec })];
    const isRegret = (text: string) => /subnets\[\d+\]: /.test(text);
    const world = new World();
    await world.api.apply(manifests[0]!);

    const planned = (await planManifests(offlinePlanner, kinds, manifests)).warnings;
    const { warnings } = await world.api.request("POST", collectionOf(demo), manifests[1]);

    const matchers = expected.map((pattern) => expect.stringMatching(pattern));
    expect(planned.filter(isRegret)).toEqual(matchers);
    expect(warnings.filter(isRegret)).toEqual(matchers);
  });

  it("tell whoever edits a Cluster of the overlap that it causes", async () => {
    const world = await built(demo);
    const overlapping = cluster("demo", {
      clusterNetwork: { pods: { cidrBlocks: ["10.1.0.0/16"] } },
    });

    const { warnings } = await world.api.request("POST", collectionOf(overlapping), overlapping);

    expect(warnings.filter((text) => text.startsWith("AzureCluster default/demo"))).toEqual([
      expect.stringContaining("pod range"),
    ]);
  });
});
