// Reasons of a Machine's Ready condition. Its owners quote them in their own.

/** The Node has joined, and has no providerID yet or still has the cloud provider's taint. */
export const WAITING_FOR_CLOUD_PROVIDER = "WaitingForCloudProvider";
/** The Node has joined, and is NotReady because it has no CNI plugin. */
export const WAITING_FOR_NETWORK_PLUGIN = "WaitingForNetworkPlugin";

export const WAITING_FOR_BOOTSTRAP_DATA = "WaitingForBootstrapData";
export const WAITING_FOR_INFRASTRUCTURE = "WaitingForInfrastructure";
export const WAITING_FOR_CONTROL_PLANE = "WaitingForControlPlane";
export const WAITING_FOR_NODE = "WaitingForNode";
export const JOIN_TIMED_OUT = "JoinTimedOut";
export const NODE_DELETED = "NodeDeleted";

/** Whether a Ready condition's reason means "joined, and lacks only add-ons". */
export function lacksOnlyAddons(reason: string | undefined): boolean {
  return reason === WAITING_FOR_CLOUD_PROVIDER || reason === WAITING_FOR_NETWORK_PLUGIN;
}
