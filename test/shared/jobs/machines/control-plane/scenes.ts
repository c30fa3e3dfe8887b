import { expect } from "vitest";
import type { Manifest } from "../../../../../shared/model/object.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../../../support/machines.ts";
import type { WholeClusterOptions } from "../../../../support/machines.ts";
import type { World } from "../../../../support/world.ts";

const MACHINES = "/apis/cluster.x-k8s.io/v1beta1/namespaces/default/machines";

/** A cluster with no workers, as its owner sees it. Nothing is applied yet. */
export async function scene(controlPlanes = 3, options: WholeClusterOptions = {}) {
  const files = wholeCluster({ controlPlanes, workers: 0, ...options });
  return sceneIn(await worldWithMachines(), files);
}

export function sceneIn(world: World, files: ReturnType<typeof wholeCluster>) {
  const { controlPlane } = files;
  const ready = () => world.api.condition(controlPlane);
  const status = async () => (await world.api.get(controlPlane)).status;
  /** Oldest first. */
  const machines = async () =>
    (await world.api.request("GET", MACHINES)).body.items.toSorted(
      (a: Manifest, b: Manifest) => Date.parse(createdAt(a)) - Date.parse(createdAt(b)),
    );
  const workload = workloadCluster(world);
  return {
    world,
    files,
    controlPlane,
    workload,
    ready,
    status,
    machines,
    names: async () => (await machines()).map(({ metadata }: Manifest) => metadata.name).sort(),
    members: () =>
      workload
        .etcdMembers()
        .map(({ name }) => name)
        .sort(),
    vms: () => world.clusters.vms().filter(({ power }) => power !== "deleted"),
    inits: () => world.clusters.vms().filter(({ command }) => command === "init"),
    edit: (spec: object) => world.api.patch(controlPlane, { spec }),
    says: (reason: string) => world.until(async () => (await ready())?.reason === reason),
    /** With Ready Nodes. */
    async build(...manifests: Manifest[]) {
      await world.api.apply(...(manifests.length > 0 ? manifests : files));
      await world.until(workload.isInitialised);
      workload.installAddons();
      await this.converge();
    },
    async converge() {
      await world.settle();
      await world.until(() => world.api.isReady(controlPlane));
      expect(this.members()).toEqual(await this.names());
    },
  };
}

export async function built(controlPlanes = 3) {
  const made = await scene(controlPlanes);
  await made.build();
  return made;
}

function createdAt({ metadata }: Manifest) {
  return (metadata as unknown as { creationTimestamp: string }).creationTimestamp;
}
