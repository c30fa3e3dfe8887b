import { AKS_KINDS, type AksApiName } from "../../shared/model/cluster-api/aks.ts";
import type { Manifest } from "../../shared/model/object.ts";
import { groupId, identity, SUBSCRIPTION } from "./manifests.ts";
import { World, type WorldOptions } from "./world.ts";

const CAPI = "cluster.x-k8s.io/v1beta1";
const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";
const CONTAINER_SERVICE = "containerservice.azure.com/v1api20240901";
const VERSION = "v1.33.4";
const SIZE = "Standard_D2s_v3";

export interface AksPoolOptions {
  /** The agent pool's. Its objects are named `CLUSTER-NAME`. */
  name: string;
  mode?: "System" | "User";
  replicas?: number;
  version?: string;
  /** More fields for the AzureManagedMachinePool's spec, or for the embedded agent pool's. */
  spec?: object;
}

export interface AksClusterOptions {
  api?: AksApiName;
  name?: string;
  version?: string;
  /** The Cluster's labels, by which add-ons select it. */
  labels?: Record<string, string>;
  /** More fields for the AzureManagedControlPlane's spec, or for the embedded ManagedCluster's. */
  spec?: object;
  /** Default: the System pool `pool0` and the User pool `pool1`, of two nodes each. */
  pools?: AksPoolOptions[];
}

/** The manifests of an AKS cluster, as a list to apply that also has each by name. */
export function aksCluster(options: AksClusterOptions = {}) {
  const { api = "aso", name = "demo", version = VERSION, labels } = options;
  const { pools: wanted = [{ name: "pool0", mode: "System" }, { name: "pool1" }] } = options;
  const location = "westeurope";
  const specs = {
    aso: {
      infrastructure: embedding("resources.azure.com/v1api20200601", "ResourceGroup", name, {
        location,
      }),
      controlPlane: {
        version,
        ...embedding(CONTAINER_SERVICE, "ManagedCluster", name, {
          location,
          owner: { name },
          dnsPrefix: name,
          identity: { type: "SystemAssigned" },
          servicePrincipalProfile: { clientId: "msi" },
          ...options.spec,
        }),
      },
    },
    managed: {
      infrastructure: {},
      controlPlane: {
        version,
        location,
        subscriptionID: SUBSCRIPTION,
        resourceGroupName: name,
        identityRef: referenceTo(identity()),
        ...options.spec,
      },
    },
  }[api];
  const infrastructure = manifest(CAPZ, AKS_KINDS[api].infrastructure, name, specs.infrastructure);
  const controlPlane = manifest(CAPZ, AKS_KINDS[api].controlPlane, name, specs.controlPlane);
  const cluster = manifest(CAPI, "Cluster", name, {
    controlPlaneRef: referenceTo(controlPlane),
    infrastructureRef: referenceTo(infrastructure),
  });
  if (labels) cluster.metadata.labels = labels;
  const pools = wanted.map((pool) => aksPool(pool, options));
  const all: Manifest[] = [infrastructure, controlPlane, ...pools.flat(), cluster];
  return Object.assign(all, { cluster, controlPlane, infrastructure, pools });
}

/** The two manifests of one pool of `aksCluster(cluster)`. */
export function aksPool(pool: AksPoolOptions, cluster: AksClusterOptions = {}) {
  const { api = "aso", name: clusterName = "demo" } = cluster;
  const { mode = "User", replicas = 2, version = cluster.version ?? VERSION } = pool;
  const name = `${clusterName}-${pool.name}`;
  const spec =
    api === "managed"
      ? { name: pool.name, mode, sku: SIZE, ...pool.spec }
      : embedding(CONTAINER_SERVICE, "ManagedClustersAgentPool", name, {
          azureName: pool.name,
          owner: { name: clusterName },
          mode,
          type: "VirtualMachineScaleSets",
          vmSize: SIZE,
          ...pool.spec,
        });
  const infrastructure = manifest(CAPZ, AKS_KINDS[api].pool, name, spec);
  const infrastructureRef = referenceTo(infrastructure);
  const machinePool = manifest(CAPI, "MachinePool", name, {
    clusterName,
    replicas,
    template: {
      spec: { clusterName, version, bootstrap: { dataSecretName: "" }, infrastructureRef },
    },
  });
  const all: Manifest[] = [infrastructure, machinePool];
  return Object.assign(all, { machinePool, infrastructure });
}

/** ASO's default Secret, for the same workload identity as `identity()`. */
export function asoCredential(name = "aso-credential") {
  const { tenantID, clientID } = identity().spec;
  const stringData = {
    AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
    AZURE_TENANT_ID: tenantID,
    AZURE_CLIENT_ID: clientID,
  };
  return { apiVersion: "v1", kind: "Secret", metadata: { name, namespace: "default" }, stringData };
}

/** Machines are on, and the credentials of both APIs exist. */
export async function worldWithAks(
  settings: Record<string, string> = {},
  options: WorldOptions = {},
) {
  const world = await World.withIdentity({ SLIPWAY_MACHINES: "true", ...settings }, options);
  await world.api.apply(asoCredential());
  await world.settle();
  return world;
}

export function managedClusterId(name = "demo") {
  return `${groupId(name)}/providers/Microsoft.ContainerService/managedClusters/${name}`;
}

export function agentPoolId(pool: string, cluster = "demo") {
  return `${managedClusterId(cluster)}/agentPools/${pool}`;
}

function embedding(apiVersion: string, kind: string, name: string, spec: object) {
  const annotations = { "serviceoperator.azure.com/credential-from": "aso-credential" };
  return { resources: [{ apiVersion, kind, metadata: { name, annotations }, spec }] };
}

function manifest<T>(apiVersion: string, kind: string, name: string, spec: T) {
  const metadata: Manifest["metadata"] = { name, namespace: "default" };
  return { apiVersion, kind, metadata, spec };
}

function referenceTo({ apiVersion, kind, metadata: { name } }: Manifest) {
  return { apiVersion, kind, name };
}
