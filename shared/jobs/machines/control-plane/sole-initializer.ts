import { Blocked } from "../../../engine/blocked.ts";
import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { controlPlaneKey } from "../../../model/cluster-api/cluster.ts";
import type { ConnectContext } from "../azure-machine/azure-cluster.ts";
import { listClusterVms } from "../azure-machine/list-vms.ts";
import { refuseVms } from "./decide/takeover.ts";
import { ownMachines } from "./machines.ts";
import { initializerOf } from "./record.ts";

/**
 * The last check before a VM is created. An old export can bring back a control plane Machine with
 * its bootstrap data, long after the cluster has replaced it. Throws Blocked or ArmError.
 */
export async function requireSoleInitializer(
  context: ConnectContext,
  managed: ManagedCluster,
  vmName: string,
): Promise<void> {
  const key = controlPlaneKey(managed.cluster);
  const controlPlane = key && (await context.objects.get(key));
  if (!controlPlane) return;
  const own = (await ownMachines(context.objects, controlPlane)).map(({ name }) => name);
  if (!own.includes(vmName)) return;
  const isInitializer = initializerOf(controlPlane) === vmName;
  const expected = isInitializer ? [vmName] : own;
  const others = (await listClusterVms(context, managed)).filter(
    ({ name, role }) => role === "control-plane" && !expected.includes(name.toLowerCase()),
  );
  const refused = refuseVms(others);
  if (refused?.action !== "wait") return;
  throw new Blocked(refused.obstacle.reason, refused.obstacle.message, { retries: true });
}
