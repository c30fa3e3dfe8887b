import { readManifests } from "../../../../../cli/manifests/read.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { World } from "../../../../support/world.ts";

const { entries } = await readManifests({
  files: ["examples/class.yaml"],
  envFiles: [],
  environment: {},
});
const example = entries.map(({ value }) => value);

const GROUPS = {
  AzureCluster: "infrastructure.cluster.x-k8s.io/v1beta1",
  AzureMachineTemplate: "infrastructure.cluster.x-k8s.io/v1beta1",
  KubeadmControlPlane: "controlplane.cluster.x-k8s.io/v1beta2",
  KubeadmConfigTemplate: "bootstrap.cluster.x-k8s.io/v1beta2",
  MachineDeployment: "cluster.x-k8s.io/v1beta2",
};

/** A fresh copy of the example's class, its templates and its identity, by kind. */
export function shape() {
  const shared = example.filter(({ kind }) => kind !== "Cluster");
  return structuredClone(Object.fromEntries(shared.map((each) => [each.kind, each])));
}

export function clusterOf(name = "demo", topology: object = {}, spec: object = {}) {
  return {
    apiVersion: "cluster.x-k8s.io/v1beta2",
    kind: "Cluster",
    metadata: { name, namespace: "default" },
    spec: {
      topology: {
        classRef: { name: "standard" },
        version: "v1.33.4",
        controlPlane: { replicas: 3 },
        ...workers({ name: "a", replicas: 2 }),
        ...topology,
      },
      ...spec,
    },
  };
}

export function workers(...deployments: object[]) {
  const machineDeployments = deployments.map((each) => ({ class: "worker", ...each }));
  return { workers: { machineDeployments } };
}

export function named(kind: keyof typeof GROUPS, name = "demo") {
  return { apiVersion: GROUPS[kind], kind, metadata: { name, namespace: "default" } };
}

export async function applied(world: World, ...manifests) {
  await world.api.apply(...manifests);
  await world.settle();
  return world;
}

export function provisioned(cluster = clusterOf(), parts = shape()) {
  return applied(new World(), ...Object.values(parts), cluster);
}

/** Everything that a topology has made, whichever Cluster it is for. */
export async function made(world: World) {
  const objects = [];
  for (const [kind, apiVersion] of Object.entries(GROUPS)) {
    const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
    const { body } = await world.api.request(
      "GET",
      `${path}?labelSelector=topology.cluster.x-k8s.io/owned`,
    );
    objects.push(...body.items);
  }
  return objects;
}

export async function kindsMade(world: World) {
  return (await made(world)).map(({ kind }) => kind);
}

export const ONE_OF_EACH = [
  "AzureCluster",
  "AzureMachineTemplate",
  "AzureMachineTemplate",
  "KubeadmControlPlane",
  "KubeadmConfigTemplate",
  "MachineDeployment",
];

/** As a machine provider, which writes only the status. */
export async function report(world: World, object, status: object) {
  const observedGeneration = (await world.api.get(object)).metadata.generation;
  const body = { status: { observedGeneration, ...status } };
  const reply = await world.api.request("PATCH", `${pathOf(object)}/status`, body);
  if (reply.status !== 200) throw new Error(reply.body.message);
  await world.settle();
}

export function reconciledCondition(world: World, cluster = clusterOf()) {
  return world.api.condition(cluster, "TopologyReconciled");
}
