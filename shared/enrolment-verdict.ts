import { OBSERVING } from "./azure/reconcile/observe-only.ts";
import { Blocked } from "./engine/blocked.ts";
import type { EnrolmentVerdict } from "./engine/kstatus/serve-status.ts";
import { UNOBSERVED } from "./engine/kstatus/verdict.ts";
import type { ObjectReader } from "./engine/pipeline.ts";
import { refusalToEnrol } from "./engine/writes/enrol.ts";
import { PROXY, RELEASE } from "./jobs/addons/helm/release-proxy.ts";
import { SET } from "./jobs/addons/resource-set/schema.ts";
import { clustersWithMachines, selectsCluster } from "./jobs/addons/selection.ts";
import { isAksPoolOf } from "./jobs/aks/pools/read.ts";
import { kubeadmControlPlaneKey } from "./jobs/machines/cluster/members.ts";
import { clusterKeyOf, permittedCluster } from "./kube/managed-cluster.ts";
import { isName } from "./model/admission/metadata.ts";
import { aksControlPlaneKey, isAksCluster, isMachinePool } from "./model/cluster-api/aks.ts";
import { isCluster, type Cluster } from "./model/cluster-api/cluster.ts";
import { hasMachinesOn } from "./model/cluster-api/enrolment.ts";
import { keyOf, type StoredObject } from "./model/object.ts";
import type { MachineSettings } from "./runtime/machine-settings.ts";

type Switch = Pick<MachineSettings, "onByDefault">;

/** An object that belongs to a Cluster by name, and the kinds whose objects such a one brings. */
const NAMES_ITS_CLUSTER = /^Machine(Deployment|Set|Pool|HealthCheck)?$/;
const BRINGS_PARTS = /^Machine(Pool)?$/;
const PARTS = /^(KubeadmConfig|AzureMachine)$/;

/**
 * Tells an object that its Cluster is about to enrol, and that must not read as done, from one that
 * is only stored, for which nobody should wait.
 */
export function enrolmentVerdict(machines: Switch): EnrolmentVerdict {
  return async (object, objects) => {
    if (object.kind === RELEASE) return undefined;
    if (object.kind === PROXY || object.kind === SET) {
      const clusters = await clustersWithMachines(objects, keyOf(object).namespace, { machines });
      const isSelected = clusters.some((each) => selectsCluster(object, each) !== false);
      return isSelected ? UNOBSERVED : undefined;
    }

    // The label spares a list of parts that a provider looks after a query for each.
    const labelled = PARTS.test(object.kind) && (await clusterOf(object, objects));
    if (labelled && !hasMachinesOn(labelled, machines)) return undefined;

    const member = await memberFor(object, objects);
    if (!member && PARTS.test(object.kind)) return undefined;
    const cluster = member && (await clusterOf(member, objects));
    // Until its Cluster is written, the setting decides.
    if (!cluster) {
      return machines.onByDefault && !refusalToEnrol(clusterKeyOf(object).name, object)
        ? UNOBSERVED
        : undefined;
    }
    if (!hasMachinesOn(cluster, machines)) return undefined;
    if (!(await wouldEnrol(cluster, [member, object], objects))) return undefined;
    try {
      await permittedCluster({ object: cluster, objects, services: { machines } });
      return UNOBSERVED;
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      const { reason, message } = error;
      // An observed AKS cluster is enrolled, so that Azure is read for it.
      if (reason === OBSERVING && isAksCluster(cluster)) return UNOBSERVED;
      return { type: "Stalled", reason, message };
    }
  };
}

/** What ties the object to a Cluster: itself, its Machine or pool, or the Cluster's own reference. */
async function memberFor(
  object: StoredObject,
  objects: ObjectReader,
): Promise<StoredObject | undefined> {
  if (NAMES_ITS_CLUSTER.test(object.kind)) return object;
  for await (const user of objects.referrers(keyOf(object))) {
    if (isCluster(user) || BRINGS_PARTS.test(user.kind)) return user;
  }
  return undefined;
}

async function clusterOf(
  member: StoredObject,
  objects: ObjectReader,
): Promise<Cluster | undefined> {
  const key = clusterKeyOf(member);
  return isName(key.name) ? ((await objects.get(key)) as Cluster | undefined) : undefined;
}

/** Slipway runs only some kinds of cluster, and leaves alone what another provider has begun. */
async function wouldEnrol(
  cluster: Cluster,
  [member, object]: [StoredObject, StoredObject],
  objects: ObjectReader,
): Promise<boolean> {
  const aks = aksControlPlaneKey(cluster);
  const key = aks ?? kubeadmControlPlaneKey(cluster);
  const fits = isMachinePool(member)
    ? aks && isAksPoolOf(cluster, member) && !object.kind.startsWith("Kubeadm")
    : isCluster(member) || !aks;
  if (!key || !fits) return false;
  const controlPlane = await objects.get(key);
  return [controlPlane, object].every(
    (each) => !each || !refusalToEnrol(cluster.metadata.name, each),
  );
}
