import { MACHINES } from "../../../../model/cluster-api/enrolment.ts";
import { firstFew } from "../../../../runtime/first-few.ts";
import { refusal, type Step, type Surroundings } from "./facts.ts";

const MAX_NAMED = 5;

export const LEAVE_TO_PROVIDER = `If another provider runs this cluster, annotate the Cluster ${MACHINES}: "false"`;

/** Refuses to act beside control plane machines that this control plane did not make. */
export function refuseForeignControlPlane({
  foreignMachines,
  unrecordedVms,
}: Surroundings): Step | undefined {
  if (foreignMachines.length > 0) {
    return refusal(
      "ForeignMachines",
      `the cluster has control plane Machines that this control plane did not make: ${named(foreignMachines)}. ${LEAVE_TO_PROVIDER}; if their VMs are gone, delete them`,
    );
  }
  return refuseVms(unrecordedVms.filter(({ isControlPlane }) => isControlPlane));
}

/** Refuses to initialise over any sign of a cluster that exists already. */
export function refuseExistingCluster(surroundings: Surroundings): Step | undefined {
  const { unrecordedVms, answeringEndpoint } = surroundings;
  const refused = refuseForeignControlPlane(surroundings) ?? refuseVms(unrecordedVms);
  if (refused || !answeringEndpoint) return refused;
  return refusal(
    "ApiServerExists",
    `a server already answers at ${answeringEndpoint}, so Slipway starts no control plane there. ${LEAVE_TO_PROVIDER}; otherwise stop that server, or give this cluster another endpoint`,
  );
}

export function refuseVms(vms: { name: string }[]): Step | undefined {
  if (vms.length === 0) return undefined;
  return refusal(
    "UnrecordedVirtualMachines",
    `Azure has VMs with this cluster's tag that none of Slipway's Machines records: ${named(vms.map(({ name }) => name))}. ${LEAVE_TO_PROVIDER}; after a restore, restore a newer export; if they are left over, delete them in Azure`,
  );
}

export function named(names: string[]): string {
  return firstFew(names, MAX_NAMED).join(", ");
}
