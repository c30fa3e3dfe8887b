import type { OwnerReference, StoredObject } from "../../../../shared/model/object.ts";
import { groupId, identity, networkId, SUBSCRIPTION } from "../../manifests.ts";
import { ASO_KINDS, armVersionOf, asoObject, type AsoKind } from "../aso.ts";
import { LOCATION } from "../network-spec.ts";
import { CAPZ, CLUSTER_NAME, clusterNamed, controlledBy, ownedBy } from "../objects.ts";
import { sourceObject, sourceSecret } from "../objects.ts";
import { AKS_API, BLOCK_MOVE, entraProperties, machinePoolNamed, POOLS } from "./cluster.ts";
import { poolProperties, signIn, VERSION, type Context } from "./cluster.ts";

// The AzureASOManaged kinds. ASO sends what the user has embedded, so nothing has a tag of CAPZ's.

const CREDENTIAL = "aso-credential";
const ANNOTATIONS = { "serviceoperator.azure.com/credential-from": CREDENTIAL };

export async function asoApiObjects(context: Context) {
  const { name, namespace, cloud, entra } = context;
  const location = LOCATION;
  const owner = { name };
  const addressSpace = { addressPrefixes: ["10.224.0.0/12"] };
  const addressPrefix = "10.224.0.0/16";
  const vnetId = networkId(name, `virtualNetworks/${name}`);
  const subnetId = `${vnetId}/subnets/nodes`;
  const clusterId = `${groupId(name)}/providers/Microsoft.ContainerService/managedClusters/${name}`;
  const written = {
    dnsPrefix: name,
    servicePrincipalProfile: { clientId: "msi" },
    networkProfile: { networkPlugin: "azure", dnsServiceIP: "192.168.0.10" },
    ...entraProperties(context),
  };
  const envelope = { location, identity: { type: "SystemAssigned" } };
  const asoSecret = entra ? `${name}-user-kubeconfig` : `${name}-kubeconfig`;
  const operatorSpec = { secrets: { userCredentials: { name: asoSecret, key: "value" } } };

  const put = (kind: AsoKind, id: string, body: object) =>
    cloud.arm.put(id, armVersionOf(kind), body);
  const bodies = [
    await put("ResourceGroup", groupId(name), { location }),
    await put("VirtualNetwork", vnetId, { location, properties: { addressSpace } }),
    await put("VirtualNetworksSubnet", subnetId, { properties: { addressPrefix } }),
  ];
  const managedCluster = await put("ManagedCluster", clusterId, {
    ...envelope,
    properties: {
      ...written,
      kubernetesVersion: VERSION,
      networkProfile: { ...written.networkProfile, serviceCidr: "192.168.0.0/16" },
      agentPoolProfiles: POOLS.map((pool) => ({
        ...poolProperties(pool),
        name: pool.name,
        count: pool.count,
        orchestratorVersion: VERSION,
        vnetSubnetID: subnetId,
      })),
    },
  });
  const { fetched, kubeconfig, endpoint, providerIdsOf } = await signIn(context, clusterId);

  const aso: StoredObject[] = [];
  /** An object of CAPZ's, whose controller has applied each embedded resource as an object. */
  const holder = <Spec>(kind: string, by: OwnerReference, parts: Holder<Spec>) => {
    const metadata = {
      name: by.name,
      namespace,
      labels: { [CLUSTER_NAME]: name },
      annotations: { ...BLOCK_MOVE },
      finalizers: [`${kind.toLowerCase()}.infrastructure.cluster.x-k8s.io`],
      ownerReferences: [by],
    };
    const resources = parts.resources.map(([embeddedKind, embeddedName, spec]) => ({
      apiVersion: ASO_KINDS[embeddedKind],
      kind: embeddedKind,
      metadata: { name: embeddedName, annotations: ANNOTATIONS },
      spec,
    }));
    const statuses = resources.map(({ apiVersion, kind: of, metadata: { name: named } }) => {
      const [group, version] = apiVersion.split("/");
      return { resource: { group, version, kind: of, name: named }, ready: true };
    });
    const controller = sourceObject(CAPZ, kind, metadata, {
      spec: { resources, ...parts.spec },
      status: { ready: true, resources: statuses, ...parts.status },
    });
    for (const [index, { metadata: named, ...resource }] of resources.entries()) {
      const body = parts.bodies[index];
      aso.push(asoObject({ ...resource, ...named, cluster: name, controller, body }));
    }
    return controller;
  };

  const byCluster = controlledBy(clusterNamed(name, namespace));
  const infrastructure = holder("AzureASOManagedCluster", byCluster, {
    resources: [
      ["ResourceGroup", name, { location }],
      ["VirtualNetwork", name, { location, owner, addressSpace }],
      ["VirtualNetworksSubnet", `${name}-nodes`, { azureName: "nodes", owner, addressPrefix }],
    ],
    bodies,
    spec: { controlPlaneEndpoint: endpoint },
  });
  const controlPlane = holder("AzureASOManagedControlPlane", byCluster, {
    resources: [
      ["ManagedCluster", name, { ...envelope, owner, ...written, ...(entra && { operatorSpec }) }],
    ],
    bodies: [managedCluster],
    spec: { version: `v${VERSION}` },
    status: { initialized: true, version: `v${VERSION}`, controlPlaneEndpoint: endpoint },
  });
  const byAso = ownedBy(aso.at(-1)!);
  const vnetSubnetReference = {
    group: "network.azure.com",
    kind: "VirtualNetworksSubnet",
    name: `${name}-nodes`,
  };
  const pools = [];
  for (const pool of POOLS) {
    const by = controlledBy(machinePoolNamed(context, pool));
    const spec = { azureName: pool.name, owner, vnetSubnetReference, ...poolProperties(pool) };
    pools.push(
      holder("AzureASOManagedMachinePool", by, {
        resources: [["ManagedClustersAgentPool", by.name, spec]],
        bodies: [await cloud.arm.request("GET", `${clusterId}/agentPools/${pool.name}`, AKS_API)],
        spec: { providerIDList: providerIdsOf(pool) },
        status: { replicas: pool.count },
      }),
    );
  }

  // With local accounts, ASO writes the Cluster's kubeconfig itself, and CAPZ adds to its owners.
  const owners = [...(entra ? [] : [byAso]), controlledBy(controlPlane)];
  const labels = { [CLUSTER_NAME]: name };
  const own = { name: `${name}-kubeconfig`, namespace, labels, ownerReferences: owners };
  const fromAso = { name: asoSecret, namespace, ownerReferences: [byAso] };
  const others = [
    credential(namespace),
    sourceSecret(own, { value: kubeconfig }),
    ...(entra ? [sourceSecret(fromAso, { value: fetched })] : []),
  ];
  return { controlPlane, infrastructure, pools, endpoint, others, aso };
}

interface Holder<Spec> {
  resources: [kind: AsoKind, name: string, spec: object][];
  /** What Azure holds for each. */
  bodies: Parameters<typeof asoObject>[0]["body"][];
  spec: Spec;
  status?: object;
}

function credential(namespace: string) {
  const { tenantID, clientID } = identity().spec;
  return sourceSecret(
    { name: CREDENTIAL, namespace },
    {
      AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
      AZURE_TENANT_ID: tenantID,
      AZURE_CLIENT_ID: clientID,
      AZURE_CLIENT_SECRET: "the-password-of-the-service-principal",
    },
  );
}
