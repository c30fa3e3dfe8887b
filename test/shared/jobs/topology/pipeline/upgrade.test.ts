import { describe, expect, it } from "vitest";
import type { World } from "../../../../support/world.ts";
import { applied, clusterOf, named, provisioned } from "./scenes.ts";
import { reconciledCondition, report, shape, workers } from "./scenes.ts";

const [OLD, NEW, NEXT, FAR] = ["v1.33.4", "v1.34.1", "v1.35.0", "v1.36.0"];
const ROLLED = { replicas: 1, upToDateReplicas: 1 };
const controlPlane = named("KubeadmControlPlane");
const deployment = (name: string) => named("MachineDeployment", `demo-${name}`);

function at(version: string, annotations: Record<string, string> = {}) {
  const all = workers({ name: "a" }, { name: "b", metadata: { annotations } }, { name: "c" });
  return clusterOf("demo", { version, ...all });
}

async function running(cluster = at(OLD)) {
  const world = await provisioned(cluster);
  await report(world, controlPlane, { version: OLD });
  for (const name of "abc") await report(world, deployment(name), ROLLED);
  return world;
}

/** Of the control plane, and then of each deployment. */
async function versions(world: World, names = "abc") {
  const all = [(await world.api.get(controlPlane)).spec.version];
  for (const name of names) {
    all.push((await world.api.get(deployment(name))).spec.template.spec.version);
  }
  return all;
}

describe("a new version", () => {
  it("goes to the control plane, and once that reports it to each deployment in turn", async () => {
    const world = await applied(await running(), at(NEW));
    expect(await versions(world)).toEqual([NEW, OLD, OLD, OLD]);
    expect(await reconciledCondition(world)).toMatchObject({
      reason: "ControlPlaneUpgradePending",
    });

    await report(world, controlPlane, { version: NEW });
    expect(await versions(world)).toEqual([NEW, NEW, OLD, OLD]);
    await report(world, deployment("a"), { replicas: 2, upToDateReplicas: 1 });
    expect(await versions(world)).toEqual([NEW, NEW, OLD, OLD]);
    await report(world, deployment("a"), ROLLED);
    expect(await versions(world)).toEqual([NEW, NEW, NEW, OLD]);
    await report(world, deployment("b"), ROLLED);
    expect(await versions(world)).toEqual([NEW, NEW, NEW, NEW]);
    expect(await reconciledCondition(world)).toMatchObject({ status: "True" });
  });

  it("never reaches the deployments while no provider reports", async () => {
    const world = await applied(await provisioned(at(OLD)), at(NEW));

    expect(await versions(world)).toEqual([NEW, OLD, OLD, OLD]);
  });

  it.each([
    ["defer-upgrade", [NEW, NEW, OLD, NEW]],
    ["hold-upgrade-sequence", [NEW, NEW, OLD, OLD]],
  ])("is held back by %s", async (name, expected) => {
    const world = await applied(
      await running(),
      at(NEW, { [`topology.cluster.x-k8s.io/${name}`]: "" }),
    );
    await report(world, controlPlane, { version: NEW });
    await report(world, deployment("a"), ROLLED);

    expect(await versions(world)).toEqual(expected);
    expect(await reconciledCondition(world)).toMatchObject({
      reason: "MachineDeploymentsUpgradeDeferred",
    });
  });

  it("goes to as many deployments at once as upgrade-concurrency says", async () => {
    const world = await applied(await running(), at(NEW));
    await world.api.annotate(at(NEW), { "topology.cluster.x-k8s.io/upgrade-concurrency": "2" });
    await report(world, controlPlane, { version: NEW });

    expect(await versions(world)).toEqual([NEW, NEW, NEW, OLD]);
  });

  it("gives a deployment that is added meanwhile what the control plane runs", async () => {
    const world = await applied(await running(), at(NEW));
    await applied(world, clusterOf("demo", { version: NEW, ...workers({ name: "d" }) }));

    expect(await versions(world, "d")).toEqual([NEW, OLD]);
  });

  it("does not keep a class's edits from a deployment that has no machines", async () => {
    const world = await applied(await provisioned(at(OLD)), at(NEW));
    const { ClusterClass } = shape();
    ClusterClass.spec.workers.machineDeployments[0].metadata = { labels: { tier: "gold" } };
    await applied(world, ClusterClass);

    expect((await world.api.get(deployment("a"))).metadata.labels.tier).toBe("gold");
    expect(await versions(world)).toEqual([NEW, OLD, OLD, OLD]);
  });

  it.each([
    ["v1.33.3", /no downgrades/],
    [NEXT, /skips a minor version/],
  ])("is refused if it is %s", async (version, cause) => {
    const world = await provisioned(at(OLD));

    await expect(world.api.apply(at(version))).rejects.toThrow(cause);
  });

  it("waits for the upgrade before it, and can be taken back if it runs too far ahead", async () => {
    const world = await applied(await running(), at(NEW));
    await applied(world, at(NEXT));
    expect(await versions(world)).toEqual([NEW, OLD, OLD, OLD]);

    await applied(world, at(FAR));
    expect(await reconciledCondition(world)).toMatchObject({ reason: "VersionRefused" });
    await applied(world, at(NEW));
    expect(await versions(world)).toEqual([NEW, OLD, OLD, OLD]);
    expect(await reconciledCondition(world)).toMatchObject({
      reason: "ControlPlaneUpgradePending",
    });
  });
});
