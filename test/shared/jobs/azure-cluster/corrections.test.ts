import { describe, expect, it } from "vitest";
import { defaultSecurityRules } from "../../../../shared/jobs/azure-cluster/default-rules.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster, cluster, identity, networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import {
  applied,
  built,
  deleted,
  demo,
  messages,
  reconciled,
} from "../../azure/reconcile/scenes.ts";
import { node, subnets } from "./clusters.ts";
import { CORP_NAT, manifestsIn, rulesIn, tern, withCorp } from "./corp.ts";

const ACCEPT = "slipway.dev/accept-corrections";
const OMIT = "slipway.dev/omit-defaults";

async function annotated(
  world: World,
  object: Manifest,
  annotations: Record<string, string | null>,
) {
  const mark = world.requestsSince().length;
  await world.api.annotate(object, annotations);
  await world.settle();
  return world.writesSince(mark);
}

async function orphaned(world: World, object: Manifest) {
  await annotated(world, object, { "slipway.dev/deletion-policy": "orphan" });
  await deleted(world, object);
}

function omitting(object: Manifest, value: string) {
  const annotations = { ...object.metadata.annotations, [OMIT]: value };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

describe("an adopted network", () => {
  it("whose control plane has no route table is taken over with no write", async () => {
    const [exported, owner] = manifestsIn("takeover-without-route-table");
    const legacy = { ...exported, metadata: { ...exported.metadata, annotations: {} } };
    const world = await built(identity({}, "cni-id"));
    await applied(world, omitting(legacy, "control-plane-subnet/routeTable"), owner);
    await orphaned(world, legacy);

    expect(await applied(world, exported)).toEqual([]);
    expect(await world.api.condition(legacy, "InSync")).toMatchObject({ status: "True" });
    expect(await world.api.plan(exported)).toMatchObject({
      resources: [],
      warnings: expect.arrayContaining([
        expect.stringContaining(
          "control-plane-subnet would get route table legacy-node-routetable",
        ),
      ]),
    });

    expect(await applied(world, legacy)).toEqual([]);
    expect(await world.api.isReady(legacy)).toBe(true);
    expect(await world.api.condition(legacy, "InSync")).toBeUndefined();
    expect(await reconciled(world, legacy)).toEqual([]);
    expect(await annotated(world, owner, { [ACCEPT]: "defaults" })).toEqual([
      "PUT control-plane-subnet",
    ]);
  });

  it.each(["securityGroup", "routeTable", "natGateway", "allow_ssh", "allow_apiserver"])(
    "that lacks the default %s does not get it, though a new subnet does",
    async (omitted) => {
      const world = await built(omitting(demo, omitted));
      await orphaned(world, demo);

      expect((await world.api.plan(demo)).resources).toEqual([]);
      expect(await applied(world, demo)).toEqual([]);
      expect(await world.api.isReady(demo)).toBe(true);
      expect(await messages(world, "DefaultsWithheld")).toHaveLength(1);

      const writes = await applied(
        world,
        azureCluster("demo", subnets(node("demo-node-subnet"), node("b"))),
      );
      expect(writes.join()).not.toMatch(/-subnet|controlplane/);
      expect(Object.keys(world.portal.find("b").properties)).toEqual(
        expect.arrayContaining(["networkSecurityGroup", "routeTable", "natGateway"]),
      );
    },
  );

  it("keeps a default rule that someone has narrowed, and repairs one that it was found with", async () => {
    const world = await built(demo);
    await orphaned(world, demo);
    await world.portal.edit("demo-controlplane-nsg", ({ properties }) => {
      properties.securityRules[0].properties.sourceAddressPrefix = "10.0.0.0/8";
    });
    expect(await applied(world, demo)).toEqual([]);

    await world.portal.edit("demo-controlplane-nsg", (nsg) => nsg.properties.securityRules.pop());
    expect(await reconciled(world)).toEqual(["PUT demo-controlplane-nsg"]);
    expect(world.portal.find("demo-controlplane-nsg").properties.securityRules).toMatchObject([
      { name: "allow_ssh", properties: { sourceAddressPrefix: "10.0.0.0/8" } },
      { name: "allow_apiserver" },
    ]);
  });

  it("has its API port opened only once the user opts in, and it then stays open", async () => {
    const [secret, ops, manifest] = manifestsIn("outbound-rule-closes-api");
    const world = await built(secret, ops, omitting(manifest, "allow_apiserver"));
    await orphaned(world, tern);

    expect(await applied(world, manifest, cluster("tern"))).toEqual([]);
    await world.pass(11 * MINUTE);
    const advice = expect.stringContaining(`${ACCEPT}: "default-rules"`);
    expect(await world.api.isReady(tern)).toBe(true);
    expect(await world.api.condition(tern, "InSync")).toMatchObject({
      reason: "CorrectionsPending",
      message: advice,
    });
    expect(await world.api.plan(manifest)).toMatchObject({
      resources: [],
      warnings: expect.arrayContaining([advice]),
    });
    expect(await annotated(world, tern, { [ACCEPT]: "resource-ids" })).toEqual([]);

    expect(await annotated(world, cluster("tern"), { [ACCEPT]: "default-rules" })).toEqual([
      "PUT tern-controlplane-nsg",
    ]);
    expect(await annotated(world, cluster("tern"), { [ACCEPT]: null })).toEqual([]);
    expect(rulesIn(world, "tern-controlplane-nsg")).toContain("allow_apiserver");
    expect(await world.api.condition(tern, "InSync")).toBeUndefined();
  });

  it("keeps a gateway of any name in place of the one that an id alone names", async () => {
    const world = await withCorp();
    const withGateway = (natGateway: object) =>
      azureCluster("tern", { location: "northeurope", ...subnets(node("a", { natGateway })) });
    await applied(world, withGateway({}));
    await orphaned(world, tern);

    expect(await applied(world, withGateway({ id: CORP_NAT }))).toEqual([]);
    expect(await reconciled(world, tern)).toEqual([]);
    expect(await annotated(world, tern, { [ACCEPT]: "resource-ids" })).toEqual(["PUT a"]);
  });

  it("moves from the security group that an id named to the next, and is never without one", async () => {
    const world = await withCorp();
    const [first, second] = ["first", "second"].map((name) =>
      networkId("corp", `networkSecurityGroups/${name}`),
    );
    const location = "northeurope";
    for (const id of [first, second]) await world.portal.put(id, { location, properties: {} });
    const withGroup = (id: string) =>
      azureCluster("tern", { location, ...subnets(node("a", { securityGroup: { id } })) });
    await applied(world, withGroup(first));
    await orphaned(world, tern);
    await applied(world, withGroup(first));

    expect(await applied(world, withGroup(second))).toEqual(["PUT a"]);
    expect(world.portal.find("a").properties.networkSecurityGroup).toEqual({ id: second });
  });

  it("keeps the gateway that it moved to when its object is replaced by force", async () => {
    const world = await withCorp();
    const withGateway = (natGateway: object) =>
      azureCluster("tern", { location: "northeurope", ...subnets(node("a", { natGateway })) });
    const moved = withGateway({ name: "corp-nat", id: CORP_NAT });
    await applied(world, withGateway({ name: "corp-nat" }));
    await applied(world, moved);
    await annotated(world, tern, { "cluster.x-k8s.io/paused": "true" });
    await world.api.delete(tern);
    await world.api.patch(tern, { metadata: { finalizers: null } });

    expect(await applied(world, moved)).toEqual([]);
    expect(world.portal.find("a").properties.natGateway.id).toBe(CORP_NAT);
  });

  it("keeps its outbound address until the user opts in to the gateway that an id names", async () => {
    const world = await withCorp();
    const withGateway = (natGateway: object) =>
      azureCluster("tern", { location: "northeurope", ...subnets(node("a", { natGateway })) });
    await applied(world, withGateway({ name: "corp-nat" }));
    await orphaned(world, tern);

    expect(await applied(world, withGateway({ name: "corp-nat", id: CORP_NAT }))).toEqual([]);
    expect(world.portal.find("a").properties.natGateway.id).toBe(
      networkId("tern", "natGateways/corp-nat"),
    );
    expect((await world.api.condition(tern, "InSync"))?.message).toContain('"resource-ids"');

    const writes = await annotated(world, tern, { [ACCEPT]: "resource-ids" });
    expect(writes).toEqual(["PUT a", "DELETE corp-nat", "DELETE pip-corp-nat"]);
    expect(world.portal.find("a").properties.natGateway.id).toBe(CORP_NAT);
  });
});

it("leaves the API's rule its priority while the rule for SSH is withheld", () => {
  const declared = [
    { name: "dns", protocol: "Udp", direction: "Inbound", priority: 2200, destinationPorts: "22" },
  ];
  expect(defaultSecurityRules(declared, { apiPort: 6443, annotations: {} })).toMatchObject([
    { name: "allow_apiserver", priority: 2201 },
    { name: "allow_ssh", priority: 2202 },
  ]);
});

it("refuses to accept a correction that does not exist", async () => {
  const world = await built(demo);
  await expect(world.api.annotate(demo, { [ACCEPT]: "all" })).rejects.toThrow("takes any of");
});
