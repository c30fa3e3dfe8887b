import { beforeAll, describe, expect, it } from "vitest";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { aksCluster, worldWithAks } from "../../support/aks.ts";
import { pathOf } from "../../support/api-client.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { clusterOf, named, shape, workers } from "../jobs/topology/pipeline/scenes.ts";

let world: World;

async function applyAs(manager: string, manifest, options = {}) {
  const { status, body } = await world.api.applyAs(manager, manifest, options);
  expect(status, body.message).toBeLessThan(300);
  await world.settle();
  return world.api.get(manifest);
}

/** Whom an apply conflicts with, and over what. */
async function conflictsOf(manifest) {
  const { status, body } = await world.api.applyAs("ann", manifest);
  expect(status).toBe(409);
  return body.details.causes.map(({ field, message }) => `${field}: ${message}`);
}

/** The fields of one manager's entries, as text. */
async function ownedBy(manager: string, object) {
  const { managedFields } = (await world.api.get(object)).metadata;
  return JSON.stringify(managedFields.filter((entry) => entry.manager === manager));
}

// Each test goes on from where the one before left the cluster.
describe("a cluster from a class, with a user and an autoscaler,", () => {
  const parts = shape();
  const cluster = clusterOf("demo", workers({ name: "a", replicas: 2 }));
  const deployment = named("MachineDeployment", "demo-a");
  const controlPlane = named("KubeadmControlPlane");
  const ofClass = parts.KubeadmControlPlaneTemplate.spec.template.spec;

  beforeAll(async () => {
    world = new World();
    ofClass.remediation = { maxRetry: 3 };
    for (const part of Object.values(parts)) await world.api.applyAs("ann", part);
    await applyAs("ann", cluster);
  });

  it("keeps what the jobs filled in when the Cluster is applied again, with no write", async () => {
    const before = await world.api.get(cluster);

    expect(await applyAs("ann", cluster)).toEqual(before);
    expect(await ownedBy("slipway-topology", cluster)).toMatch(
      /controlPlaneEndpoint.*controlPlaneRef.*infrastructureRef/,
    );
    expect(await ownedBy("slipway-network", named("AzureCluster"))).toContain("f:host");
  });

  it("names the class in a conflict over its field", async () => {
    expect(await conflictsOf({ ...deployment, spec: { replicas: 5 } })).toEqual([
      '.spec.replicas: conflict with "slipway-topology"',
    ]);
  });

  it("takes back a field that a user forces, once", async () => {
    const after = await applyAs("ann", { ...deployment, spec: { replicas: 5 } }, { force: true });
    await world.pass(25 * MINUTE);

    expect(after.spec.replicas).toBe(2);
    expect(await world.api.get(deployment)).toEqual(after);
    expect(await ownedBy("ann", deployment)).toBe("[]");
  });

  it("leaves the count to an autoscaler once the topology has none", async () => {
    await applyAs("ann", clusterOf("demo", workers({ name: "a" })));
    const scale = `${pathOf(deployment)}/scale?fieldManager=autoscaler`;
    await world.api.request("PATCH", scale, { spec: { replicas: 7 } });
    const metadata = { labels: { tier: "gold" } };
    await applyAs("ann", clusterOf("demo", workers({ name: "a", metadata })));

    expect(await world.api.get(deployment)).toMatchObject({ metadata, spec: { replicas: 7 } });
    expect(await ownedBy("autoscaler", deployment)).toContain("f:replicas");
    expect(await ownedBy("slipway-topology", deployment)).not.toContain("f:replicas");
  });

  it("keeps a user's item in the class's list, and a user's field in a map that it drops", async () => {
    const flag = { name: "v", value: "4" };
    const remediation = { retryPeriodSeconds: 60 };
    const clusterConfiguration = { controllerManager: { extraArgs: [flag] } };
    const spec = { remediation, kubeadmConfigSpec: { clusterConfiguration } };
    await applyAs("ann", { ...controlPlane, spec });
    delete ofClass.remediation;
    const [kept] = ofClass.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs;
    ofClass.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs = [kept];
    await applyAs("ann", parts.KubeadmControlPlaneTemplate);
    const after = await world.api.get(controlPlane);

    expect(after.spec.remediation).toEqual(remediation);
    expect(after.spec.kubeadmConfigSpec.clusterConfiguration.controllerManager).toEqual({
      extraArgs: [kept, flag],
    });
    await world.api.reconcile(cluster);
    expect(await applyAs("ann", { ...controlPlane, spec })).toEqual(after);
    expect((await applyAs("ann", controlPlane)).spec.remediation).toBeUndefined();
  });

  it("starts no run of a Cluster when only the owners of its class's fields change", async () => {
    const before = await world.api.runs(cluster);
    await applyAs("bob", parts.ClusterClass);

    expect(await ownedBy("bob", parts.ClusterClass)).toContain("f:patches");
    expect(await world.api.runs(cluster)).toEqual(before);
  });

  it("knows the topology's fields in objects that were stored without owners", async () => {
    for (const object of [deployment, cluster]) {
      await world.api.patch(object, { metadata: { managedFields: [{}] } });
    }
    const spec = { template: { spec: { version: "v1.33.5" } } };

    expect(await conflictsOf({ ...deployment, spec })).toEqual([
      '.spec.template.spec.version: conflict with "slipway-topology"',
    ]);
    await applyAs("flux", { ...cluster, spec: { paused: false } });
    expect(await ownedBy("before-first-apply", cluster)).not.toMatch(/infrastructureRef|Endpoint/);
  });
});

it("lets a user drop a part of a network, and change a list, in which a run filled ids in", async () => {
  world = await World.withIdentity();
  const withAddress = (publicIP: object, more: object = {}) => {
    const apiServerLB = { frontendIPs: [{ name: "front", publicIP }] };
    return azureCluster("demo", { networkSpec: { apiServerLB }, ...more });
  };
  const first = withAddress({ name: "api" }, { bastionSpec: { azureBastion: { sku: "Basic" } } });
  const built = await applyAs("ann", first);
  const [{ publicIP }] = built.spec.networkSpec.apiServerLB.frontendIPs;
  expect([built.spec.bastionSpec.azureBastion.subnet.id, publicIP.dnsName]).not.toContain(
    undefined,
  );

  expect(await applyAs("ann", first)).toEqual(built);
  const after = await applyAs("ann", withAddress({ name: "api" }));
  expect(after.spec.bastionSpec).toBeUndefined();
  expect(after.spec.networkSpec).toEqual(built.spec.networkSpec);
});

it("gives an autoscaled pool's count to the job that copies it from AKS", async () => {
  world = await worldWithAks();
  const spec = { enableAutoScaling: true, minCount: 3, maxCount: 5 };
  const all = aksCluster({ pools: [{ name: "pool0", mode: "System", spec }] });
  const pool = all.find(({ kind }) => kind === "MachinePool");
  delete pool.spec.replicas;
  for (const manifest of all) await world.api.applyAs("ann", manifest);
  await world.settle();
  const built = await world.api.get(pool);

  expect(built.spec.replicas).toBe(3);
  expect(await ownedBy("slipway-pool-status", pool)).toMatch(/providerIDList.*f:replicas/);
  expect(await ownedBy("slipway-aks-members", pool)).toContain("slipway.dev/machines");
  expect(await applyAs("ann", pool)).toEqual(built);
  expect(await conflictsOf({ ...pool, spec: { ...pool.spec, replicas: 4 } })).toEqual([
    expect.stringContaining('.spec.replicas: conflict with "slipway-pool-status"'),
  ]);
});
