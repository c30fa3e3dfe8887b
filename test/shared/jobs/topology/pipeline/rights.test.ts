import { describe, expect, it } from "vitest";
import { cluster, identity, secret } from "../../../../support/manifests.ts";
import { World } from "../../../../support/world.ts";
import { applied, clusterOf, kindsMade, reconciledCondition, shape } from "./scenes.ts";

const TOKEN = "a-made-up-token-for-the-admin-of-one-namespace";
const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";

async function withTeam() {
  const tokens = [{ name: "team", token: TOKEN, roles: ["admin:default"] }];
  const world = await World.withIdentity({ SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) });
  return { world, team: world.api.as(TOKEN) };
}

function templateOf({ apiVersion, kind, spec }) {
  const metadata = { name: "disguise", namespace: "default" };
  return { apiVersion, kind: `${kind}Template`, metadata, spec: { template: { spec } } };
}

/** The example's class, with this template for one part, and no patch that could miss it. */
function classUsing(part: string, template) {
  const { AzureClusterIdentity: _, Secret: __, ...parts } = shape();
  const { apiVersion, kind, metadata } = template;
  parts.ClusterClass.spec[part] = { templateRef: { apiVersion, kind, name: metadata.name } };
  delete parts.ClusterClass.spec.patches;
  return [...Object.values(parts), template];
}

describe("a class", () => {
  const withSecret = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });
  const addon = {
    apiVersion: "addons.cluster.x-k8s.io/v1alpha1",
    kind: "HelmChartProxy",
    spec: {},
  };

  it.each([
    ["infrastructure", "an identity with Slipway's credentials", identity()],
    ["controlPlane", "an identity with Slipway's credentials", identity()],
    ["infrastructure", "an identity that lends out a Secret", withSecret],
    ["infrastructure", "an add-on", addon],
  ])("cannot make its %s %s", async (part, _, object) => {
    const { world, team } = await withTeam();
    const manifests = [...classUsing(part, templateOf(object)), clusterOf()];

    await expect(team.plan(...manifests)).rejects.toThrow(`cannot make ${object.kind} objects`);
    await team.apply(...manifests);
    await world.settle();

    expect(await world.api.get({ ...object, metadata: clusterOf().metadata })).toBeUndefined();
    expect(await kindsMade(world)).toEqual([]);
    expect(await reconciledCondition(world)).toMatchObject({
      reason: "InvalidClass",
      message: expect.stringContaining(`spec.${part}.templateRef`),
    });
  });
});

describe("deleting a Cluster", () => {
  it.each([
    ["an identity that takes an admin of all namespaces", identity({}, "other")],
    ["a Secret, which the commands queue may not touch", secret("made-up", "other")],
  ])("leaves %s, which it names as its infrastructure", async (_, object) => {
    const { world, team } = await withTeam();
    const { apiVersion, kind } = object;
    const greedy = cluster("demo", { infrastructureRef: { apiVersion, kind, name: "other" } });
    await applied(world, object);

    await team.apply(greedy);
    await team.delete(greedy);
    await world.settle();

    expect(await world.api.get(greedy)).toBeUndefined();
    expect((await world.api.get(object)).metadata.deletionTimestamp).toBeUndefined();
  });

  it("leaves an identity that it names as its control plane, whatever its labels", async () => {
    const { world, team } = await withTeam();
    const object = identity({}, "other");
    object.metadata.labels = { "topology.cluster.x-k8s.io/owned": "" };
    const controlPlaneRef = { apiVersion: CAPZ, kind: object.kind, name: "other" };
    const greedy = cluster("demo", { controlPlaneRef });
    await applied(world, object);

    await team.apply(greedy);
    await team.delete(greedy);
    await world.pass(60_000);

    expect((await world.api.get(object)).metadata.deletionTimestamp).toBeUndefined();
  });
});

describe("an identity that a class has made", () => {
  async function withOne() {
    const { world, team } = await withTeam();
    await team.apply(cluster());
    const { apiVersion, kind, metadata } = await team.get(cluster());
    const made = identity({}, "demo");
    Object.assign(made.metadata, {
      labels: { "topology.cluster.x-k8s.io/owned": "", "cluster.x-k8s.io/cluster-name": "demo" },
      annotations: { "topology.slipway.dev/last-rendered": "{}" },
      ownerReferences: [{ apiVersion, kind, name: "demo", uid: metadata.uid, controller: true }],
    });
    await applied(world, made);
    const { body } = await world.api.request("POST", "/doctor", {});
    return { world, team, made, findings: body.checks.filter(({ result }) => result !== "ok") };
  }

  it("fails doctor, even if nothing uses it", async () => {
    expect((await withOne()).findings).toContainEqual({
      name: "AzureClusterIdentity default/demo",
      result: "failed",
      message: expect.stringContaining("made from the class of Cluster demo"),
      fix: expect.stringContaining("Delete it"),
    });
  });

  it("goes with its Cluster", async () => {
    const { world, team, made } = await withOne();

    await team.delete(cluster());
    await world.settle();

    expect(await world.api.get(made)).toBeUndefined();
  });
});
