import { isEnrolled } from "../../../../../shared/model/cluster-api/enrolment.ts";
import type { StoredObject } from "../../../../../shared/model/object.ts";
import { collectionOf } from "../../../../support/api-client.ts";
import { cloudOf } from "../../../../support/capz/kubeadm/cloud.ts";
import { capzKubeadmCluster } from "../../../../support/capz/kubeadm/cluster.ts";
import type { CapzClusterOptions } from "../../../../support/capz/kubeadm/cluster.ts";
import { storeCopies } from "../../../../support/capz/move-in.ts";
import { workloadCluster, worldWithMachines } from "../../../../support/machines.ts";

/** A cluster that CAPZ has built, and Slipway's copies of it, still observed. */
export async function importedCluster(
  options: CapzClusterOptions,
  serve = (objects: StoredObject[]) => objects,
) {
  const world = await worldWithMachines();
  const { api } = world;
  const source = await capzKubeadmCluster(cloudOf(world), options);
  const mark = world.azure.requests().length;
  const kubeWrites: string[] = [];
  world.intercept = ({ target, writes, label }, proceed) => {
    // etcd is read with POSTs.
    if (target === "outbound" && writes && !label.includes("/v3/")) kubeWrites.push(label);
    return proceed();
  };
  const copies = await storeCopies(world, serve(source.objects));

  const list = async (kind: string): Promise<StoredObject[]> => {
    const sample = source.objects.find((each) => each.kind === kind)!;
    return (await api.request("GET", collectionOf(sample))).body.items;
  };
  return {
    world,
    api,
    source,
    copies,
    kube: workloadCluster(world),
    kubeWrites,
    list,
    copy: (kind: string) => copies.find((each) => each.kind === kind)!,
    names: async (kind: string) =>
      (await list(kind)).map(({ metadata }) => metadata.name).toSorted(),
    vms: () =>
      world.azure
        .virtualMachines()
        .map(({ name }) => name)
        .toSorted(),
    /** Slipway's, since the import. */
    azureWrites: () => world.writesSince(mark),
    enrolled: async () =>
      (await Promise.all(copies.map((each) => api.get(each)))).filter(
        (each) => each && isEnrolled(each),
      ),
  };
}

export type Scene = Awaited<ReturnType<typeof importedCluster>>;
