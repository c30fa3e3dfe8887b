import { parse } from "yaml";
import type { AksApiName } from "../../../../shared/model/cluster-api/aks.ts";
import type { StoredObject } from "../../../../shared/model/object.ts";
import type { CapzIdentity } from "../identity.ts";
import type { CapzCloud } from "../kubeadm/cloud.ts";
import { CAPI, CLUSTER_NAME, clusterNamed, ownedBy, sourceObject } from "../objects.ts";
import { trueV1beta2Conditions } from "../objects.ts";

// What both of CAPZ's APIs for AKS have in common: Cluster API's objects, and AKS's answers.

export const VERSION = "1.33.4";
export const SIZE = "Standard_D2s_v3";
export const AKS_API = "2024-09-01";
export const BLOCK_MOVE = { "clusterctl.cluster.x-k8s.io/block-move": "true" };

/** The autoscaler has moved `work` away from the count of 1 that its manifest had. */
export const POOLS = [
  { name: "system", mode: "System", count: 2, scaling: undefined },
  { name: "work", mode: "User", count: 3, scaling: { minCount: 1, maxCount: 5 } },
];

export type CapzPool = (typeof POOLS)[number];

export interface CapzAksOptions {
  api?: AksApiName;
  name?: string;
  namespace?: string;
  /** For the AzureManaged API. Default: a `capzIdentity()` in the cluster's namespace. */
  identity?: CapzIdentity;
  /** For the AzureManaged API. */
  additionalTags?: Record<string, string>;
  /** Users sign in with Entra ID, and there are no local accounts. */
  entra?: boolean;
}

export type Context = CapzAksOptions & { name: string; namespace: string; cloud: CapzCloud };

/** The kubeconfig that ASO fetches, and what CAPZ learns with it. */
export async function signIn({ cloud, entra }: Context, clusterId: string) {
  const action = entra ? "listClusterUserCredential" : "listClusterAdminCredential";
  const { kubeconfigs } = await cloud.arm.request("POST", `${clusterId}/${action}`, AKS_API);
  const fetched = atob(kubeconfigs[0].value);
  const config = parse(fetched);
  const [{ cluster }, { user }] = [config.clusters[0], config.users[0]];
  const endpoint = { host: new URL(cluster.server).hostname, port: 443 };
  const ca = atob(cluster["certificate-authority-data"] ?? "");
  const [cert, key] = [user["client-certificate-data"] ?? "", user["client-key-data"] ?? ""];
  const kube = cloud.connect({ ...endpoint, ca, cert: atob(cert), key: atob(key) });
  let nodes: { metadata: { labels: Record<string, string> }; spec: { providerID: string } }[] = [];
  await cloud.arm.until(async () => {
    nodes = (await kube("GET", "/api/v1/nodes"))?.body.items ?? [];
    return nodes.length === POOLS.reduce((sum, { count }) => sum + count, 0);
  });
  const providerIdsOf = ({ name }: CapzPool) =>
    nodes
      .filter(({ metadata }) => metadata.labels["kubernetes.azure.com/agentpool"] === name)
      .map(({ spec }) => spec.providerID)
      .toSorted();
  // CAPZ puts a token of its own in place of the plugin, and replaces it before it expires.
  const users = [{ ...config.users[0], user: { token: "a-token-that-soon-expires" } }];
  const kubeconfig = entra ? JSON.stringify({ ...config, users }) : fetched;
  return { fetched, kubeconfig, ca, endpoint, providerIdsOf };
}

export function entraProperties({ entra }: CapzAksOptions) {
  const adminGroupObjectIDs = ["00000000-0000-4000-8000-00000000000a"];
  const aadProfile = { managed: true, enableAzureRBAC: true, adminGroupObjectIDs };
  return entra ? { aadProfile, disableLocalAccounts: true } : {};
}

export function poolProperties({ mode, scaling }: CapzPool) {
  const autoscaling = scaling && { enableAutoScaling: true, ...scaling };
  return { mode, type: "VirtualMachineScaleSets", vmSize: SIZE, ...autoscaling };
}

export function clusterObject(
  { name, namespace }: Context,
  parts: { controlPlane: StoredObject; infrastructure: StoredObject; endpoint: object },
) {
  const metadata = { name, namespace, finalizers: ["cluster.cluster.x-k8s.io"] };
  return sourceObject(CAPI, "Cluster", metadata, {
    spec: {
      clusterNetwork: { services: { cidrBlocks: ["192.168.0.0/16"] } },
      controlPlaneEndpoint: parts.endpoint,
      controlPlaneRef: referenceTo(parts.controlPlane),
      infrastructureRef: referenceTo(parts.infrastructure),
    },
    status: {
      phase: "Provisioned",
      observedGeneration: 1,
      initialization: { infrastructureProvisioned: true, controlPlaneInitialized: true },
      conditions: trueV1beta2Conditions("Available", "InfrastructureReady"),
    },
  });
}

/** Stands for a pool's MachinePool in `controlledBy`. */
export function machinePoolNamed({ name, namespace }: Context, pool: CapzPool) {
  const metadata = { name: `${name}-${pool.name}`, namespace };
  return { apiVersion: CAPI, kind: "MachinePool", metadata };
}

export function machinePoolObject(
  context: Context,
  pool: CapzPool,
  infrastructure: StoredObject & { spec: { providerIDList?: string[] } },
) {
  const { name: clusterName, namespace, api } = context;
  const autoscaler = { "cluster.x-k8s.io/replicas-managed-by": api === "managed" ? "true" : "aks" };
  const metadata = {
    ...machinePoolNamed(context, pool).metadata,
    labels: { [CLUSTER_NAME]: clusterName },
    ...(pool.scaling && { annotations: autoscaler }),
    finalizers: ["machinepool.cluster.x-k8s.io"],
    ownerReferences: [ownedBy(clusterNamed(clusterName, namespace))],
  };
  const machine = {
    clusterName,
    version: `v${VERSION}`,
    bootstrap: { dataSecretName: "" },
    infrastructureRef: referenceTo(infrastructure),
    deletion: { nodeDeletionTimeoutSeconds: 10 },
  };
  const { count } = pool;
  const { providerIDList } = infrastructure.spec;
  return sourceObject(CAPI, "MachinePool", metadata, {
    spec: { clusterName, replicas: count, providerIDList, template: { spec: machine } },
    status: {
      phase: "Running",
      observedGeneration: 1,
      initialization: { infrastructureProvisioned: true, bootstrapDataSecretCreated: true },
      replicas: count,
      readyReplicas: count,
      availableReplicas: count,
    },
  });
}

function referenceTo({ kind, metadata }: StoredObject) {
  return { apiGroup: "infrastructure.cluster.x-k8s.io", kind, name: metadata.name };
}
