import { Blocked } from "../../../engine/blocked.ts";
import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { controlPlaneKey } from "../../../model/cluster-api/cluster.ts";
import type { ConnectContext } from "../azure-machine/azure-cluster.ts";
import { listClusterVms } from "../azure-machine/list-vms.ts";
import { CLUSTER_API } from "../machine/model.ts";
import { isControlledBy } from "../machine/ownership.ts";
import { refuseVms } from "./decide/takeover.ts";
import { initializerOf } from "./record.ts";

/**
 * The last check before a VM is created. An old export can bring back a control plane Machine with
 * its bootstrap data, long after the cluster has replaced it. Throws Blocked or ArmError.
 */
export async function requireNotReplaced(
  context: ConnectContext,
  managed: ManagedCluster,
  vmName: string,
): Promise<void> {
  const key = controlPlaneKey(managed.cluster);
  const controlPlane = key && (await context.objects.get(key));
  if (!key || !controlPlane) return;
  const isOwn = async (name: string): Promise<boolean> => {
    const machine = await context.objects.get({
      ...key,
      group: CLUSTER_API,
      kind: "Machine",
      name,
    });
    return machine !== undefined && isControlledBy(machine, controlPlane);
  };
  const isInitializer = initializerOf(controlPlane) === vmName;
  if (!isInitializer && !(await isOwn(vmName))) return;
  const others = [];
  for (const vm of await listClusterVms(context, managed)) {
    const name = vm.name.toLowerCase();
    if (vm.role !== "control-plane" || name === vmName) continue;
    if (isInitializer || !(await isOwn(name))) others.push(vm);
  }
  const refused = refuseVms(others);
  if (refused?.action !== "wait") return;
  throw new Blocked(refused.obstacle.reason, refused.obstacle.message, { retries: true });
}
