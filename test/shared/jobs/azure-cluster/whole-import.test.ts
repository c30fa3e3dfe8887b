import { describe, expect, it } from "vitest";
import { obstacles, unsettled } from "../../../../shared/model/import/findings.ts";
import { isWrite } from "../../../../shared/model/preview.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { armOf } from "../../../support/capz/arm.ts";
import { capzIdentity } from "../../../support/capz/identity.ts";
import { planTakeOver, sourceOf, storeCopies, takeOver } from "../../../support/capz/move-in.ts";
import { capzNetwork, type CapzNetwork } from "../../../support/capz/network.ts";
import type { CapzNetworkOptions } from "../../../support/capz/network.ts";
import { groupId, identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

const OBSERVE_ONLY = "slipway.dev/observe-only";
const { clientID } = identity().spec;
const WEB = { name: "web", description: "Web", priority: 300, destinationPorts: "443" };
const DECLARED = { additionalTags: { env: "prod" }, nodeRules: [WEB] };

type Meanwhile = (world: World, source: CapzNetwork) => unknown;

async function observed(options: CapzNetworkOptions = {}, before?: Meanwhile) {
  const world = new World();
  const source = await capzNetwork(armOf(world), options);
  await before?.(world, source);
  expect([obstacles, unsettled].flatMap((find) => find(sourceOf(source.objects)))).toEqual([]);
  const mark = world.azure.requests().length;
  const copies = await storeCopies(world, source.objects);
  await world.settle();
  const plannedWrites = async () => {
    const { resources } = await planTakeOver(world, copies);
    return resources.filter(isWrite).map(({ action, name }) => `${action} ${name}`);
  };
  const activate = async () => {
    await takeOver(world, copies);
    await world.settle();
  };
  return { world, ...source, copies, mark, plannedWrites, activate };
}

async function rightsOf(world: World, name = "demo") {
  const cluster = { namespace: "default", name };
  return (await world.api.request("POST", "/doctor", { cluster })).body.checks;
}

function rulesOf(world: World, group: string): string[] {
  return world.portal.find(group).properties.securityRules.map(({ name }: typeof WEB) => name);
}

const BROUGHT = ["demo-controlplane-subnet", "demo-network", "demo-node-subnet", "demo-spoke"];

describe("a network that CAPZ built", () => {
  it.for<[string, CapzNetworkOptions, string[]]>([
    ["with a public API server", {}, []],
    ["in an older release, for a class", { older: true, infrastructureName: "demo-x7k2p" }, []],
    ["with a private one and a bastion", { apiServer: "Internal", bastion: true, ...DECLARED }, []],
    ["in a brought VNet", { broughtVnet: true, ...DECLARED }, BROUGHT],
    ["privately, in a brought VNet", { broughtVnet: true, apiServer: "Internal" }, BROUGHT],
  ])("%s is taken with no write, and deleted whole", async ([, options, left]) => {
    const { world, cluster, azureCluster, mark, plannedWrites, activate } = await observed(options);
    expect(await plannedWrites()).toEqual([]);
    await activate();
    await world.pass(15 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
    expect(await world.api.isReady(azureCluster)).toBe(true);
    const { spec } = await world.api.get(azureCluster);
    expect(spec.controlPlaneEndpoint).toEqual(azureCluster.spec.controlPlaneEndpoint);

    await world.api.delete(cluster);
    await world.settle();
    expect(world.portal.names()).toEqual(left);
  });

  it("has CAPZ's rules and tags repaired and removed, and keeps those of others", async () => {
    const { world, azureCluster, activate } = await observed(DECLARED, ({ portal }) =>
      portal.edit("demo-node-nsg", ({ tags, properties: { securityRules } }) => {
        tags.audited = "yes";
        const properties = { ...securityRules[0].properties, priority: 500 };
        securityRules.push({ name: "k8s-azure-lb", properties });
      }),
    );
    await activate();
    await world.portal.edit("demo-node-nsg", ({ tags, properties }) => {
      delete tags.env;
      properties.securityRules.shift();
    });
    await world.api.reconcile(azureCluster);
    await world.settle();
    expect(rulesOf(world, "demo-node-nsg")).toEqual(["k8s-azure-lb", "web"]);
    expect(world.portal.find("demo-node-nsg").tags.env).toBe("prod");

    const { networkSpec } = (await world.api.get(azureCluster)).spec;
    networkSpec.subnets[1].securityGroup.securityRules = [];
    const additionalTags = { env: null, tier: "gold" };
    await world.api.patch(azureCluster, { spec: { networkSpec, additionalTags } });
    await world.settle();
    expect(rulesOf(world, "demo-node-nsg")).toEqual(["k8s-azure-lb"]);
    const tagged = world.azure.resources().flatMap(({ tags }) => tags ?? []);
    expect(tagged.filter((tags) => tags["env"] ?? tags["tier"] !== "gold")).toEqual([]);
    expect(world.portal.find("demo-node-nsg").tags.audited).toBe("yes");
  });

  it("plans what take-over then writes, when the spec has lost a rule and a tag", async () => {
    const { world, mark, plannedWrites, activate } = await observed(
      { ...DECLARED, older: true },
      (_, { azureCluster: { spec } }) => {
        delete spec.networkSpec.subnets[1].securityGroup.securityRules;
        delete spec.additionalTags;
      },
    );
    const planned = await plannedWrites();
    expect(planned).toContain("change demo-node-nsg");
    expect(world.writesSince(mark)).toEqual([]);
    await activate();
    const written = world.writesSince(mark).map((write) => write.replace(/^\w+/, "change"));
    expect(written.toSorted()).toEqual(planned.toSorted());
    expect(rulesOf(world, "demo-node-nsg")).toEqual([]);
    expect(world.portal.find("demo-vnet").tags.env).toBeUndefined();
  });

  it("gets a tag that CAPZ gave only the group when that is accepted", async () => {
    const { world, azureCluster, mark, plannedWrites, activate } = await observed(
      DECLARED,
      ({ portal }) => portal.edit("demo-public-lb", ({ tags }) => (tags.env = "staging")),
    );
    expect(await plannedWrites()).toEqual([]);
    await activate();
    expect(world.writesSince(mark)).toEqual([]);
    const { message } = (await world.api.condition(azureCluster, "InSync"))!;
    expect(message).toContain("load balancer demo-public-lb would get tag env (tags)");

    await world.api.annotate(azureCluster, { "slipway.dev/accept-corrections": "tags" });
    await world.settle();
    expect(world.writesSince(mark)).toEqual(["PUT demo-public-lb"]);
    expect(world.portal.find("demo-public-lb").tags.env).toBe("prod");
  });

  it.for(["before", "after"])(
    "is left alone while only its Cluster is observed, %s a take-over",
    async (when) => {
      const { world, cluster, azureCluster, mark, activate } = await observed();
      if (when === "after") await activate();
      await world.api.annotate(cluster, { [OBSERVE_ONLY]: "true" });
      await world.api.annotate(azureCluster, { [OBSERVE_ONLY]: null });
      await world.api.patch(azureCluster, { spec: { additionalTags: { env: "prod" } } });
      await world.settle();
      expect(await world.api.condition(azureCluster, "InSync")).toMatchObject({
        reason: "Drifted",
      });

      await world.api.delete(cluster);
      await world.settle();
      expect(await world.api.get(azureCluster)).toBeUndefined();
      expect(world.writesSince(mark)).toEqual([]);
    },
  );
});

describe("doctor, for one observed cluster", () => {
  it("asks for what its own network would need once active, and no more", async () => {
    const { world } = await observed({ broughtVnet: true, apiServer: "Internal" });
    const grant = (own: string[], brought: string[]) =>
      world.azure.assignRoles(clientID, [
        { scope: groupId("demo"), actions: own },
        { scope: groupId("demo-network"), actions: ["*/read", ...brought] },
      ]);
    grant(["*/read"], []);
    const [lacking] = await rightsOf(world);
    expect(lacking.result).toBe("failed");
    expect(lacking.fix).toContain("Microsoft.Network/privateDnsZones/write");
    expect(lacking.fix).toContain("Microsoft.Network/virtualNetworks/subnets/join/action");
    expect(lacking.fix).not.toMatch(/virtualNetworks\/write|networkSecurityGroups/);

    grant(["*"], ["*/join/action", "*/joinLoadBalancer/action"]);
    expect(await rightsOf(world)).toMatchObject([{ result: "ok" }]);
    expect(await rightsOf(world, "other")).toMatchObject([{ message: "does not exist" }]);
  });

  it.for([
    ["WorkloadIdentity", `give ${clientID} a federated credential for the app's managed identity`],
    ["UserAssignedMSI", `Assign the managed identity ${clientID} to the function app`],
  ] as const)("says how to fix a %s that only the source could use", async ([type, fix]) => {
    const { world } = await observed({ identity: capzIdentity({ spec: { type } }) }, (at) =>
      at.refusedClients.add(clientID),
    );
    const name = "AzureClusterIdentity default/cluster-identity";
    expect(await rightsOf(world)).toMatchObject([
      { name, result: "failed", fix: expect.stringContaining(fix) },
    ]);
  });

  it("goes by the Namespace's labels for an identity that has a selector", async () => {
    const allowedNamespaces = { list: null, selector: { matchLabels: { tier: "prod" } } };
    const { world } = await observed({ identity: capzIdentity({ spec: { allowedNamespaces } }) });
    const [refused] = await rightsOf(world);
    expect(refused.message).toContain('does not admit namespace "default"');

    const metadata = { name: "default", labels: { tier: "prod" } };
    await world.api.apply({ apiVersion: "v1", kind: "Namespace", metadata });
    expect(await rightsOf(world)).toMatchObject([{ result: "ok" }]);
  });
});
