import { expect, test } from "vitest";
import { decide } from "../../../cli/prune/decide.ts";
import { setOptionsOf } from "../../../cli/prune/flags.ts";
import { kinds } from "../../../shared/kinds.ts";

function actionFor(kind: string, { labels = {}, ...facts }: object & { labels?: object } = {}) {
  const metadata = { name: "a", labels: { "applyset.kubernetes.io/part-of": "id", ...labels } };
  const object = { apiVersion: "v1", kind, metadata };
  return decide({ object, ...facts }, { id: "id", prunesClusters: false }).action;
}

test("these kinds, and any that Slipway does not know, take --prune-clusters", () => {
  const names = [...new Set(kinds.map(({ kind }) => kind)), "AWSCluster"];

  expect(names.filter((kind) => actionFor(kind) === "block").toSorted()).toEqual([
    "AWSCluster",
    "AzureASOManagedCluster",
    "AzureASOManagedControlPlane",
    "AzureCluster",
    "AzureMachine",
    "AzureManagedCluster",
    "AzureManagedControlPlane",
    "Cluster",
    "ClusterClassRevision",
    "ClusterResourceSetBinding",
    "HelmChartProxy",
    "HelmReleaseProxy",
    "Infrastructure",
    "KubeadmConfig",
    "KubeadmControlPlane",
    "Machine",
  ]);
});

test.each([
  ["Namespace", {}, "release"],
  ["MachineDeployment", { labels: { "topology.cluster.x-k8s.io/owned": "" } }, "release"],
  ["MachineDeployment", { refusal: "its Cluster is protected" }, "block"],
  ["AzureMachineTemplate", { refusal: "its Cluster is protected" }, "keep"],
  ["AzureMachineTemplate", { user: "MachineDeployment default/a" }, "block"],
])("a %s with %o: %s", (kind, facts, action) => {
  expect(actionFor(kind, facts)).toBe(action);
});

test("no flag works without the one before it", () => {
  expect(() => setOptionsOf({ prune: true })).toThrow("--prune needs --applyset");
  expect(() => setOptionsOf({ applyset: "a", pruneClusters: true })).toThrow("needs --prune");
});
