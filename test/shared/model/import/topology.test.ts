import { expect, it } from "vitest";
import { classVersions, topologyRules } from "../../../../shared/model/import/topology.ts";
import { capzClass } from "../../../support/capz/class/class.ts";
import { sourceOf } from "../../../support/capz/move-in.ts";
import { CAPI, sourceObject } from "../../../support/capz/objects.ts";

const { clusterClass, templates, objects } = capzClass();

function clusterWith(condition: object = { status: "True" }, annotations = {}) {
  const status = { conditions: [{ type: "TopologyReconciled", ...condition }] };
  const metadata = { name: "demo", namespace: "default", annotations };
  return sourceObject(CAPI, "Cluster", metadata, { spec: { topology: {} }, status });
}

it("reads each group in the version that the class is written for", () => {
  expect(Object.fromEntries(classVersions(clusterClass))).toEqual({
    "infrastructure.cluster.x-k8s.io": "v1beta1",
    "controlplane.cluster.x-k8s.io": "v1beta2",
    "bootstrap.cluster.x-k8s.io": "v1beta2",
  });
});

it("names a missing class, and a template in another version than its class's patches", () => {
  const older = { ...templates.bootstrap, apiVersion: "bootstrap.cluster.x-k8s.io/v1beta1" };
  const obstaclesWith = (...others) =>
    topologyRules.obstacles(sourceOf([clusterWith(), ...others]));

  expect(obstaclesWith(...objects)).toEqual([]);
  expect(obstaclesWith()).toEqual([expect.stringContaining("ClusterClass that was not found")]);
  expect(obstaclesWith(clusterClass, older)).toEqual([
    expect.stringMatching(/standard-worker is served as v1beta1, but .* is written for v1beta2/),
  ]);
});

it.each([
  ["ControlPlaneUpgradePending", 1],
  ["ReconcileFailed", 1],
  ["MachineDeploymentsUpgradeDeferred", 0],
  ["ReconcilePaused", 0],
])("holds a take-over back for a topology that says %s: %i", (reason, count) => {
  const source = sourceOf([clusterWith({ status: "False", reason })]);
  expect(topologyRules.unsettled(source)).toHaveLength(count);
});

it("notes a hook that Slipway does not wait for", () => {
  const hook = { "before-upgrade.hook.cluster.cluster.x-k8s.io/backup": "" };
  expect(topologyRules.notes(sourceOf([clusterWith(undefined, hook)]))).toEqual([
    expect.stringMatching(/backup .* will not hold an upgrade back/),
  ]);
});
