import { describe, expect, it } from "vitest";
import { World } from "../../../../support/world.ts";
import { machineTemplateOf, objectsIn } from "./cases.ts";
import { applied, made, named, reconciledCondition, report } from "./scenes.ts";

const { Cluster, ...shape } = await objectsIn("new-default-blocks-old-cluster");
const { MachineDeployment: upstream } = await objectsIn("takeover-named-deployment");
shape.ClusterClass.spec.workers.machineDeployments[0].machineHealthCheck = { maxUnhealthy: 1 };
const prod = structuredClone({ ...Cluster, metadata: { name: "prod" } });
prod.spec.topology.workers.machineDeployments = [{ name: "md-0", class: "w" }];

const OWNED = { "cluster.x-k8s.io/cluster-name": "prod", "topology.cluster.x-k8s.io/owned": "" };
const labelled = (type, name: string, spec: object, labels: object = OWNED) => ({
  apiVersion: type.apiVersion,
  kind: type.kind,
  metadata: { name, labels },
  spec,
});
const defaulted = { vmSize: "Standard_D2s_v5", identity: "None" };
const { labels } = upstream.metadata;
const templates = [
  labelled(
    shape.AzureMachineTemplate,
    "prod-md-0-bbbbb",
    { template: { spec: defaulted } },
    labels,
  ),
  labelled(shape.KubeadmConfigTemplate, "prod-md-0-aaaaa", { template: { spec: {} } }, labels),
];
const network = labelled(
  named("AzureCluster"),
  "prod-x7k2p",
  shape.AzureClusterTemplate.spec.template.spec,
);
const controlPlane = labelled(
  { ...shape.KubeadmControlPlaneTemplate, kind: "KubeadmControlPlane" },
  "prod-q9z4m",
  { version: "v1.33.4", kubeadmConfigSpec: {} },
);
const healthCheck = labelled({ ...upstream, kind: "MachineHealthCheck" }, "prod-md-0-h8s2d", {
  clusterName: "prod",
  selector: { matchLabels: labels },
});

const namesIn = async (world: World, kind?: string) =>
  (await made(world))
    .filter((each) => !kind || each.kind === kind)
    .map(({ metadata }) => metadata.name);
const takeOver = (...objects: object[]) =>
  applied(new World(), ...Object.values(shape), ...objects);

describe("what Cluster API made for a topology", () => {
  it("is adopted by its labels, with no new template, until the class changes", async () => {
    const theirs = [network, controlPlane, ...templates, upstream];
    const world = await takeOver(...theirs, healthCheck, prod);

    expect(await reconciledCondition(world, prod)).toMatchObject({ status: "True" });
    expect(new Set(await namesIn(world))).toEqual(
      new Set(theirs.map(({ metadata }) => metadata.name)),
    );
    const { metadata, spec } = await world.api.get(prod);
    expect(spec.infrastructureRef.name).toBe("prod-x7k2p");
    expect(spec.controlPlaneRef.name).toBe("prod-q9z4m");
    for (const each of [...theirs, healthCheck]) {
      expect((await world.api.get(each)).metadata.ownerReferences[0].uid).toBe(metadata.uid);
    }
    expect((await world.api.get(upstream)).spec.replicas).toBe(2);

    const larger = { spec: { template: { spec: { vmSize: "Standard_D8s_v5" } } } };
    await world.api.patch(shape.AzureMachineTemplate, larger);
    await world.settle();
    expect(await machineTemplateOf(world, upstream)).toMatchObject(larger);
    expect(await world.api.get(templates[0])).toBeUndefined();
    expect(await world.api.get(templates[1])).toBeDefined();
  });

  it("keeps a template in which CAPZ dropped a false and generated a key", async () => {
    const withSpec = (template, fields: object) => ({
      ...template,
      spec: { template: { spec: { ...template.spec.template.spec, ...fields } } },
    });
    const world = await takeOver(
      withSpec(shape.AzureMachineTemplate, { sshPublicKey: "", enableIPForwarding: false }),
      withSpec(templates[0], { sshPublicKey: "bWFkZS11cA==" }),
      upstream,
      prod,
    );

    expect(await namesIn(world, "AzureMachineTemplate")).toEqual(["prod-md-0-bbbbb"]);
  });

  it("is shown as adopted by a plan", async () => {
    const { objects } = await new World().api.plan(...Object.values(shape), upstream, prod);
    expect(objects!.filter(({ kind }) => kind === "MachineDeployment")).toMatchObject([
      { action: "change", name: "prod-md-0-h8s2d" },
    ]);
  });

  it("takes the place of a deployment with no machines, if it is written after the Cluster", async () => {
    const world = await takeOver(prod);
    await applied(world, ...templates, upstream);

    expect(await namesIn(world, "MachineDeployment")).toEqual(["prod-md-0-h8s2d"]);
    expect(await namesIn(world, "AzureMachineTemplate")).toEqual(["prod-md-0-bbbbb"]);
  });

  it("is reported, and never displaces a deployment that has machines", async () => {
    const world = await takeOver(prod);
    await report(world, named("MachineDeployment", "prod-md-0"), { replicas: 1 });
    await applied(world, upstream);

    expect(await namesIn(world, "MachineDeployment")).toHaveLength(2);
    expect(await reconciledCondition(world, prod)).toMatchObject({ reason: "DuplicateDeployment" });
  });

  it("blocks the topology if two objects claim one entry", async () => {
    const twin = { ...upstream, metadata: { name: "prod-md-0-zzzzz", labels } };
    const world = await takeOver(upstream, twin, prod);

    expect(await reconciledCondition(world, prod)).toMatchObject({ reason: "AmbiguousObject" });
  });
});

describe("another Cluster's object is not adopted, whatever its labels:", () => {
  const owner = { apiVersion: prod.apiVersion, kind: "Cluster", name: "other", uid: "u" };

  it.each([
    ["by its owner", { metadata: { ...upstream.metadata, ownerReferences: [owner] } }],
    ["by its clusterName", { spec: { ...upstream.spec, clusterName: "other" } }],
  ])("a deployment, %s", async (_, claim) => {
    const world = await takeOver({ ...upstream, ...claim });
    const before = await world.api.get(upstream);
    await applied(world, prod);
    await world.api.delete(prod);
    await world.settle();

    expect(await world.api.get(upstream)).toEqual(before);
  });

  it("a control plane that it refers to", async () => {
    const { apiVersion, kind } = controlPlane;
    const spec = { controlPlaneRef: { apiVersion, kind, name: "prod-q9z4m" } };
    const other = { ...prod, metadata: { name: "other" }, spec };
    const world = await takeOver(controlPlane, other, prod);

    expect((await world.api.get(prod)).spec.controlPlaneRef.name).toBe("prod");
  });
});
