export const SUBSCRIPTION = "00000000-0000-4000-8000-000000000001";

const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";

export function groupId(name: string, subscription = SUBSCRIPTION) {
  return `/subscriptions/${subscription}/resourceGroups/${name}`;
}

/** `networkId("demo", "virtualNetworks/demo-vnet")`. */
export function networkId(group: string, path: string) {
  return `${groupId(group)}/providers/Microsoft.Network/${path}`;
}

export function ownerTag(cluster: string) {
  return { [`sigs.k8s.io_cluster-api-provider-azure_cluster_${cluster}`]: "owned" };
}

export function identity(spec: object = {}, name = "identity") {
  return {
    apiVersion: CAPZ,
    kind: "AzureClusterIdentity",
    metadata: { name, namespace: "default" },
    spec: {
      type: "WorkloadIdentity",
      tenantID: "00000000-0000-4000-8000-000000000002",
      clientID: "00000000-0000-4000-8000-000000000003",
      allowedNamespaces: {},
      ...spec,
    },
  };
}

export function secret(clientSecret: string, name = "credentials") {
  const metadata = { name, namespace: "default" };
  return { apiVersion: "v1", kind: "Secret", metadata, stringData: { clientSecret } };
}

/** Standalone, unless the metadata brings other annotations. */
export function azureCluster(name = "demo", spec: object = {}, metadata: object = {}) {
  const annotations = { "slipway.dev/standalone": "true" };
  return {
    apiVersion: CAPZ,
    kind: "AzureCluster",
    metadata: { name, namespace: "default", annotations, ...metadata },
    spec: {
      subscriptionID: SUBSCRIPTION,
      location: "westeurope",
      identityRef: { name: "identity", namespace: "default" },
      ...spec,
    },
  };
}

export function cluster(name = "demo", spec: object = {}, infrastructure = name) {
  const infrastructureRef = { apiVersion: CAPZ, kind: "AzureCluster", name: infrastructure };
  return {
    apiVersion: "cluster.x-k8s.io/v1beta1",
    kind: "Cluster",
    metadata: { name, namespace: "default" },
    spec: { infrastructureRef, ...spec },
  };
}
