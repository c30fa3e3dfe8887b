import { expect, it } from "vitest";
import { controlPlaneProblems } from "../../../../../shared/jobs/machines/control-plane/problems.ts";
import { settingsOf } from "../../../../../shared/jobs/machines/control-plane/settings.ts";
import { formatPath } from "../../../../../shared/model/problem.ts";

const GROUP = "infrastructure.cluster.x-k8s.io";
const template = { kind: "AzureMachineTemplate", name: "t" };
const v1 = (more = {}) => ({
  machineTemplate: { infrastructureRef: { apiVersion: `${GROUP}/v1beta1`, ...template, ...more } },
});
const v2 = { machineTemplate: { spec: { infrastructureRef: { apiGroup: GROUP, ...template } } } };
const surge = (maxSurge: number) => ({ type: "RollingUpdate", rollingUpdate: { maxSurge } });
const external = { endpoints: [], caFile: "a", certFile: "b", keyFile: "c" };

function refused(version: string, spec: object) {
  const problems = controlPlaneProblems({
    apiVersion: `controlplane.cluster.x-k8s.io/${version}`,
    kind: "KubeadmControlPlane",
    metadata: { name: "cp", namespace: "default" },
    spec: { version: "v1.33.4", ...(version === "v1beta1" ? v1() : v2), ...spec },
  });
  return problems.map(({ path }) => formatPath(path));
}

// prettier-ignore
it.each([
  ["v1beta1", { replicas: 2 }, "spec.replicas"],
  ["v1beta2", { replicas: 0 }, "spec.replicas"],
  ["v1beta1", { replica: 3 }, "spec.replica"],
  ["v1beta1", { version: "v1.33" }, "spec.version"],
  ["v1beta1", v1({ kind: "AWSMachineTemplate" }), "spec.machineTemplate.infrastructureRef"],
  ["v1beta1", v1({ namespace: "other" }), "spec.machineTemplate.infrastructureRef.namespace"],
  ["v1beta1", { machineNamingStrategy: { template: "fixed" } }, "spec.machineNamingStrategy.template"],
  ["v1beta2", { machineNaming: { template: "{{" } }, "spec.machineNaming.template"],
  ["v1beta1", { rolloutAfter: "2030-01-01T00:00:00Z" }, "spec.rolloutAfter"],
  ["v1beta2", { rollout: { before: { certificatesExpiryDays: 30 } } }, "spec.rollout.before"],
  ["v1beta1", { rolloutStrategy: surge(0) }, "spec.rolloutStrategy.rollingUpdate.maxSurge"],
  ["v1beta2", { remediation: { maxRetry: 0 } }, "spec.remediation"],
  ["v1beta2", { kubeadmConfigSpec: { clusterConfiguration: { etcd: { external } } } }, "spec.kubeadmConfigSpec.clusterConfiguration.etcd.external"],
])("in %s refuses %j by name", (version, spec, path) => {
  expect(refused(version, spec)).toEqual([path]);
});

it("accepts upstream's default strategy, and fields that were written in the other version", () => {
  expect(refused("v1beta1", { rolloutStrategy: surge(1), remediationStrategy: {} })).toEqual([]);
  expect(refused("v1beta1", v2)).toEqual([]);
});

it("takes the same settings in either API version as unchanged, and never changes their digests", () => {
  const older = { extraArgs: { b: "2", a: "1" }, timeoutForControlPlane: "20m" };
  const newer = { extraArgs: ["a", "b"].map((name, at) => ({ name, value: String(at + 1) })) };
  const timeouts = { controlPlaneComponentHealthCheckSeconds: 1200 };
  const settings = settingsOf("v1", { clusterConfiguration: { apiServer: older } }, "t");
  const same = { clusterConfiguration: { apiServer: newer }, initConfiguration: { timeouts } };
  expect(settingsOf("v1", same, "t")).toEqual(settings);
  expect(settingsOf("v1", {}, "t").cluster).not.toBe(settings.cluster);
  expect(settings).toMatchInlineSnapshot(`
    {
      "cluster": "bc150ddca0b09ed5",
      "machine": "164913034e4feab7",
      "version": "v1",
    }
  `);
});
