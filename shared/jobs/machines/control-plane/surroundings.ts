import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { OutboundError } from "../../../kube/outbound.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { keyOf } from "../../../model/object.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { TimeoutError, withTimeout } from "../../../runtime/timeout.ts";
import { listClusterVms } from "../azure-machine/list-vms.ts";
import { CLUSTER_API, readMachine, type Machine } from "../machine/model.ts";
import { isControlledBy } from "../machine/ownership.ts";
import { endpointOf } from "../secrets/admin-kubeconfig.ts";
import type { Surroundings } from "./decide/facts.ts";
import { initializerOf, isInitialized, type Context } from "./record.ts";

/** A load balancer with no machine behind it drops what it is sent, so a new cluster waits this out. */
const PROBE_TIME = 3 * SECOND;

/** Looks for what else there is of this cluster: in the store, in Azure and at its endpoint. */
export async function readSurroundings(
  context: Context,
  managed: ManagedCluster,
): Promise<Surroundings> {
  const { object } = context;
  const isNew = !isInitialized(object);
  const [vms, answeringEndpoint, hasLeftoverInitializer] = await Promise.all([
    listClusterVms(context, managed),
    isNew ? probeEndpoint(context, managed) : undefined,
    isNew && hasLeftover(context),
  ]);
  // Read after the VMs, so that a VM which is being made has its Machine here.
  const machines = await listMachines(context, managed);
  const isForeign = (machine: Machine): boolean =>
    !isEnrolled(machine.object) ||
    (machine.isControlPlane && !isControlledBy(machine.object, object));
  const recorded = new Set(
    machines
      .filter((machine) => !isForeign(machine))
      .map(({ infrastructure }) => infrastructure?.name.toLowerCase()),
  );
  return {
    foreignMachines: machines
      .filter((machine) => machine.isControlPlane && isForeign(machine))
      .map(({ name }) => name),
    unrecordedVms: vms
      .filter(({ name }) => !recorded.has(name.toLowerCase()))
      .map(({ name, role }) => ({ name, isControlPlane: role === "control-plane" })),
    hasLeftoverInitializer,
    answeringEndpoint,
  };
}

async function listMachines({ objects }: Context, { cluster }: ManagedCluster): Promise<Machine[]> {
  const { namespace, name } = keyOf(cluster);
  const machines: Machine[] = [];
  const scope = { group: CLUSTER_API, kind: "Machine", namespace };
  for await (const machine of objects.list?.(scope) ?? []) {
    if (clusterNameOf(machine) === name) machines.push(readMachine(machine));
  }
  return machines;
}

async function hasLeftover({ object, objects }: Context): Promise<boolean> {
  const name = initializerOf(object);
  const key = { ...keyOf(object), group: `infrastructure.${CLUSTER_API}`, kind: "AzureMachine" };
  return name !== undefined && (await objects.get({ ...key, name })) !== undefined;
}

/** The endpoint, if anything answers there. Nothing is sent that a stranger must not see. */
async function probeEndpoint(
  { services, clock, timing, signal: within }: Context,
  { cluster }: ManagedCluster,
): Promise<string | undefined> {
  const endpoint = endpointOf(cluster);
  const url = new URL(`https://${endpoint}/version`);
  const limit = Math.min(PROBE_TIME, timing.call);
  try {
    await withTimeout(clock, { scope: "call", limit, within }, (signal) =>
      services.outbound({ method: "GET", url, headers: {}, tls: { insecure: true }, signal }),
    );
    return endpoint;
  } catch (error) {
    if (error instanceof TimeoutError && error.scope === "call") return undefined;
    if (!(error instanceof OutboundError)) throw error;
    if (error.reason !== "AddressRefused") {
      return error.reason === "Unreachable" ? undefined : endpoint;
    }
    const message = `Slipway may not call the cluster's endpoint, and so could never finish it: ${error.message}`;
    throw new Blocked(error.reason, message);
  }
}
