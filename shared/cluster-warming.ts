import { identityKind } from "./azure/identity/kind.ts";
import { DELETE_DEPENDENTS } from "./engine/dependents/deletion-job.ts";
import type { ManagedKind, Warming } from "./engine/pipeline.ts";
import { aksKinds } from "./jobs/aks/kinds.ts";
import { machineKinds } from "./jobs/machines/kinds.ts";
import { isAksCluster } from "./model/cluster-api/aks.ts";
import { controlPlaneKey, type Cluster } from "./model/cluster-api/cluster.ts";
import { hasMachinesOn, isEnrolled } from "./model/cluster-api/enrolment.ts";
import { clusterNameOf } from "./model/cluster-membership.ts";
import type { StoredObject } from "./model/object.ts";
import queues from "./queues.json" with { type: "json" };
import { MINUTE } from "./runtime/clock.ts";
import type { MachineSettings } from "./runtime/machine-settings.ts";

// The jobs of one cluster set each other going, and none may import another. So the functions that
// each one needs of the others are listed here.

type Switch = Pick<MachineSettings, "onByDefault">;

const { network, machines, aks, addons, topology } = queues.phases;
const TOPOLOGY = topology.filter((name) => name !== "class-waves");
const WITH_MACHINES = [...TOPOLOGY, ...machines, ...addons];
const WITH_AKS = [...TOPOLOGY, "resource-group", "vnet", "subnets", ...aks, ...addons];
/** What any Cluster with machines on runs when it is woken. */
const CLUSTER_PHASES = [...TOPOLOGY, "check-machines", "aks-members", "pool-status", "addons"];
const DELETION = [DELETE_DEPENDENTS, "check-machines"];
const ADDON_KINDS = ["HelmChartProxy", "HelmReleaseProxy", "ClusterResourceSet"];

/** A network takes about a minute, and tells its Cluster nothing until it is Ready. */
const WAIT_FOR_NETWORK = 3 * MINUTE;

/** The kind's row, with what its changes need of the cluster's other jobs. */
export function withClusterWarming<Services>(
  row: ManagedKind<Services>,
  settings: Switch,
): ManagedKind<Services> {
  const warming = warmingOf(row, settings);
  const { job } = row;
  return {
    ...row,
    ...(job && warming && { job: { ...job, warming: { ...job.warming, ...warming } } }),
    writeNeeds: (object) => writeNeeds(row, object, settings),
  };
}

function warmingOf(row: ManagedKind<never>, settings: Switch): Warming<unknown> | undefined {
  if (row.kind === "Cluster") {
    const alsoNeeds = (object: StoredObject): string[] =>
      withDeletion(object, clusterNeeds(object, settings));
    return { alsoNeeds, waitsForOthers: WAIT_FOR_NETWORK };
  }
  if (row.kind === "AzureCluster") {
    const phases = settings.onByDefault ? [...TOPOLOGY, "check-machines", "addons"] : TOPOLOGY;
    return { alsoNeeds: (object) => (clusterNameOf(object) ? withDeletion(object, phases) : []) };
  }
  const needs = memberNeeds(row);
  return needs && { alsoNeeds: (object) => withDeletion(object, needs) };
}

/** A Cluster's deletion goes on when a part of it has gone, which may take many minutes. */
function withDeletion(object: StoredObject, needs: string[]): string[] {
  return object.metadata.deletionTimestamp ? [...needs, ...DELETION] : needs;
}

function clusterNeeds(object: StoredObject, settings: Switch): string[] {
  const cluster = object as Cluster;
  if (!hasMachinesOn(cluster, settings)) return network;
  if (isAksCluster(cluster)) return WITH_AKS;
  // Only its class says which it will be.
  const mayBeAks = cluster.spec.topology && !controlPlaneKey(cluster);
  return [...network, ...WITH_MACHINES, ...(mayBeAks ? WITH_AKS : [])];
}

function memberNeeds({ kind }: ManagedKind<never>): string[] | undefined {
  if (machineKinds.some((each) => each.kind === kind)) return WITH_MACHINES;
  if (aksKinds.some((each) => each.kind === kind)) return WITH_AKS;
  return ADDON_KINDS.includes(kind) ? [...CLUSTER_PHASES, ...addons] : undefined;
}

/** For an object that has no run of its own, but whose Clusters or networks will have one. */
function writeNeeds(row: ManagedKind<never>, object: StoredObject, settings: Switch): string[] {
  const isEdit = object.metadata.generation > 1;
  if (row.kind === identityKind.kind) return isEdit ? network : [];
  if (row.kind === "ClusterClass") {
    const others = settings.onByDefault ? [...WITH_MACHINES, ...WITH_AKS] : [];
    return isEdit ? [...TOPOLOGY, ...network, ...others] : [];
  }
  return isEnrolled(object) || settings.onByDefault ? (memberNeeds(row) ?? []) : [];
}
