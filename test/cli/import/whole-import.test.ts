import { describe, expect, it } from "vitest";
import { ApiError } from "../../../cli/client/transport.ts";
import type { StoredObject } from "../../../shared/model/object.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { capzAksCluster } from "../../support/capz/aks/aks.ts";
import { armOf } from "../../support/capz/arm.ts";
import { capzIdentity } from "../../support/capz/identity.ts";
import { installUpstreamAddons } from "../../support/capz/kubeadm/addons.ts";
import { cloudOf } from "../../support/capz/kubeadm/cloud.ts";
import { capzKubeadmCluster } from "../../support/capz/kubeadm/cluster.ts";
import { capzNetwork, type CapzNetworkOptions } from "../../support/capz/network.ts";
import { CAPI, CLUSTER_NAME, ownedBy, sourceObject } from "../../support/capz/objects.ts";
import { groupId, SUBSCRIPTION } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { MemorySource } from "./memory-source.ts";
import { activeInSlipway, runImport, usersResource, type RunOptions } from "./scene.ts";
import {
  activeAtSource,
  BLOCK_MOVE,
  isAso,
  PAUSED,
  POLICY,
  type Held,
} from "./source-controllers.ts";

const MACHINES_ON = { SLIPWAY_MACHINES: "true" };
const takeOver = true;
const undo = true;

/** Clusters that are only a network cost little, and go through every step of the command. */
async function networks(
  names = ["demo"],
  settings = MACHINES_ON,
  options: CapzNetworkOptions = {},
) {
  const world = new World(settings);
  const { identity = capzIdentity() } = options;
  const all = [];
  for (const name of names)
    all.push(await capzNetwork(armOf(world), { ...options, name, identity }));
  const source = new MemorySource(all.flatMap(({ objects }) => objects));
  const run = (given?: RunOptions) => runImport(world, source, given);
  const inSlipway = () => activeInSlipway(world, all[0]!.objects);
  return { world, source, run, inSlipway, ...all[0]!, all };
}

function addTag({ source }: { source: MemorySource }) {
  source.patch(source.get("AzureCluster"), { spec: { additionalTags: { team: "blue" } } });
}

function beforeThePause(act: () => unknown): RunOptions["around"] {
  let writes = 0;
  return async ({ side }) => {
    if (side === "source" && (writes += 1) === 1) await act();
  };
}

describe("an import", () => {
  it("writes nothing at the source or in Azure, and nothing at all the second time", async () => {
    const { world, run, cluster, azureCluster, inSlipway } = await networks();
    const mark = world.azure.requests().length;

    const first = await run({ output: undefined });
    await world.settle();

    expect(first.text).toMatch(
      /^Cluster default\/demo: observed \(copies: 4 created\).*No changes in Azure/s,
    );
    expect(first.writes.filter(({ side }) => side === "source")).toEqual([]);
    expect(await inSlipway()).toEqual([]);
    expect((await world.api.get(azureCluster)).metadata.ownerReferences).toMatchObject([
      { kind: "Cluster", uid: (await world.api.get(cluster)).metadata.uid },
    ]);
    expect((await run()).writes).toEqual([]);
    expect(world.writesSince(mark)).toEqual([]);
  });

  it("follows the source, and keeps the switch that the user has set on the copy", async () => {
    const scene = await networks();
    const { world, source, run, cluster } = scene;
    const metadata = { name: "extra", namespace: "default", labels: { [CLUSTER_NAME]: "demo" } };
    const extra = sourceObject("v1", "ConfigMap", metadata, { data: { a: "b" } });
    source.add(extra);
    await run();
    await world.api.annotate(cluster, { "slipway.dev/machines": "true" });
    source.objects = source.objects.filter(({ kind }) => kind !== "ConfigMap");
    source.patch(cluster, { metadata: { labels: { tier: "gold" } } });
    addTag(scene);

    const { report } = await run();

    expect(report.objects).toMatchObject({ updated: 2, removed: 1 });
    expect(report.plan?.resources).toContainEqual(expect.objectContaining({ action: "change" }));
    expect(await world.api.get(extra)).toBeUndefined();
    expect((await world.api.get(cluster)).metadata).toMatchObject({
      labels: { tier: "gold" },
      annotations: { "slipway.dev/machines": "true", "slipway.dev/observe-only": "true" },
    });
  });

  it("names a cluster that Slipway cannot run, stores none of it, and goes on", async () => {
    const { world, source, run } = await networks();
    const infrastructureRef = {
      apiGroup: "infrastructure.cluster.x-k8s.io",
      kind: "AWSCluster",
      name: "a",
    };
    const other = sourceObject(
      CAPI,
      "Cluster",
      { name: "aws", namespace: "default" },
      { spec: { infrastructureRef } },
    );
    source.objects.unshift(other);

    const { reports, error } = await run();

    expect(reports.map(({ outcome }) => outcome)).toEqual(["left-alone", "observed"]);
    expect(error).toMatch(/^Cluster default\/aws: its infrastructure is AWSCluster/);
    expect(await world.api.get(other)).toBeUndefined();
  });

  it("takes one cluster by name or by label", async () => {
    const { source, run } = await networks(["demo", "other"]);
    source.patch(source.get("Cluster", "other"), { metadata: { labels: { tier: "gold" } } });

    expect((await run({ selector: "tier=gold" })).reports).toMatchObject([{ name: "other" }]);
    expect((await run({ names: ["demo"] })).reports).toMatchObject([{ name: "demo" }]);
    expect((await run({ names: ["dmeo"] })).error).toContain('has no Cluster "dmeo"');
  });

  it("brings an identity's Secret over from another namespace, with a note", async () => {
    const identity = capzIdentity({ secretNamespace: "vault" });
    const { world, run } = await networks(["demo"], MACHINES_ON, { identity });

    const { report, text } = await run();

    expect(report).toMatchObject({
      problems: [],
      notes: [expect.stringContaining("default/vault-cluster-identity-secret")],
    });
    const moved = { ...identity.secret!, metadata: { name: "vault-cluster-identity-secret" } };
    expect((await world.api.get(moved)).data).toEqual(identity.secret!.data);
    expect(await world.api.get(identity.secret!)).toBeUndefined();
    expect(text).not.toContain(identity.secret!.data["clientSecret"]);
  });

  it("never overwrites what Slipway has of its own, or what an active cluster uses", async () => {
    const { world, source, run, identity, all } = await networks(["demo", "other", "third"]);
    const secret = identity.secret!;
    const problemOf = async (name: string) => (await run({ names: [name] })).report.problems[0];
    await world.api.apply({ ...secret, data: { clientSecret: btoa("mine") } });
    expect(await problemOf("demo")).toContain(
      "already has a different Secret default/cluster-identity-secret (its data)",
    );

    await world.api.delete(secret);
    await world.api.apply({ apiVersion: CAPI, kind: "Cluster", metadata: { name: "third" } });
    expect(await problemOf("third")).toContain("already has another Cluster default/third");

    await run({ names: ["demo"], takeOver });
    source.patch(secret, { data: { clientSecret: btoa("rotated") } });
    expect(await problemOf("other")).toContain("which Cluster default/demo runs on in Slipway");
    expect((await world.api.get(secret)).data).toEqual(secret.data);
    expect(await world.api.get(all[1]!.cluster)).toBeUndefined();
  });

  it("does not overwrite an active cluster's template once the source has it for another alone", async () => {
    const { world, source, run, all } = await networks(["demo", "other"]);
    const metadata = { name: "workers", namespace: "default" };
    const ownerReferences = all.map(({ cluster }) => ownedBy(cluster));
    const runs = (command: string) => ({
      spec: { template: { spec: { preKubeadmCommands: [command] } } },
    });
    const template = sourceObject(
      `bootstrap.${CAPI}`,
      "KubeadmConfigTemplate",
      { ...metadata, ownerReferences },
      runs("old"),
    );
    source.add(template);
    expect((await run({ names: ["demo"], takeOver })).error).toBeUndefined();
    const { uid } = (await world.api.get(all[0]!.cluster)).metadata;
    const owner = { ...ownerReferences[0], uid };
    await world.api.patch(template, { ...runs("new"), metadata: { ownerReferences: [owner] } });
    // The first cluster is retired there.
    source.patch(template, { metadata: { ownerReferences: ownerReferences.slice(1) } });

    const { error } = await run({ names: ["other"] });

    expect(error).toContain("which Cluster default/demo runs on in Slipway");
    expect(await world.api.get(template)).toMatchObject(runs("new"));
  });
});

describe("Slipway's own objects", () => {
  it("include an identity, which serves in place of one that Slipway could not use", async () => {
    const spec = { type: "ServicePrincipalCertificate", certPath: "/etc/capz/cert.pem" };
    const { world, run, identity } = await networks(["demo"], MACHINES_ON, {
      identity: capzIdentity({ spec }),
    });
    expect((await run()).report).toMatchObject({
      outcome: "left-alone",
      problems: [expect.stringContaining("certPath")],
    });

    await world.api.apply(...capzIdentity({ spec: { type: "UserAssignedMSI" } }).objects);

    expect((await run()).report).toMatchObject({ outcome: "observed", problems: [] });
    expect((await world.api.get(identity.identity)).spec.type).toBe("UserAssignedMSI");
    expect(await world.api.get(identity.secret!)).toBeUndefined();
  });

  it("include an identity, and then the source's is not remarked on", async () => {
    const identity = capzIdentity({ spec: { type: "WorkloadIdentity" } });
    const { world, run } = await networks(["demo"], MACHINES_ON, { identity });
    await world.api.apply(...capzIdentity().objects);

    expect((await run()).report.notes).toEqual([expect.stringContaining("signs in with that")]);
  });

  it("get no add-on from the source", async () => {
    const { world, source, run } = await networks();
    const spec = { clusterSelector: {}, repoURL: "https://charts.test", chartName: "cni" };
    const metadata = { name: "cni", namespace: "default" };
    source.add(
      sourceObject("addons.cluster.x-k8s.io/v1alpha1", "HelmChartProxy", metadata, { spec }),
    );
    await world.api.apply({ apiVersion: CAPI, kind: "Cluster", metadata: { name: "mine" } });

    expect((await run()).error).toContain(
      "would also be installed in Slipway's Cluster default/mine",
    );
  });

  it("are all that is left if it refuses a copy halfway", async () => {
    const { world, run, objects } = await networks();
    const around: RunOptions["around"] = async ({ method, path }) => {
      if (method === "POST" && path.endsWith("/azureclusters"))
        throw new ApiError(403, "forbidden");
    };

    expect((await run({ around })).report).toMatchObject({ outcome: "left-alone" });
    await world.settle();
    for (const each of objects.filter((object) => !isAso(object)))
      expect(await world.api.get(each)).toBeUndefined();
  });
});

describe("a take-over", () => {
  type Scene = Awaited<ReturnType<typeof networks>>;
  const OPEN = { status: { longRunningOperationStates: [{ type: "PUT", name: "lb" }] } };

  it.each<[string, (scene: Scene) => unknown, string]>([
    ["machines are off", ({ world }) => world.restartWith({}), "machines are off"],
    [
      "the identity may only read",
      ({ world, identity }) =>
        world.azure.assignRoles(identity.identity.spec.clientID, [
          { scope: groupId("demo"), actions: ["*/read"] },
        ]),
      "permissions on",
    ],
    [
      "the source is at work",
      ({ source, azureCluster }) => source.patch(azureCluster, OPEN),
      "has not settled",
    ],
    ["Slipway would write to Azure", addTag, "pass --allow-changes"],
  ])("is refused, with the source untouched, if %s", async (_, arrange, cause) => {
    const scene = await networks();
    await arrange(scene);

    const { report, writes } = await scene.run({ takeOver });

    expect(report.outcome).toBe("refused");
    expect(report.problems[0]).toContain(cause);
    expect(writes.filter(({ side }) => side === "source")).toEqual([]);
    expect(await scene.inSlipway()).toEqual([]);
  });

  it("hands back by itself if the source changed before the pause reached it", async () => {
    const scene = await networks();
    const { source, run } = scene;
    const active = activeAtSource(source.objects, "demo");

    const { report } = await run({ takeOver, around: beforeThePause(() => addTag(scene)) });
    source.reconcile();

    expect(report.outcome).toBe("refused");
    expect(activeAtSource(source.objects, "demo")).toEqual(active);
    expect((await run({ takeOver, allowChanges: true })).report.outcome).toBe("taken-over");
  });

  it("waits for the source's controllers, unless the user has stopped them", async () => {
    const { run, inSlipway, source } = await networks();
    const before = source.contents();
    const meanwhile = () => {};

    const { error } = await run({ takeOver, meanwhile });
    expect(error).toContain(`AzureCluster default/demo is still annotated ${BLOCK_MOVE}`);
    expect(await inSlipway()).toEqual([]);
    expect(source.contents()).toEqual(before);

    expect((await run({ takeOver, meanwhile, controllersStopped: true })).error).toBeUndefined();
    expect(activeAtSource(source.objects, "demo")).toEqual([]);
    // Controllers that come back save "skip" as the policy to restore.
    source.reconcile();
    await run({ undo });
    source.reconcile();
    expect(source.contents()).toEqual(before);
  });

  it("hands back by itself if the source refuses a write", async () => {
    const { source, run } = await networks();
    const before = source.contents();
    const around: RunOptions["around"] = async ({ side, method, path }) => {
      const isPausing = !source.get("AzureCluster").metadata.annotations?.[PAUSED];
      if (side === "source" && path.includes("/azureclusters/") && isPausing)
        throw new ApiError(403, `cannot ${method}`);
    };

    expect((await run({ takeOver, around })).report).toMatchObject({
      problems: ["cannot PATCH"],
      notes: [expect.stringContaining("the source has the cluster again")],
    });
    source.reconcile();
    expect(source.contents()).toEqual(before);
  });

  it("says so if a credential expires halfway, and goes on with a new one", async () => {
    const { source, run, inSlipway } = await networks();
    const around: RunOptions["around"] = async ({ side }) => {
      if (side === "source" && source.get("Cluster").spec.paused)
        throw new ApiError(401, "expired");
    };

    expect((await run({ takeOver, around })).error).toContain("neither side runs that cluster");
    expect(await inSlipway()).toEqual([]);
    expect((await run()).error).toContain("has begun; end that with --take-over or --undo");
    expect((await run({ takeOver })).report.outcome).toBe("taken-over");
  });

  it("never unpauses a Cluster that has been deleted at the source meanwhile", async () => {
    const { source, run, cluster } = await networks();
    const meanwhile = () => {
      source.reconcile();
      if (!source.get("Cluster").metadata.deletionTimestamp)
        source.patch(cluster, { metadata: { deletionTimestamp: "2026-01-01T00:00:00Z" } });
    };

    expect((await run({ takeOver, meanwhile })).error).toContain("would delete it in Azure");
    expect((await run({ undo })).error).toContain("would delete it in Azure");
    expect(activeAtSource(source.objects, "demo")).toEqual([]);
  });

  it("does not start if the source was let go during the last checks", async () => {
    const { world, source, run, cluster, azureCluster, inSlipway } = await networks();
    world.intercept = async ({ target }, proceed) => {
      if (target === "arm" && source.get("Cluster").spec.paused) {
        source.patch(cluster, { spec: { paused: false } });
        source.patch(azureCluster, { metadata: { annotations: { [PAUSED]: null } } });
      }
      return proceed();
    };

    expect((await run({ takeOver })).error).toContain("lifts the pause of AzureCluster");
    expect(await inSlipway()).toEqual([]);
  });

  it.each(["aso", "managed"] as const)(
    "releases every ASO object of AKS in the %s API",
    async (api) => {
      const world = new World(MACHINES_ON);
      const { objects, cluster } = await capzAksCluster(cloudOf(world), { api });
      const source = new MemorySource([...objects, usersResource(objects)]);
      // In its ASO API, CAPZ labels no resource, and pauses one by applying it without its owner.
      const meanwhile = () => {
        source.reconcile();
        for (const each of api === "aso" ? source.objects.filter(isAso) : []) {
          const others = each.metadata.ownerReferences?.filter((owner: Held) => !owner.controller);
          source.patch(each, { metadata: { ownerReferences: others, labels: null } });
        }
      };

      expect((await runImport(world, source, { takeOver, meanwhile })).error).toBeUndefined();

      for (const { kind, metadata } of source.objects.filter(isAso)) {
        expect(metadata.annotations, kind).toMatchObject({ [POLICY]: "skip" });
        expect(metadata.finalizers ?? [], kind).not.toContain(
          "serviceoperator.azure.com/finalizer",
        );
      }
      await world.until(() => world.api.isReady(cluster), 10 * MINUTE);
      expect((await runImport(world, source, { undo })).report.problems).toEqual([]);
    },
  );

  it("stops all of one cluster, users' ASO objects too, and touches nothing that is shared", async () => {
    const { source, run, objects, cluster } = await networks(["demo", "other"]);
    source.add(usersResource(objects));
    source.patch(cluster, {
      metadata: { labels: { "kustomize.toolkit.fluxcd.io/name": "fleet" } },
    });
    const other = activeAtSource(source.objects, "other");

    const { report, writes } = await run({ names: ["demo"], takeOver });
    // GitOps puts back what its manifest says.
    source.patch(cluster, { spec: { paused: false } });
    source.reconcile();

    expect(activeAtSource(source.objects, "demo")).toEqual([]);
    expect(activeAtSource(source.objects, "other")).toEqual(other);
    const written = writes.filter(({ side }) => side === "source").map(({ path }) => path);
    expect(written.filter((path) => /other|identit|secrets/.test(path))).toEqual([]);
    expect(source.get("StorageAccount").metadata).toMatchObject({
      annotations: { [POLICY]: "skip" },
      finalizers: ["example.com/audit"],
    });
    expect(source.get("AzureCluster", "demo").metadata.finalizers).toBeUndefined();
    expect(source.get("Cluster", "demo").metadata.annotations).toMatchObject({
      "kustomize.toolkit.fluxcd.io/reconcile": "disabled",
    });
    expect(report.notes.join()).toMatch(
      /applied by Flux.*StorageAccount default\/demo-backups: yours/,
    );
  });

  it("does not start while something lifts the pause, and notices if that happens later", async () => {
    const { source, run, cluster, azureCluster, inSlipway } = await networks();
    const lift = () => {
      source.patch(cluster, { spec: { paused: false } });
      source.patch(azureCluster, { metadata: { annotations: { [PAUSED]: null } } });
    };
    const around: RunOptions["around"] = async ({ path }, send) => {
      await send();
      if (path.includes("/clusters/") && !source.get("Cluster").metadata.finalizers) lift();
    };

    expect((await run({ takeOver, around })).error).toContain("lifts the pause of AzureCluster");
    expect(await inSlipway()).toEqual([]);

    await run({ takeOver });
    lift();
    expect((await run()).error).toContain("AzureCluster default/demo is not paused at the source");
    await run({ takeOver });
    expect(source.get("AzureCluster").metadata.annotations).toHaveProperty([PAUSED]);
  });

  it("keeps the pause of a cluster that had one, on both sides", async () => {
    const { world, source, run, cluster } = await networks();
    source.patch(cluster, { spec: { paused: true } });
    source.reconcile();
    const before = source.contents();

    const { report } = await run({ takeOver });
    expect(report).toMatchObject({
      outcome: "taken-over",
      notes: [expect.stringContaining("stays paused")],
    });
    expect((await world.api.get(cluster)).spec.paused).toBe(true);

    await run({ undo });
    expect(source.contents()).toEqual(before);
  });

  it("by one installation shuts out another, even in a race", async () => {
    const { world, source, run, objects } = await networks();
    const second = new World(MACHINES_ON);
    await capzNetwork(armOf(second));
    const around = beforeThePause(() => run({ takeOver }));

    const { report } = await runImport(second, source, { takeOver, around });

    expect(report.problems).toEqual([expect.stringContaining("has taken it over")]);
    expect((await runImport(second, source, { undo })).report.outcome).toBe("refused");
    expect(activeAtSource(source.objects, "demo")).toEqual([]);
    expect(await activeInSlipway(second, objects)).toEqual([]);
    expect(await activeInSlipway(world, objects)).toEqual(["Cluster", "AzureCluster"]);
  });
});

describe("an undo", () => {
  it("leaves the source paused while one of Slipway's writes is on its way", async () => {
    const { world, source, run, azureCluster } = await networks();
    await run({ takeOver });
    await world.settle();
    const activeAtWrite: string[][] = [];
    let isHeldUp = false;
    world.intercept = async ({ target, writes }, proceed) => {
      if (target !== "arm" || !writes) return proceed();
      isHeldUp = true;
      await new Promise<void>((resume) => world.clock.after(9000, resume));
      activeAtWrite.push(activeAtSource(source.objects, "demo"));
      return proceed();
    };
    await world.api.patch(azureCluster, { spec: { additionalTags: { team: "blue" } } });
    await world.until(() => isHeldUp);

    expect((await run({ undo })).error).toContain(
      "AzureCluster default/demo differs in spec.additionalTags",
    );
    expect((await run({ undo, allowChanges: true })).report.outcome).toBe("handed-back");
    await world.settle();

    expect(activeAtWrite).not.toEqual([]);
    expect(activeAtWrite.flat()).toEqual([]);
  });

  it("does not interrupt the deletion of a part", async () => {
    const { world, run, azureCluster } = await networks();
    await run({ takeOver });
    await world.settle();
    await world.api.delete(azureCluster);

    const { report, writes } = await run({ undo, allowChanges: true });

    expect(report.problems[0]).toBe("AzureCluster default/demo is being deleted");
    expect(writes).toEqual([]);
  });

  it("is refused after a scale, names the Machine, and works once that has gone", async () => {
    const world = new World();
    const systemAssignedIdentityRole = { scope: `/subscriptions/${SUBSCRIPTION}/` };
    const site = await capzKubeadmCluster(cloudOf(world), {
      installAddons: installUpstreamAddons,
      workerMachine: { identity: "SystemAssigned", systemAssignedIdentityRole },
    });
    const { objects, cluster, deployment, machines } = site;
    const source = new MemorySource(objects);
    const run = (options: RunOptions) => runImport(world, source, options);
    const added = async (): Promise<StoredObject[]> => {
      const { body } = await world.api.request("GET", `/apis/${CAPI}/machines`);
      const names = machines.map(({ metadata }) => metadata.name);
      return body.items.filter(({ metadata }: StoredObject) => !names.includes(metadata.name));
    };
    // Machines are switched on only after the import, and the new one still gets its wide role.
    await run({});
    await world.api.annotate(cluster, { "slipway.dev/machines": "true" });
    expect((await run({ takeOver })).report.problems).toEqual([]);
    await world.api.patch(deployment, { spec: { replicas: 2 } });
    await world.until(async () => (await added()).some(({ status }: Held) => status?.nodeRef));
    const [machine] = await added();

    const { report, writes } = await run({ undo, allowChanges: true });
    expect(report.problems[0]).toBe(`Machine default/${machine!.metadata.name} is only in Slipway`);
    expect(writes).toEqual([]);
    // An import must not put the source's old picture over Slipway's either.
    expect(await run({})).toMatchObject({ writes: [], report: { outcome: "taken-over" } });

    await world.api.annotate(machine!, { "cluster.x-k8s.io/delete-machine": "" });
    await world.api.patch(deployment, { spec: { replicas: 1 } });
    await world.until(async () => (await added()).length === 0);
    expect((await run({ undo })).report).toMatchObject({ outcome: "handed-back", problems: [] });

    const mark = world.azure.requests().length;
    expect((await run({ takeOver })).report).toMatchObject({ outcome: "taken-over", problems: [] });
    await world.until(() => world.api.isReady(cluster), 10 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
  });
});
