import type { Arm } from "../../../../azure/client/arm.ts";
import { Blocked } from "../../../../engine/blocked.ts";
import type { ObjectReader } from "../../../../engine/pipeline.ts";
import type { ManagedCluster } from "../../../../kube/managed-cluster.ts";
import { azureMachineSpec } from "../../../../model/cluster-api/azure-machine.ts";
import type { Cluster } from "../../../../model/cluster-api/cluster.ts";
import type { ObjectKey, StoredObject } from "../../../../model/object.ts";
import { isInitialized } from "../../cluster/announce.ts";
import { kubeadmControlPlaneKey, readWorkers } from "../../cluster/members.ts";
import { parseSpec } from "../../control-plane/spec.ts";
import { readDeployment } from "../../machine-deployment/model.ts";
import { readMachineSet } from "../../machine-set/model.ts";
import { readMachine } from "../../machine/model.ts";
import { specIn } from "../approval.ts";
import { networkOf, type ConnectContext } from "../azure-cluster.ts";
import { listClusterVms } from "../list-vms.ts";
import { checkQuota, type Demand } from "./quota.ts";

/** Throws Blocked if a cluster that has no VM yet would run out of quota before it has them all. */
export async function checkClusterQuota(
  context: ConnectContext & { objects: ObjectReader },
  arm: Arm,
  managed: ManagedCluster,
): Promise<void> {
  if (isInitialized(managed.cluster)) return;
  const demands = await demandsOf(context.objects, managed.cluster);
  try {
    await checkQuota(arm, networkOf(managed), demands);
  } catch (error) {
    // The cluster's own VMs count as in use, so with any of them the sum is too high.
    if (!(error instanceof Blocked) || (await listClusterVms(context, managed)).length === 0)
      throw error;
  }
}

/** What is faulty or missing counts for nothing here. Its own object reports it. */
async function demandsOf(objects: ObjectReader, cluster: Cluster): Promise<Demand[]> {
  const key = kubeadmControlPlaneKey(cluster);
  const controlPlane = key && (await objects.get(key));
  if (!controlPlane) return [];
  const demands: Demand[] = [];
  for (const owner of [controlPlane, ...(await readWorkers(cluster, objects))]) {
    const { source, count } = machinesOf(owner);
    const origin = source && !owner.metadata.deletionTimestamp && (await objects.get(source));
    const spec = origin && azureMachineSpec.safeParse(specIn(origin)).data;
    if (spec) demands.push({ spec, count });
  }
  return demands;
}

/** How many machines an object asks for, and the AzureMachine or template that describes them. */
function machinesOf(owner: StoredObject): { source: ObjectKey | undefined; count: number } {
  if (owner.kind === "Machine") return { source: readMachine(owner).infrastructure, count: 1 };
  if (owner.kind === "KubeadmControlPlane") {
    const { spec } = parseSpec(owner);
    return { source: spec?.template, count: spec?.replicas ?? 0 };
  }
  const read = owner.kind === "MachineSet" ? readMachineSet : readDeployment;
  const { template, replicas } = read(owner);
  return { source: template.infrastructure, count: replicas };
}
