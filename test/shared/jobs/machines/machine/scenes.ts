import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { collectionOf } from "../../../../support/api-client.ts";
import {
  wholeCluster,
  workloadCluster,
  worldWithMachines,
  type WholeClusterOptions,
} from "../../../../support/machines.ts";
import type { World } from "../../../../support/world.ts";

export const V1 = "cluster.x-k8s.io/v1beta1";
export const V2 = "cluster.x-k8s.io/v1beta2";
const SET_NAME = "cluster.x-k8s.io/set-name";
export const POLICY = "slipway.dev/deletion-policy";

export function named(kind: string, name: string, apiVersion = V1) {
  return { apiVersion, kind, metadata: { name, namespace: "default" } };
}

export function azureMachine(name: string) {
  return named("AzureMachine", name, "infrastructure.cluster.x-k8s.io/v1beta1");
}

/** A cluster of one control plane machine and its workers, and the ways to look at them. */
export function sceneIn(world: World, options: WholeClusterOptions = {}) {
  const manifests = wholeCluster(options);
  const { deployment } = manifests;
  const list = async (kind: string, apiVersion = V1) =>
    (await world.api.request("GET", collectionOf(named(kind, "", apiVersion)))).body.items;
  const workers = async () =>
    (await list("Machine")).filter(({ metadata }) => metadata.labels?.[SET_NAME]);
  const kube = workloadCluster(world);
  return {
    world,
    api: world.api,
    manifests,
    deployment,
    kube,
    list,
    workers,
    workerNames: async (): Promise<string[]> =>
      (await workers()).map(({ metadata }) => metadata.name),
    node: (name: string) => kube.nodes().find(({ metadata }) => metadata.name === name),
    /** The names of the workers' VMs. */
    vms: () =>
      world.azure
        .virtualMachines()
        .map(({ name }) => name)
        .filter((name) => !name.includes("control-plane"))
        .toSorted(),
    ready: () => world.until(() => world.api.isReady(deployment)),
    gone: (object) => world.until(async () => !(await world.api.get(object))),
    reason: (object, reason: string, within = 30 * MINUTE) =>
      world.until(async () => (await world.api.condition(object))?.reason === reason, within),
    scale: (replicas: number) => world.api.patch(deployment, { spec: { replicas } }),
    editTemplate: (template: object) => world.api.patch(deployment, { spec: { template } }),
  };
}

export async function appliedScene(options: WholeClusterOptions = {}) {
  const scene = sceneIn(await worldWithMachines(), options);
  await scene.api.apply(...scene.manifests);
  return scene;
}

export async function readyScene(options: WholeClusterOptions = {}) {
  const scene = await appliedScene(options);
  await scene.world.until(scene.kube.isInitialised);
  scene.kube.installAddons();
  await scene.ready();
  await scene.world.settle();
  return scene;
}

export type Scene = ReturnType<typeof sceneIn>;

/** A running pod on a Node, with a budget that forbids its eviction. */
export async function guardedPod({ kube, world }: Scene, nodeName: string) {
  const metadata = { name: "database", labels: { app: "database" } };
  const containers = [{ name: "main", image: "example.test/database" }];
  const pods = "/api/v1/namespaces/default/pods";
  const budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
  kube.request("POST", pods, {
    apiVersion: "v1",
    kind: "Pod",
    metadata,
    spec: { nodeName, containers },
  });
  kube.request("POST", budgets, {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata,
    spec: { minAvailable: 1, selector: { matchLabels: metadata.labels } },
  });
  await world.until(() => kube.list(pods)[0].status?.phase === "Running");
  return {
    exists: () => kube.list(pods).length > 0,
    release: () => kube.request("DELETE", `${budgets}/database`),
  };
}
