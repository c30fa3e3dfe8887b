import { expect, it } from "vitest";
import { outdatedBecause } from "../../../../../shared/jobs/machines/control-plane/decide/outdated.ts";
import * as machines from "../../../../../shared/jobs/machines/control-plane/machines.ts";
import { readSpec } from "../../../../../shared/jobs/machines/control-plane/problems.ts";
import { settingsOf } from "../../../../../shared/model/cluster-api/control-plane-settings.ts";
import { readMachine } from "../../../../../shared/jobs/machines/machine/model.ts";
import { wholeCluster } from "../../../../support/machines.ts";

const join = (nodeRegistration: object) => ({ joinConfiguration: { nodeRegistration } });
const cluster = (clusterConfiguration: object) => ({ clusterConfiguration });
const flags = (extraArgs: object) => cluster({ apiServer: { extraArgs } });
const list = (...pairs: string[]) => pairs.map(([name, value]) => ({ name, value }));
const file = (more = {}) => ({ files: [{ path: "/a", content: "x", ...more }] });

function digests(kubeadm: object) {
  const settings = settingsOf("v1.33.4", { ...kubeadm }, { name: "t" });
  return [settings.cluster, settings.machine];
}

// prettier-ignore
it.each([
  [flags({ b: "2", a: "1" }), flags(list("a1", "b2"))],
  [{}, { ...cluster({ scheduler: {}, etcd: { local: { extraArgs: {} } } }), files: [] }],
  [{}, { format: "cloud-config", ...cluster({ certificatesDir: "/etc/kubernetes/pki", imageRepository: "" }) }],
  [file(), file({ append: false, owner: "root:root", permissions: "0644" })],
  [{}, cluster({ dns: { imageTag: "v1.12.1" }, clusterName: "a", apiServer: { timeoutForControlPlane: "20m" } })],
  [{}, { initConfiguration: { skipPhases: ["addon/kube-proxy"] }, verbosity: 5 }],
  [{}, { joinConfiguration: { controlPlane: {}, discovery: { timeout: "5m" }, timeouts: { discoverySeconds: 9 } } }],
  [{}, join({ imagePullPolicy: "IfNotPresent", ignorePreflightErrors: ["all"] })],
])("replaces no Machine for a change from %j to %j", (before, after) => {
  expect(digests(after)).toEqual(digests(before));
});

it.each([
  [flags({ a: "1" }), flags({ a: "2" })],
  [{}, flags({ timeout: "" })],
  [flags(list("a1", "a2")), flags(list("a2", "a1"))],
  [{}, cluster({ featureGates: { ControlPlaneKubeletLocalMode: false } })],
  [{}, cluster({ etcd: { local: { imageTag: "3.5.21-0" } } })],
  [{}, join({ kubeletExtraArgs: { v: "2" } })],
  [{}, join({ taints: [] })],
  [file(), file({ permissions: "0600" })],
])("replaces the Machines for a change from %j to %j", (before, after) => {
  expect(digests(after)).not.toEqual(digests(before));
});

// If one of the next two fails, an upgrade of Slipway would replace every control plane Machine.

it("never changes the digests that Machines store", () => {
  const kubeadm = {
    ...cluster({ apiServer: { extraArgs: { b: "2", B: "1" }, certSANs: ["a"] } }),
    ...join({ name: "n", kubeletExtraArgs: { v: "2" }, taints: [] }),
    ...file({ append: true }),
    mounts: [["LABEL=etcd_disk", "/var/lib/etcddisk"]],
    users: [{ name: "u", lockPassword: false }],
  };
  expect(digests(kubeadm)).toEqual(["88f3ade2f9826237", "1a1c965e8e5a1955"]);
});

it("reads the digests of Machines from before rolls existed, and converts those that match", () => {
  const EARLIER = "controlplane.slipway.dev/made-with";
  const annotations = { [EARLIER]: "bc150ddca0b09ed5/164913034e4feab7" };
  const { controlPlane } = wholeCluster();
  const machine = readMachine({
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind: "Machine",
    metadata: { name: "m", annotations },
    spec: { version: "v1.33.4" },
  });
  const judge = (kubeadm: object) => {
    const spec = readSpec(controlPlane);
    const template = { ...spec.template, name: "t" };
    const wanted = machines.wantedBy({ ...spec, kubeadm: { ...kubeadm }, template }, 0);
    return {
      causes: outdatedBecause(machines.factsOfMachine(machine, wanted), wanted),
      kept: machines.inPlaceFields(controlPlane, wanted, { machine }).annotations?.[EARLIER],
    };
  };
  expect(judge(flags({ a: "1", b: "2" }))).toEqual({ causes: [], kept: undefined });
  expect(judge(flags({ a: "1" }))).toEqual({
    causes: ["clusterConfiguration has changed"],
    kept: annotations[EARLIER],
  });
});
