import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../support/api-client.ts";
import { azureCluster, cluster } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { BareCluster, proxy, releasesIn, withRelease } from "./bare-cluster.ts";

const ORPHAN = { "slipway.dev/deletion-policy": "orphan" };
const RECORD = "/api/v1/namespaces/default/secrets/sh.helm.release.v1.greeter.v";

function secret(name: string, stringData: object) {
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace: "default" }, stringData };
}

describe("installing", () => {
  test("waits for the control plane, renders the values, and leaves no rights behind", async () => {
    const bare = await BareCluster.create({ isInitialized: false });
    const { api } = bare.world;
    const valuesTemplate = "for: {{ .Cluster.metadata.name }} {{ .ControlPlane.spec.version }}";
    await api.apply(proxy({ valuesTemplate, namespace: "greetings" }));
    expect(await bare.until("WaitingForControlPlane")).toMatchObject({ severity: "Info" });

    await bare.initialize();
    expect(await bare.until("Installing")).toMatchObject({ status: "False", severity: "Info" });
    const job = await bare.finishJob();
    await bare.world.settle();

    expect(job.file("values.yaml")).toBe("for: demo v1.33.4");
    expect(job.args.slice(-3)).toEqual(["--", "greeter", "greeter"]);
    expect(job.spec.template.spec).toMatchObject({
      hostNetwork: true,
      dnsPolicy: "Default",
      tolerations: [{ operator: "Exists" }],
      containers: [{ command: ["helm"], image: expect.stringContaining("@sha256:") }],
    });
    expect(bare.leftovers()).toEqual([]);
    expect(await bare.until("Installed")).toMatchObject({ status: "True" });
    expect(await api.isReady(proxy())).toBe(true);
    expect((await api.get(proxy())).status.matchingClusters).toMatchObject([{ name: "demo" }]);
    expect(await releasesIn(bare.world)).toMatchObject([
      { status: { status: "deployed", revision: 1 } },
    ]);
  });

  test("an edit reaches every cluster that matches before any resync, and no other", async () => {
    const world = new World({ SLIPWAY_MACHINES: "true", SLIPWAY_RESYNC_INTERVAL: "1000h" });
    const [one, two, other] = [
      await BareCluster.create({ world, name: "one" }),
      await BareCluster.create({ world, name: "one-more" }),
      await BareCluster.create({ world, name: "other" }),
    ];
    await world.api.patch(other.manifest, { metadata: { labels: { tier: "other" } } });

    for (const spec of [{}, { version: "2.0.0" }, { version: "2.0.0", valuesTemplate: "a: b" }]) {
      await world.api.apply(proxy(spec));
      await one.finishJob();
      await two.finishJob();
      await world.until(() => world.api.isReady(proxy()));
    }

    for (const bare of [one, two]) expect(bare.history().at(-1)).toBe("greeter 3 deployed");
    expect(other.writes).toEqual([]);
  });

  test("an edit waits for a running Helm, and replaces a Job that has not begun", async () => {
    const bare = await BareCluster.create();
    const { world } = bare;
    await world.api.apply(proxy());
    await bare.nextJob();
    await world.api.apply(proxy({ version: "2.0.0" }));
    await world.until(() => JSON.stringify(bare.jobs()).includes("--version=2.0.0"));

    bare.setPod(await bare.nextJob(), { phase: "Running" });
    await world.api.apply(proxy({ version: "3.0.0" }));
    await world.pass(2 * MINUTE);

    expect((await bare.finishJob()).args).toContain("--version=2.0.0");
    expect((await bare.finishJob()).args).toContain("--version=3.0.0");
  });

  test("a settled cluster costs one message a resync, and a removed release comes back", async () => {
    const { bare, world } = await withRelease();
    const [messages, writes] = [world.bus.sent.length, bare.writes.length];

    await world.pass(HOUR);

    const queues = world.bus.sent.slice(messages).map(({ queue }) => queue);
    expect(queues.filter((queue) => queue === "addons")).toHaveLength(6);
    expect(new Set(queues)).toEqual(new Set(["check-machines", "addons", "update-status"]));
    expect(bare.writes).toHaveLength(writes);

    bare.helm("uninstall", "greeter");
    await bare.finishJob();
    expect(bare.history()).toEqual(["greeter 1 deployed"]);
  });

  test("InstallOnce neither upgrades nor uninstalls", async () => {
    const { bare, world, api } = await withRelease({ reconcileStrategy: "InstallOnce" });
    await api.apply(proxy({ reconcileStrategy: "InstallOnce", version: "2.0.0" }));
    await world.settle();
    await api.delete(proxy());
    await world.settle();

    expect(await api.get(proxy())).toBeUndefined();
    expect(bare.history()).toEqual(["greeter 1 deployed"]);
  });

  test("a user's text stays one argument, which the kubelet does not expand", async () => {
    const bare = await BareCluster.create();
    await bare.world.api.apply(proxy({ version: "$(HOME) --post-renderer=x" }));

    expect((await bare.nextJob()).args).toContain("--version=$$(HOME) --post-renderer=x");
  });

  test("only the registry's own login, and only certificates, are copied from Secrets", async () => {
    const bare = await BareCluster.create();
    const { api } = bare.world;
    const pem = (type: string) => `-----BEGIN ${type}-----\nAAAA\n-----END ${type}-----\n`;
    const auths = { "registry.test": { auth: "ours" }, "other.test": { auth: "theirs" } };
    const [credentials, tlsConfig] = [
      { secret: { name: "login" } },
      { caSecret: { name: "login" } },
    ];
    await api.apply(proxy({ repoURL: "oci://registry.test/charts/", credentials, tlsConfig }));
    await bare.until("SecretNotFound");
    await api.apply(secret("login", { "config.json": "a password" }));
    expect((await bare.until("InvalidCredentials")).message).not.toContain("a password");

    const ca = pem("PRIVATE KEY") + pem("CERTIFICATE");
    await api.apply(secret("login", { "config.json": JSON.stringify({ auths }), "ca.crt": ca }));
    const job = await bare.nextJob();

    expect(job.args.at(-1)).toBe("oci://registry.test/charts/greeter");
    expect(job.file("registry.json")).toBe('{"auths":{"registry.test":{"auth":"ours"}}}');
    expect(job.file("ca.crt")).toBe(pem("CERTIFICATE"));
  });
});

test("a Cluster's status says no more of add-ons and machines once machines are off", async () => {
  const { bare, world, api } = await withRelease();
  const status = { controlPlane: { replicas: 1 }, workers: { replicas: 1 } };
  await api.request("PATCH", `${pathOf(bare.manifest)}/status`, { status });
  const fields = async () => Object.keys((await api.get(bare.manifest)).status);
  expect(await fields()).toEqual(expect.arrayContaining(["addons", "controlPlane", "workers"]));

  await api.annotate(bare.manifest, { "slipway.dev/machines": "false" });
  await world.settle();

  for (const field of ["addons", "controlPlane", "workers"])
    expect(await fields()).not.toContain(field);
});

describe("failures", () => {
  test("a faulty proxy is refused by field, and changes nothing that is installed", async () => {
    const { bare, world, api } = await withRelease();
    const writes = bare.writes.length;
    const faults: [object, string][] = [
      [{ chartName: "--help" }, "spec.chartName: must be the name of a chart"],
      [{ releaseName: "-f" }, "spec.releaseName: must be"],
      [{ repoURL: "https://me:hunter2@charts.test" }, "spec.repoURL: must not hold a user"],
      [{ verison: "2" }, 'spec.verison: unknown field; did you mean "version"?'],
      [{ clusterSelector: { matchLabel: {} } }, "spec.clusterSelector.matchLabel: unknown field"],
      [
        { options: { enableClientCache: true } },
        "spec.options.enableClientCache: is not supported",
      ],
      [{ tlsConfig: { caSecret: { name: "a", namespace: "b" } } }, "caSecret.namespace: must be"],
      [{ valuesTemplate: "{{ .Values.x }}" }, "spec.valuesTemplate: there is no .Values.x"],
      [{ valuesTemplate: "{{ if }}" }, "spec.valuesTemplate: 1:"],
      [{ clusterSelector: { matchLabels: { tier: "${TIER}" } } }, "cannot be in a label"],
    ];

    for (const [spec, message] of faults) {
      await expect(api.apply(proxy(spec))).rejects.toThrow(message);
    }

    // Only a Cluster can show that the output is faulty.
    await api.apply(proxy({ valuesTemplate: "a: [" }));
    await world.settle();
    const message = expect.stringContaining("spec.valuesTemplate: the output is not valid YAML");
    const refusal = { severity: "Error", message };
    expect(await api.condition(bare.manifest, "AddonsReady")).toMatchObject(refusal);
    expect(await api.condition(proxy())).toMatchObject(refusal);
    expect(bare.writes).toHaveLength(writes);
  });

  test("a faulty proxy is stored while machines are off, and reported once they are on", async () => {
    const world = new World();
    await world.api.apply(proxy({ verison: "2" }));
    world.restartWith({ SLIPWAY_MACHINES: "true" });
    const bare = await BareCluster.create({ world });

    expect((await bare.until("InvalidSpec")).message).toContain("spec.verison: unknown field");
    await world.api.annotate(proxy(), { note: "its fault holds up no other edit" });
  });

  test("the pod is kept off control-plane Nodes that are dead or being drained", async () => {
    const bare = await BareCluster.create();
    const labels = { "node-role.kubernetes.io/control-plane": "" };
    for (const [name, status] of Object.entries({
      dead: "Unknown",
      drained: "True",
      new: "False",
    })) {
      const spec = { unschedulable: name === "drained" };
      bare.request("POST", "/api/v1/nodes", { metadata: { name, labels }, spec });
      const conditions = [{ type: "Ready", status }];
      bare.request("PATCH", `/api/v1/nodes/${name}/status`, { status: { conditions } });
    }
    await bare.world.api.apply(proxy());

    const { nodeAffinity } = (await bare.nextJob()).spec.template.spec.affinity;
    const matchFields = ["dead", "drained"].map((name) => {
      return { key: "metadata.name", operator: "NotIn", values: [name] };
    });
    expect(nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution).toEqual({
      nodeSelectorTerms: [{ matchFields }],
    });
  });

  test("Helm's error is reported without the values, and retried ever more slowly", async () => {
    const bare = await BareCluster.create();
    const { world } = bare;
    await world.api.apply(proxy({ valuesTemplate: "db: {password: abc1, url: x://hunter2}" }));
    const error = 'Pulled: x\nError: Invalid value: "abc1", "x://hunter2", "eDovL2h1bnRlcjI="';
    const delays: number[] = [];
    for (let attempt = 0; attempt < 6; attempt += 1) {
      await bare.finishJob(error);
      const failedAt = world.clock.now();
      await bare.nextJob();
      delays.push(world.clock.now() - failedAt);
    }

    expect(await bare.until("HelmInstallOrUpgradeFailed")).toMatchObject({
      severity: "Warning",
      message:
        'HelmChartProxy greeter: Helm failed on release default/greeter: Invalid value: "[value]", "[value]", "[value]"',
    });
    expect(delays.at(-1)).toBeGreaterThan(8 * delays[0]!);
    const [release] = await releasesIn(world);
    expect(JSON.stringify([world.logs, await world.api.events(release)])).not.toContain("hunter2");
    await bare.finishJob();
    await bare.until("Installed");
  });

  test("a pod that cannot be made, scheduled or pulled says so, and a new image replaces it", async () => {
    const bare = await BareCluster.create();
    await bare.world.api.apply(proxy());
    const job = await bare.nextJob();
    await bare.until("PodNotCreated");

    const unscheduled = {
      type: "PodScheduled",
      status: "False",
      message: "0/1 nodes are available",
    };
    bare.setPod(job, { phase: "Pending", conditions: [unscheduled] });
    expect((await bare.until("PodUnschedulable")).message).toContain("0/1 nodes");

    bare.setPod(job, { conditions: [] });
    expect((await bare.until("PodNotStarted")).message).toContain("its Node reports nothing");

    const waiting = { reason: "ImagePullBackOff", message: "no such host" };
    bare.setPod(job, { containerStatuses: [{ state: { waiting } }] });
    expect((await bare.until("ImagePullFailed")).message).toMatch(
      /no such host.*SLIPWAY_HELM_IMAGE/,
    );

    bare.world.restartWith({ SLIPWAY_MACHINES: "true", SLIPWAY_HELM_IMAGE: "mirror.test/helm:3" });
    await bare.world.until(() => JSON.stringify(bare.jobs()).includes("mirror.test/helm:3"));
  });

  test("a release that a killed Job left pending recovers", async () => {
    const bare = await BareCluster.create();
    await bare.world.api.apply(proxy());
    bare.helm(...(await bare.nextJob()).args);
    bare.request("PATCH", `${RECORD}1`, { metadata: { labels: { status: "pending-install" } } });

    await bare.finishJob("killed");
    await bare.finishJob();

    expect(bare.history()).toEqual(["greeter 1 failed", "greeter 2 deployed"]);
  });

  test("a Job past its deadline on a dead Node loses its rights, and is run again", async () => {
    const bare = await BareCluster.create();
    await bare.world.api.apply(proxy());
    const job = await bare.nextJob();
    const conditions = [{ type: "FailureTarget", status: "True", reason: "DeadlineExceeded" }];
    const path = `/apis/batch/v1/namespaces/kube-system/jobs/${job.metadata.name}/status`;
    bare.request("PATCH", path, { status: { conditions } });

    await bare.world.until(() => bare.leftovers().length === 0);
    expect((await bare.until("HelmInstallOrUpgradeFailed")).message).toContain("DeadlineExceeded");
    await bare.finishJob();
    await bare.until("Installed");
  });

  test("someone else's upgrade of our release is left to finish", async () => {
    const { bare, api } = await withRelease();
    bare.request("PATCH", `${RECORD}1`, { metadata: { labels: { status: "pending-upgrade" } } });
    await api.apply(proxy({ version: "2.0.0" }));

    await bare.until("HelmReleasePending");

    expect(bare.history()).toEqual(["greeter 1 pending-upgrade"]);
    expect(bare.jobs()).toEqual([]);
  });

  test("someone else's release is neither upgraded nor uninstalled, until it is adopted", async () => {
    const bare = await BareCluster.create();
    const { api } = bare.world;
    bare.helm("install", "greeter", "greeter");
    await api.apply(proxy());
    await bare.until("ReleaseExists");
    await api.delete(proxy());
    await bare.world.until(async () => !(await api.get(proxy())));
    expect(bare.writes).toEqual([]);

    await api.apply(proxy());
    await api.annotate(proxy(), { "slipway.dev/adopt-release": "true" });
    await bare.finishJob();
    expect(bare.history().at(-1)).toBe("greeter 2 deployed");
  });

  test("a second proxy cannot take the release of the first", async () => {
    const { bare, api } = await withRelease();
    await api.apply(proxy({ releaseName: "greeter", version: "2.0.0" }, "a-second"));

    expect((await bare.until("DuplicateRelease")).message).toContain(
      "HelmChartProxy greeter installs",
    );
    expect(bare.jobs()).toEqual([]);
  });

  test.each([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])(
    "a crash after write %i runs Helm once, and leaks nothing",
    async (last) => {
      const bare = await BareCluster.create();
      const { world } = bare;
      let hasCrashed = false;
      world.intercept = async (_, proceed) => {
        const result = await proceed();
        if (!hasCrashed && bare.writes.length === last) {
          hasCrashed = true;
          world.crash();
        }
        return result;
      };
      await world.api.apply(proxy());

      await bare.finishJob();
      await bare.until("Installed");
      await world.settle();

      expect(hasCrashed).toBe(true);
      expect(bare.history()).toEqual(["greeter 1 deployed"]);
      expect(bare.leftovers()).toEqual([]);
    },
  );
});

describe("uninstalling", () => {
  test("follows when the cluster stops matching", async () => {
    const { bare, world, api } = await withRelease();
    await api.patch(bare.manifest, { metadata: { labels: { tier: "other" } } });

    await bare.finishJob();
    await world.settle();

    expect([bare.history(), bare.leftovers(), await releasesIn(world)]).toEqual([[], [], []]);
    await bare.until("NoAddons");
    expect(await api.condition(proxy())).toMatchObject({ reason: "NoMatchingClusters" });
  });

  test("is warned of by the edit that causes it", async () => {
    const { bare, api } = await withRelease();
    const warningsOf = async (object, patch: object) =>
      (await api.request("PATCH", `${pathOf(object)}?dryRun=All`, patch)).warnings.join();
    const unlabel = { metadata: { labels: { tier: null } } };
    const reselect = { spec: { clusterSelector: { matchLabels: { tier: "other" } } } };

    expect(await warningsOf(bare.manifest, unlabel)).toMatch(/HelmChartProxy greeter.*uninstalled/);
    expect(await warningsOf(proxy(), reselect)).toMatch(/Cluster default\/demo.*uninstalled/);
    expect(await warningsOf(bare.manifest, { metadata: { labels: { a: "b" } } })).toBe("");
    await api.annotate(proxy(), ORPHAN);
    expect(await warningsOf(bare.manifest, unlabel)).toBe("");
  });

  test("is called off when the label is put back before Helm has begun", async () => {
    const { bare, world, api } = await withRelease();
    await api.patch(bare.manifest, { metadata: { labels: { tier: null } } });
    expect((await bare.nextJob()).args[0]).toBe("uninstall");

    await api.patch(bare.manifest, { metadata: { labels: { tier: "test" } } });
    await world.until(() => !JSON.stringify(bare.jobs()).includes("uninstall"), MINUTE);
    await bare.finishJob();

    expect(bare.history()).toEqual(["greeter 1 superseded", "greeter 2 deployed"]);
  });

  test("does not follow the loss of the name label, for a proxy that the Cluster owns", async () => {
    const bare = await BareCluster.create();
    const { world } = bare;
    const label = (value: string | null) => ({ "cluster.x-k8s.io/cluster-name": value });
    const { apiVersion, kind, metadata } = await world.api.patch(bare.manifest, {
      metadata: { labels: label("demo") },
    });
    const own = proxy({ clusterSelector: { matchLabels: label("demo") } });
    const ownerReferences = [{ apiVersion, kind, name: "demo", uid: metadata.uid }];
    await world.api.apply({ ...own, metadata: { ...own.metadata, ownerReferences } });
    await bare.finishJob();

    await world.api.patch(bare.manifest, { metadata: { labels: label(null) } });
    await world.pass(MINUTE);

    expect(bare.jobs()).toEqual([]);
    expect(await world.api.isReady(own)).toBe(true);
  });

  test("comes before the install when the release is renamed", async () => {
    const { bare, api } = await withRelease();
    await api.apply(proxy({ releaseName: "renamed" }));

    const actions = [(await bare.finishJob()).args[0], (await bare.finishJob()).args[0]];

    expect(actions).toEqual(["uninstall", "upgrade"]);
    expect(bare.history()).toEqual(["renamed 1 deployed"]);
  });

  test("waits while the Cluster is paused, and holds the deleted proxy until it has worked", async () => {
    const { bare, world, api } = await withRelease();
    const writes = bare.writes.length;
    await api.patch(bare.manifest, { spec: { paused: true } });
    await api.delete(proxy());
    await world.settle();
    expect(await api.condition(proxy())).toMatchObject({ reason: "Paused" });
    expect(bare.writes).toHaveLength(writes);

    await api.patch(bare.manifest, { spec: { paused: false } });
    await world.until(() => bare.jobs().length > 0, 1000);
    await bare.finishJob("Error: a hook failed");
    await world.until(async () => (await api.condition(proxy()))?.reason === "HelmUninstallFailed");
    await bare.finishJob();
    await world.settle();

    expect(await api.get(proxy())).toBeUndefined();
    expect(bare.history()).toEqual([]);
  });

  test.each<[string, (bare: BareCluster) => Promise<unknown>]>([
    ["the proxy orphans", ({ world }) => world.api.annotate(proxy(), ORPHAN)],
    ["the Cluster orphans", ({ world, manifest }) => world.api.annotate(manifest, ORPHAN)],
    [
      "the Cluster is protected",
      ({ world, manifest }) =>
        world.api.annotate(manifest, { "slipway.dev/deletion-policy": "protect" }),
    ],
    ["the Cluster is being deleted", ({ world, manifest }) => world.api.delete(manifest)],
    [
      "machines are off",
      ({ world, manifest }) => world.api.annotate(manifest, { "slipway.dev/machines": "false" }),
    ],
  ])("does not happen when %s", async (_, prepare) => {
    const { bare, world, api } = await withRelease();
    const writes = bare.writes.length;

    await prepare(bare);
    await api.delete(proxy());
    await world.settle();

    expect([await api.get(proxy()), await releasesIn(world)]).toEqual([undefined, []]);
    expect(bare.writes).toHaveLength(writes);
  });

  test("waits while the Cluster's network is only observed", async () => {
    const { bare, world, api } = await withRelease();
    const network = azureCluster(
      "demo",
      {},
      { annotations: { "slipway.dev/observe-only": "true" } },
    );
    await api.apply(network);
    await api.patch(bare.manifest, {
      spec: { infrastructureRef: cluster("demo").spec.infrastructureRef },
    });
    const writes = bare.writes.length;

    await api.delete(proxy());
    await world.until(async () => (await api.condition(proxy()))?.reason === "ObserveOnly");
    await world.pass(15 * MINUTE);

    expect(bare.writes).toHaveLength(writes);
  });

  test("does not happen when only the Cluster is deleted", async () => {
    const { bare, world, api } = await withRelease();
    await api.patch(bare.manifest, { spec: { controlPlaneRef: null } });
    await api.delete(bare.manifest);
    await world.settle();

    expect([await api.get(bare.manifest), await releasesIn(world)]).toEqual([undefined, []]);
    expect(bare.history()).toEqual(["greeter 1 deployed"]);
    expect((await api.get(proxy())).status.matchingClusters).toEqual([]);
  });
});
