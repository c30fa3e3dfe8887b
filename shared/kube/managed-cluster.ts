import { waitingFor } from "../engine/blocked.ts";
import { isObserveOnly } from "../model/annotations.ts";
import { aksControlPlaneKey } from "../model/cluster-api/aks.ts";
import { infrastructureKey, isCluster, isPaused } from "../model/cluster-api/cluster.ts";
import type { Cluster } from "../model/cluster-api/cluster.ts";
import { hasMachinesOn, HOW_TO_SWITCH_ON, MACHINES_OFF } from "../model/cluster-api/enrolment.ts";
import { PAUSED } from "../model/cluster-api/labels.ts";
import { clusterNameOf } from "../model/cluster-membership.ts";
import {
  describeKey,
  keyOf,
  type Manifest,
  type ObjectKey,
  type StoredObject,
} from "../model/object.ts";
import type { MachineSettings } from "../runtime/machine-settings.ts";
import { KubeClient, type KubeSession } from "./client.ts";
import {
  type ConnectContext,
  type KubeContext,
  type KubeServices,
  readKubeconfigSecret,
} from "./connect.ts";
import { withEntraToken } from "./entra.ts";
import { readKubeconfig } from "./kubeconfig.ts";

// The gate to a Cluster whose machines Slipway makes, and the way to its API server.

export interface ClusterServices extends KubeServices {
  machines: MachineSettings;
}

export interface ManagedCluster {
  cluster: Cluster;
  /** Its AzureCluster, once that exists. */
  infrastructure: StoredObject | undefined;
}

export type GateContext = Pick<KubeContext, "objects"> & {
  object: StoredObject;
  services: { machines: Pick<MachineSettings, "onByDefault"> };
};

export const CLUSTER_NOT_FOUND = "ClusterNotFound";

export function clusterKeyOf(object: Manifest): ObjectKey {
  const { namespace = "", name } = object.metadata;
  const clusterName = isCluster(object) ? name : (clusterNameOf(object) ?? "");
  return { group: "cluster.x-k8s.io", kind: "Cluster", namespace, name: clusterName };
}

/**
 * Reads the Cluster that the run's object belongs to, and throws Blocked unless Slipway may write
 * for it now. Every phase that acts on machines or add-ons begins with this.
 */
export async function permittedCluster({
  object,
  objects,
  services,
}: GateContext): Promise<ManagedCluster> {
  const key = clusterKeyOf(object);
  const name = describeKey(key);
  const cluster = (key.name ? await objects.get(key) : undefined) as Cluster | undefined;
  if (!cluster) throw waitingFor(CLUSTER_NOT_FOUND, `${name} does not exist`);
  if (!hasMachinesOn(cluster, services.machines)) {
    throw waitingFor(MACHINES_OFF, `machines are off for ${name}; ${HOW_TO_SWITCH_ON}`);
  }
  if (isPaused(cluster)) throw waitingFor("Paused", `${name} is paused`);
  if (object.metadata.annotations?.[PAUSED] !== undefined) {
    throw waitingFor("Paused", `it is annotated ${PAUSED}`);
  }
  const network = infrastructureKey(cluster);
  const infrastructure = network && (await objects.get(network));
  const aks = aksControlPlaneKey(cluster);
  for (const part of [cluster, infrastructure, aks && (await objects.get(aks))]) {
    if (!part || !isObserveOnly(part)) continue;
    throw waitingFor("ObserveOnly", `Slipway only observes ${describeKey(keyOf(part))}`);
  }
  return { cluster, infrastructure };
}

/** One of the Secrets that Cluster API names after a Cluster. */
export function clusterSecretKey(
  { metadata: { namespace = "", name } }: Manifest,
  purpose: "ca" | "etcd" | "proxy" | "sa" | "kubeconfig" | "kubeconfig-user",
): ObjectKey {
  return { group: "", kind: "Secret", namespace, name: `${name}-${purpose}` };
}

/**
 * A client with the Cluster's admin kubeconfig, or with Entra ID where AKS has no local accounts.
 * Throws Blocked if there is none that can be used, and KubeError if signing in fails.
 */
export async function connectToCluster(
  context: ConnectContext,
  cluster: Cluster,
): Promise<KubeClient> {
  return new KubeClient(await adminSession(context, cluster));
}

/** What `connectToCluster` connects with, for a client of something behind the API server. */
export async function adminSession(
  context: ConnectContext,
  cluster: Cluster,
): Promise<KubeSession> {
  const { services, clock, timing, signal } = context;
  const key = clusterSecretKey(cluster, "kubeconfig");
  const { text, permit } = await readKubeconfigSecret(context, key, ["value"], keyOf(cluster));
  const stored = readKubeconfig(text, undefined, { ignoresUser: permit !== undefined });
  const access = permit ? await withEntraToken(context, stored, permit, key.namespace) : stored;
  return { access, outbound: services.outbound, clock, timeout: timing.call, signal };
}
