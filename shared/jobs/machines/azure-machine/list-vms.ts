import { ArmError } from "../../../azure/client/arm-error.ts";
import { provisioningState, type Arm } from "../../../azure/client/arm.ts";
import { nameOf } from "../../../azure/client/resource-id.ts";
import { listFromProvider } from "../../../azure/reconcile/deletion/providers.ts";
import { ignoreForbidden } from "../../../azure/reconcile/failures.ts";
import { hasOwnerTag } from "../../../azure/reconcile/ownership/identify.ts";
import { powerStateOf, virtualMachine } from "../../../azure/types/virtual-machine.ts";
import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { clusterGroupOf, connectToAzure, networkOf, type ConnectContext } from "./azure-cluster.ts";
import { ownerTagOf, ROLE_TAG } from "./tags.ts";

/** The clusters of one subscription share a listing, if they ask at about the same time. */
const POWER_STATES_FRESH_FOR = 10 * SECOND;

export interface ClusterVm {
  id: string;
  name: string;
  /** `control-plane` or `node`. */
  role: string | undefined;
  provisioningState: string;
  /** Such as `running`. Absent if the identity may not list the subscription's VMs. */
  powerState?: string | undefined;
}

/** The VMs in the cluster's group that are tagged for it, from two listings. Throws Blocked or ArmError. */
export async function listClusterVms(
  context: ConnectContext,
  managed: ManagedCluster,
): Promise<ClusterVm[]> {
  const network = networkOf(managed);
  const arm = await connectToAzure(context, network);
  const ownerTag = ownerTagOf(managed.cluster.metadata.name);
  const group = clusterGroupOf(network);
  const listed = await listFromProvider(arm, group, virtualMachine).catch((error: unknown) => {
    if (error instanceof ArmError && error.fault.code === "ResourceGroupNotFound") return [];
    throw error;
  });
  const vms = listed.filter((vm) => hasOwnerTag({ ownerTag }, vm));
  if (vms.length === 0) return [];
  const powerStates = await arm.lookups
    .get("power states", POWER_STATES_FRESH_FOR, () => listPowerStates(arm, network.subscriptionID))
    .catch(ignoreForbidden);
  return vms.map(({ id = "", ...vm }) => ({
    id,
    name: nameOf(id),
    role: vm.tags?.[ROLE_TAG],
    provisioningState: provisioningState(vm),
    powerState: powerStates?.get(id.toLowerCase()),
  }));
}

/** By lowercased id. Azure lists power states only for a whole subscription. */
async function listPowerStates(
  arm: Arm,
  subscription: string,
): Promise<Map<string, string | undefined>> {
  const states = new Map<string, string | undefined>();
  const id = `/subscriptions/${subscription}/providers/${virtualMachine.name}`;
  const { apiVersion } = virtualMachine;
  for await (const vm of arm.list({ id, apiVersion, query: { statusOnly: "true" } })) {
    states.set(vm.id?.toLowerCase() ?? "", powerStateOf(vm));
  }
  return states;
}

/** As the cloud provider writes it on a Node: with the group's name in lowercase. */
export function providerIdOf(vmId: string): string {
  const steps = vmId.split("/").map((step, index) => (index === 4 ? step.toLowerCase() : step));
  return `azure://${steps.join("/")}`;
}
