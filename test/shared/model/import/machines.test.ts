import { describe, expect, it } from "vitest";
import { addonRules } from "../../../../shared/model/import/addons.ts";
import { machineRules } from "../../../../shared/model/import/machines.ts";
import { mergePatch, type JsonObject } from "../../../../shared/model/json/merge-patch.ts";
import type { StoredObject } from "../../../../shared/model/object.ts";
import { sourceOf } from "../../../support/capz/move-in.ts";
import { CAPI, CAPZ, sourceObject, sourceSecret } from "../../../support/capz/objects.ts";

const named = (name: string) => ({ name, namespace: "default" });
const template = { kind: "AzureMachineTemplate", name: "vm" };
const settled = { observedGeneration: 1, replicas: 1, upToDateReplicas: 1 };
const authority = (purpose: string) =>
  sourceSecret(named(`demo-${purpose}`), { "tls.crt": "cert", "tls.key": "key" });
const PROXY_NAME = "helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name";

const OBJECTS = {
  cluster: sourceObject(CAPI, "Cluster", named("demo"), {
    spec: { controlPlaneRef: { kind: "KubeadmControlPlane", name: "cp" } },
  }),
  controlPlane: sourceObject(`controlplane.${CAPI}`, "KubeadmControlPlane", named("cp"), {
    spec: {
      replicas: 1,
      version: "v1.33.4",
      machineTemplate: {
        spec: { infrastructureRef: { ...template, apiGroup: CAPZ.split("/")[0] } },
      },
    },
    status: { ...settled, initialization: { controlPlaneInitialized: true } },
  }),
  deployment: sourceObject(CAPI, "MachineDeployment", named("md"), {
    spec: { replicas: 1, template: { spec: { infrastructureRef: template } } },
    status: settled,
  }),
  template: sourceObject(CAPZ, template.kind, named("vm"), { spec: {} }),
  machine: sourceObject(
    CAPI,
    "Machine",
    { ...named("m"), labels: { "cluster.x-k8s.io/control-plane": "" } },
    {
      spec: { version: "v1.33.4", infrastructureRef: { kind: "AzureMachine", name: "m" } },
      status: { nodeRef: { name: "m" } },
    },
  ),
  azureMachine: sourceObject(CAPZ, "AzureMachine", named("m"), {
    spec: { providerID: "azure:///x/m" },
  }),
  check: sourceObject(CAPI, "MachineHealthCheck", named("check"), { spec: {} }),
  proxy: sourceObject("addons.cluster.x-k8s.io/v1alpha1", "HelmChartProxy", named("cni"), {}),
  release: sourceObject(
    "addons.cluster.x-k8s.io/v1alpha1",
    "HelmReleaseProxy",
    { ...named("r"), labels: { [PROXY_NAME]: "cni" } },
    { status: { status: "deployed" } },
  ),
  ca: authority("ca"),
  etcd: authority("etcd"),
  front: authority("proxy"),
  sa: authority("sa"),
};

/** A merge patch for each object. Null takes the object away. */
type Edits = Partial<Record<keyof typeof OBJECTS | "pool", JsonObject | null>>;

function sourceWith(edits: Edits) {
  return sourceOf(Object.values(mergePatch(OBJECTS, edits)) as StoredObject[]);
}

function found(rule: "obstacles" | "unsettled", edits: Edits) {
  return [machineRules, addonRules].flatMap((rules) => rules[rule]!(sourceWith(edits)));
}

const kubeadm = (kubeadmConfigSpec: object): Edits => ({
  controlPlane: { spec: { kubeadmConfigSpec } },
});
const condition = (type: string) => ({ conditions: [{ type, status: "False" }] });

describe("a kubeadm cluster at its source", () => {
  it("has nothing in its way when it is at rest", () => {
    expect([found("obstacles", {}), found("unsettled", {})]).toEqual([[], []]);
  });

  it.each<[RegExp, Edits]>([
    [
      /MachinePool default\/p is a scale set/,
      { pool: { ...sourceObject(CAPI, "MachinePool", named("p"), {}) } },
    ],
    [
      /cp uses an external etcd/,
      kubeadm({ clusterConfiguration: { etcd: { external: { endpoints: ["e"] } } } }),
    ],
    [/cp uses Ignition/, kubeadm({ format: "ignition" })],
    [
      /cp uses join tokens of its own/,
      kubeadm({ initConfiguration: { bootstrapTokens: [{ token: "t" }] } }),
    ],
    [/demo-ca has no tls.key/, { ca: { data: { "tls.key": null } } }],
    [/demo-sa does not exist/, { sa: null }],
    [/AzureMachineTemplate vm, which does not exist/, { template: null }],
    [
      /for Windows/,
      { template: { spec: { template: { spec: { osDisk: { osType: "Windows" } } } } } },
    ],
    [
      /md .* takes only KubeadmConfigTemplate/,
      {
        deployment: {
          spec: {
            template: { spec: { bootstrap: { configRef: { kind: "TalosConfigTemplate" } } } },
          },
        },
      },
    ],
    [/is the VM other/, { azureMachine: { spec: { providerID: "azure:///x/other" } } }],
    [
      /check hands repairs to another/,
      { check: { spec: { remediation: { templateRef: { name: "t" } } } } },
    ],
    [/r has no HelmChartProxy/, { proxy: null }],
  ])("is left alone: %s", (message, edits) => {
    expect(found("obstacles", edits)).toContainEqual(expect.stringMatching(message));
  });

  it.each<[RegExp, Edits]>([
    [/cp is not initialised/, { controlPlane: { status: { initialization: null } } }],
    [/cp has an edit/, { controlPlane: { metadata: { generation: 2 } } }],
    [/cp is rolling out: 1 of its 2/, { controlPlane: { status: { replicas: 2 } } }],
    [
      /md is rolling out/,
      { deployment: { status: { upToDateReplicas: null, updatedReplicas: 0 } } },
    ],
    [/md is scaling from 1 to 3/, { deployment: { spec: { replicas: 3 } } }],
    [
      /Machine default\/m is being deleted/,
      { machine: { metadata: { deletionTimestamp: "now" } } },
    ],
    [/m has not joined/, { machine: { status: null } }],
    [/m is unhealthy/, { machine: { status: condition("HealthCheckSucceeded") } }],
    [
      /m has an operation running/,
      { azureMachine: { status: { longRunningOperationStates: [{}] } } },
    ],
    [/r has not finished/, { release: { status: { status: "pending-upgrade" } } }],
  ])("is not taken over yet: %s", (message, edits) => {
    expect(found("unsettled", edits)).toEqual([expect.stringMatching(message)]);
  });

  it("is at rest with outdated Machines that wait for their user", () => {
    const spec = { rollout: { strategy: { type: "OnDelete" } } };
    expect(found("unsettled", { deployment: { spec, status: { upToDateReplicas: 0 } } })).toEqual(
      [],
    );
  });

  it.each<[object, Edits]>([
    [{ template: "vm", machine: expect.stringMatching(/^[\da-f]{16}$/) }, {}],
    [
      { template: "old" },
      {
        azureMachine: { metadata: { annotations: { "cluster.x-k8s.io/cloned-from-name": "old" } } },
      },
    ],
    [{ machine: "outdated-upstream" }, { machine: { status: condition("UpToDate") } }],
    [{ machine: "outdated-upstream" }, { machine: { status: { v1beta2: condition("UpToDate") } } }],
  ])("records %j on the copy of a control plane Machine", (record, edits) => {
    const source = sourceWith(edits);
    const machine = source.objects.find(({ kind }) => kind === "Machine")!;
    const { annotations } = machineRules.copy!(machine, machine, source)!.metadata;
    expect(JSON.parse(annotations!["controlplane.slipway.dev/settings"]!)).toMatchObject(record);
  });
});
