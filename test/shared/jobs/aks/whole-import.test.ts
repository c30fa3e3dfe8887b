import { beforeAll, describe, expect, it } from "vitest";
import { AKS_DURATIONS } from "../../../../infra/local/arm/simulator.ts";
import { obstacles, unsettled } from "../../../../shared/model/import/findings.ts";
import { isWrite } from "../../../../shared/model/preview.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { agentPoolId, managedClusterId } from "../../../support/aks.ts";
import { pathOf } from "../../../support/api-client.ts";
import { capzAksCluster } from "../../../support/capz/aks/aks.ts";
import type { CapzAksOptions } from "../../../support/capz/aks/cluster.ts";
import { cloudOf } from "../../../support/capz/kubeadm/cloud.ts";
import { planTakeOver, sourceOf, storeCopies, takeOver } from "../../../support/capz/move-in.ts";
import { groupId, identity, networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { changesSince, countOf, expectGone } from "./control-plane/scenes.ts";

const VNET = networkId("demo", "virtualNetworks/demo");
const TEAM_TOKEN = "a-made-up-token-for-the-admin-of-one-namespace";
const TEAM = { name: "team", token: TEAM_TOKEN, roles: ["admin:default"] };
const TOKENS = { SLIPWAY_STATIC_TOKENS: JSON.stringify([TEAM]) };

// Polling AKS's minutes-long operations would take most of these tests' time, and others cover it.
beforeAll(() => {
  const usual = { ...AKS_DURATIONS };
  Object.assign(AKS_DURATIONS, Object.fromEntries(Object.keys(usual).map((name) => [name, 10])));
  return () => void Object.assign(AKS_DURATIONS, usual);
});

async function atSource(options: CapzAksOptions, settings: Record<string, string> = {}) {
  const world = new World({ SLIPWAY_MACHINES: "true", ...settings });
  const source = await capzAksCluster(cloudOf(world), options);
  expect([obstacles, unsettled].flatMap((find) => find(sourceOf(source.objects)))).toEqual([]);
  return { world, source };
}

async function observed({ world, source }: Awaited<ReturnType<typeof atSource>>) {
  const mark = world.azure.requests().length;
  const copies = await storeCopies(world, source.objects);
  await world.settle();
  return { world, source, copies, mark };
}

async function rightsOf(world: World) {
  const cluster = { namespace: "default", name: "demo" };
  return (await world.api.request("POST", "/doctor", { cluster })).body.checks;
}

function nodesOf(world: World) {
  return world.azure.aks.clusters()[0]!.pools.map(({ nodes }) => nodes.map((n) => n.providerID));
}

describe.for(["aso", "managed"] as const)("an AKS cluster from CAPZ's %s API", (api) => {
  it("is taken over with no write, and then scales, upgrades and is deleted", async () => {
    const { world, source, copies, mark } = await observed(await atSource({ api }));
    const { cluster, controlPlane } = source;
    const [system, work] = [source.machinePools[0]!, source.machinePools[1]!];
    expect(await world.api.condition(controlPlane, "InSync")).toMatchObject({ status: "True" });
    expect(await rightsOf(world)).toMatchObject([{ result: "ok" }]);

    // The autoscaler goes on working, so the copy's count is out of date.
    world.azure.aks.autoscale(agentPoolId("work"), 4);
    const plan = await planTakeOver(world, copies);
    expect(plan.resources.filter((each) => isWrite(each) || !each.adopts)).toEqual([]);
    expect(plan.resources).toHaveLength(6);
    expect(plan.blockers).toBeUndefined();
    expect(world.writesSince(mark)).toEqual([]);

    const nodes = nodesOf(world);
    await takeOver(world, copies);
    await world.pass(15 * MINUTE);
    expect(changesSince(world, mark)).toEqual([]);
    expect(await world.api.isReady(cluster)).toBe(true);
    expect(nodesOf(world)).toEqual(nodes);
    expect((await world.api.get(work)).spec).toMatchObject({
      replicas: 4,
      providerIDList: nodes[1],
    });

    await world.api.patch(system, { spec: { replicas: 3 } });
    await world.settle();
    await world.api.patch(controlPlane, { spec: { version: "v1.34.0" } });
    await world.settle();
    await world.api.patch(work, { spec: { template: { spec: { version: "v1.34.0" } } } });
    await world.settle();
    expect(changesSince(world, mark)).toEqual(["PUT system", "PUT demo", "PUT work"]);
    expect([countOf(world, "system"), countOf(world, "work")]).toEqual([3, 4]);
    const upgraded = world.portal.find(agentPoolId("work")).properties;
    expect(upgraded.currentOrchestratorVersion).toBe("1.34.0");

    await world.portal.edit(VNET, (vnet) => {
      vnet.properties.addressSpace.addressPrefixes.push("172.20.0.0/16");
    });
    await world.api.reconcile(controlPlane);
    await world.settle();
    expect(world.portal.find(VNET).properties.addressSpace.addressPrefixes).toHaveLength(1);

    await world.api.delete(cluster);
    await expectGone(world, [cluster, controlPlane, system, work]);
    expect(world.portal.names()).toEqual([]);
  });

  it("leaves Azure alone when the copies are deleted, though only the Cluster is observed", async () => {
    const found = await atSource({ api });
    // The Cluster's reference to it must be enough.
    delete found.source.controlPlane.metadata.ownerReferences;
    const { world, source, mark } = await observed(found);
    const { cluster, controlPlane, infrastructure, machinePools } = source;
    for (const part of [controlPlane, infrastructure])
      await world.api.annotate(part, { "slipway.dev/observe-only": null });
    await world.api.patch(machinePools[0]!, { spec: { replicas: 5 } });
    await world.api.delete(machinePools[1]!);
    await world.settle();
    await world.api.delete(cluster);
    await expectGone(world, [cluster, controlPlane, infrastructure, ...machinePools]);
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("replaces CAPZ's expiring token with a sign-in of its own", async () => {
    const { world, source, copies, mark } = await observed(await atSource({ api, entra: true }));
    await takeOver(world, copies);
    await world.settle();
    expect(changesSince(world, mark)).toEqual([]);
    expect(await world.api.isReady(source.cluster)).toBe(true);
    const secrets = copies.filter(({ kind }) => kind === "Secret");
    expect(secrets.map(({ metadata }) => metadata.name).join()).not.toMatch(/aso-k|aso-s|-ca\b/);
    const kubeconfig = secrets.find(({ metadata }) => metadata.name === "demo-kubeconfig")!;
    expect(atob((await world.api.get(kubeconfig)).data.value)).not.toContain("soon-expires");
  });
});

it("plans the writes, and asks for the rights, that the cluster would need once active", async () => {
  const found = await atSource({ api: "managed" });
  found.source.machinePools[0]!.spec.replicas = 4;
  const { world, copies, mark } = await observed(found);
  const { clientID } = identity().spec;
  world.azure.assignRoles(clientID, [{ scope: groupId("demo"), actions: ["*/read"] }]);
  const [check] = await rightsOf(world);
  expect(check.result).toBe("failed");
  expect(check.fix).toContain("Microsoft.ContainerService/managedClusters/agentPools/write");

  world.azure.assignRoles(clientID, [{ scope: groupId("demo"), actions: ["*"] }]);
  const writes = (await planTakeOver(world, copies)).resources.filter(isWrite);
  expect(writes).toMatchObject([{ name: "system", changes: [{ field: "count", from: 2, to: 4 }] }]);
  await takeOver(world, copies);
  await world.settle();
  expect(changesSince(world, mark)).toEqual(["PUT system"]);
});

it("gives a VNet the tags that CAPZ never gave it only when asked", async () => {
  const found = await atSource({ api: "managed", additionalTags: { env: "prod" } });
  await found.world.portal.edit(VNET, (vnet) => delete vnet.tags.env);
  const { world, source, copies, mark } = await observed(found);
  const plan = await planTakeOver(world, copies);
  expect(plan.resources.filter(isWrite)).toEqual([]);
  expect(plan.warnings.join()).toContain(
    'annotate the Cluster slipway.dev/accept-corrections: "tags"',
  );
  await takeOver(world, copies);
  await world.settle();
  expect(changesSince(world, mark)).toEqual([]);

  await world.api.annotate(source.cluster, { "slipway.dev/accept-corrections": "tags" });
  await world.api.reconcile(source.controlPlane);
  await world.settle();
  expect(world.portal.find(VNET).tags.env).toBe("prod");
  expect(world.portal.find(managedClusterId()).tags.env).toBe("prod");
});

it("lets only an admin of all namespaces add to the resources that are adopted untagged", async () => {
  const { world, source } = await observed(await atSource({ api: "aso" }, TOKENS));
  const annotate = (annotations: object) =>
    world.api
      .as(TEAM_TOKEN)
      .request("PATCH", pathOf(source.controlPlane), { metadata: { annotations } });
  const name = "slipway.dev/adopt-resources";
  expect((await annotate({ team: "a" })).status).toBe(200);
  expect((await annotate({ [name]: VNET })).status).toBe(200);
  const refusal = await annotate({ [name]: networkId("hub", "virtualNetworks/hub") });
  expect(refusal.status).toBe(403);
  expect(refusal.body.message).toContain("resources that lack the cluster's tag");
});
