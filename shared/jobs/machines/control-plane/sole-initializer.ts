import { Blocked } from "../../../engine/blocked.ts";
import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { controlPlaneKey } from "../../../model/cluster-api/cluster.ts";
import type { ConnectContext } from "../azure-machine/azure-cluster.ts";
import { listClusterVms } from "../azure-machine/list-vms.ts";
import { refuseVms } from "./decide/takeover.ts";
import { initializerOf } from "./record.ts";

/**
 * The last check before a VM is created. An old export can bring back a first Machine with its
 * `kubeadm init` data, long after the cluster has replaced it. Throws Blocked or ArmError.
 */
export async function requireSoleInitializer(
  context: ConnectContext,
  managed: ManagedCluster,
  vmName: string,
): Promise<void> {
  const key = controlPlaneKey(managed.cluster);
  const controlPlane = key && (await context.objects.get(key));
  if (!controlPlane || initializerOf(controlPlane) !== vmName) return;
  const others = (await listClusterVms(context, managed)).filter(
    ({ name, role }) => role === "control-plane" && name.toLowerCase() !== vmName,
  );
  const refused = refuseVms(others);
  if (refused?.action !== "wait") return;
  throw new Blocked(refused.obstacle.reason, refused.obstacle.message);
}
