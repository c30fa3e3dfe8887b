import { admit } from "../../../../../shared/model/admission/admit.ts";
import { mergePatch, type JsonObject } from "../../../../../shared/model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../../../../shared/model/object.ts";
import { formatProblem } from "../../../../../shared/model/problem.ts";
import { classKind } from "../../../../../shared/jobs/topology/class-kind.ts";
import { clusterKind } from "../../../../../shared/jobs/topology/cluster-kind.ts";

type Sample = Manifest & { spec: JsonObject };

export const V1 = "cluster.x-k8s.io/v1beta1";
export const V2 = "cluster.x-k8s.io/v1beta2";

const type = (group: string, kind: string) => ({
  apiVersion: `${group}.cluster.x-k8s.io/v1beta1`,
  kind,
});
export const NETWORK = type("infrastructure", "AzureClusterTemplate");
export const MACHINE = type("infrastructure", "AzureMachineTemplate");
export const PLANE = type("controlplane", "KubeadmControlPlaneTemplate");
export const BOOTSTRAP = type("bootstrap", "KubeadmConfigTemplate");

export function workerClass(name: string, more: object = {}) {
  const template = {
    bootstrap: { ref: { ...BOOTSTRAP, name: "join" } },
    infrastructure: { ref: { ...MACHINE, name: "vm" } },
  };
  return mergePatch({ class: name, template }, more as JsonObject);
}

/** A v1beta1 class with worker classes `linux-small`, `linux-large` and `windows-small`. */
export function classWith(changes: object = {}): Sample {
  const spec = {
    infrastructure: { ref: { ...NETWORK, name: "network" } },
    controlPlane: {
      ref: { ...PLANE, name: "plane" },
      machineInfrastructure: { ref: { ...MACHINE, name: "vm" } },
    },
    workers: {
      machineDeployments: ["linux-small", "linux-large", "windows-small"].map((name) =>
        workerClass(name),
      ),
    },
  };
  const metadata = { name: "base", namespace: "team" };
  return {
    apiVersion: V1,
    kind: "ClusterClass",
    metadata,
    spec: mergePatch(spec, changes as JsonObject),
  };
}

/** A v1beta1 Cluster of that class, with one deployment, `a`. */
export function clusterWith(changes: object = {}, rest: object = {}): Sample {
  const topology = {
    class: "base",
    version: "v1.33.4",
    controlPlane: { replicas: 3 },
    ...deployments({}),
  };
  const spec = { topology: mergePatch(topology, changes as JsonObject) };
  const metadata = { name: "demo", namespace: "team" };
  return mergePatch(
    { apiVersion: V1, kind: "Cluster", metadata, spec },
    rest as JsonObject,
  ) as Sample;
}

/** A topology's workers, named `a`, `b`, `c` unless they say otherwise. */
export function deployments(...entries: object[]) {
  const machineDeployments = entries.map((entry, index) => ({
    class: "linux-small",
    name: "abc"[index],
    ...entry,
  }));
  return { workers: { machineDeployments } };
}

export function variable(name: string, openAPIV3Schema: object, required = false) {
  return { name, required, schema: { openAPIV3Schema } };
}

export const ON_NETWORK = { ...NETWORK, matchResources: { infrastructureCluster: true } };
export const ON_PLANE = { ...PLANE, matchResources: { controlPlane: true } };

export function onWorkers(template: object, ...names: string[]) {
  return { ...template, matchResources: { machineDeploymentClass: { names } } };
}

export function patch(selector: object, ...jsonPatches: object[]) {
  return { name: "tune", definitions: [{ selector, jsonPatches }] };
}

export function admission(manifest: object, stored?: object) {
  const result = admit([classKind, clusterKind], manifest, stored as StoredObject | undefined);
  if (!result.ok) return { problems: result.problems.map(formatProblem), warnings: [] };
  return {
    problems: [],
    warnings: result.warnings.map(formatProblem),
    object: result.object as Sample,
  };
}

/** The object as it would be stored. */
export function accepted(manifest: object, stored?: object): Sample {
  const { problems, object } = admission(manifest, stored);
  if (!object) throw new Error(problems.join("\n"));
  return object;
}
