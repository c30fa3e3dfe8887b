import { throwawayKey } from "../../../../shared/azure/throwaway-key.ts";
import type { OwnerReference } from "../../../../shared/model/object.ts";
import { groupId, networkId, SUBSCRIPTION } from "../../manifests.ts";
import { AsoResources } from "../aso-network.ts";
import { asoObject } from "../aso.ts";
import { asoSecret, capzIdentity, useIdentity } from "../identity.ts";
import { LOCATION } from "../network-spec.ts";
import { CAPZ, capzTags, CLUSTER_NAME, clusterNamed, controlledBy, ownedBy } from "../objects.ts";
import { sourceObject, sourceSecret, trueConditions } from "../objects.ts";
import { AKS_API, BLOCK_MOVE, entraProperties, machinePoolNamed, POOLS, SIZE } from "./cluster.ts";
import { poolProperties, signIn, VERSION, type Context } from "./cluster.ts";

// The AzureManaged kinds, with the defaults of CAPZ's webhooks and CRDs.

const FINALIZER = "azuremanagedcontrolplane.infrastructure.cluster.x-k8s.io";
const POOL_DEFAULTS = { osType: "Linux", osDiskType: "Managed", scaleDownMode: "Delete" };

export async function managedApiObjects(context: Context) {
  const { name, namespace, cloud, entra, additionalTags } = context;
  const { identity = capzIdentity({ namespace }) } = context;
  const metadataFor = (by: OwnerReference, finalizers: string[], labels = {}) => ({
    name: by.name,
    namespace,
    labels: { [CLUSTER_NAME]: name, ...labels },
    ...(finalizers.length > 0 && { annotations: { ...BLOCK_MOVE }, finalizers }),
    ownerReferences: [by],
  });
  const byCluster = controlledBy(clusterNamed(name, namespace));
  const keyData = throwawayKey();
  const { aadProfile, disableLocalAccounts } = entraProperties(context);
  const spec = {
    subscriptionID: SUBSCRIPTION,
    azureEnvironment: "AzurePublicCloud",
    identityRef: useIdentity(identity, FINALIZER, `${namespace}-${name}`),
    location: LOCATION,
    resourceGroupName: name,
    nodeResourceGroupName: `MC_${name}_${name}_${LOCATION}`,
    version: `v${VERSION}`,
    dnsPrefix: name,
    sshPublicKey: btoa(keyData),
    sku: { tier: "Free" },
    identity: { type: "SystemAssigned" },
    networkPlugin: "azure",
    loadBalancerSKU: "Standard",
    oidcIssuerProfile: { enabled: false },
    enablePreviewFeatures: false,
    virtualNetwork: {
      name,
      resourceGroup: name,
      cidrBlock: "10.0.0.0/8",
      subnet: { name, cidrBlock: "10.240.0.0/16" },
    },
    controlPlaneEndpoint: {},
    ...(additionalTags && { additionalTags }),
    ...(aadProfile && {
      aadProfile: { managed: true, adminGroupObjectIDs: aadProfile.adminGroupObjectIDs },
      disableLocalAccounts,
    }),
  };
  const conditions = trueConditions("Ready", "ManagedClusterRunning", "ResourceGroupReady");
  const status = { ready: true, initialized: true, version: spec.version, conditions };
  const controlPlane = sourceObject(
    CAPZ,
    "AzureManagedControlPlane",
    metadataFor(byCluster, [FINALIZER]),
    { spec, status },
  );

  const aso = new AsoResources(cloud.arm, {
    cluster: name,
    controller: controlPlane,
    additionalTags,
  });
  const vnetId = networkId(name, `virtualNetworks/${name}`);
  const vnetSubnetID = `${vnetId}/subnets/${name}`;
  const group = await aso.group(name);
  const vnet = await aso.vnet(vnetId, [spec.virtualNetwork.cidrBlock], group);
  await aso.subnet(vnetSubnetID, { addressPrefix: spec.virtualNetwork.subnet.cidrBlock }, vnet);
  const profiles = POOLS.map((pool) => ({
    name: pool.name,
    count: pool.count,
    orchestratorVersion: VERSION,
    enableAutoScaling: false,
    vnetSubnetID,
    ...POOL_DEFAULTS,
    ...poolProperties(pool),
  }));
  const id = `${groupId(name)}/providers/Microsoft.ContainerService/managedClusters/${name}`;
  const body = {
    location: LOCATION,
    tags: capzTags(name, { name, role: "common" }, additionalTags),
    sku: { name: "Base", tier: "Free" },
    identity: spec.identity,
    properties: {
      kubernetesVersion: VERSION,
      dnsPrefix: name,
      nodeResourceGroup: spec.nodeResourceGroupName,
      enableRBAC: true,
      servicePrincipalProfile: { clientId: "msi" },
      oidcIssuerProfile: spec.oidcIssuerProfile,
      linuxProfile: { adminUsername: "azureuser", ssh: { publicKeys: [{ keyData }] } },
      networkProfile: {
        networkPlugin: "azure",
        loadBalancerSku: "standard",
        serviceCidr: "192.168.0.0/16",
        dnsServiceIP: "192.168.0.10",
      },
      ...entraProperties(context),
      agentPoolProfiles: profiles,
    },
  };
  const parent = await aso.put({ kind: "ManagedCluster", id, parent: group, body });
  const { fetched, kubeconfig, ca, endpoint, providerIdsOf } = await signIn(context, id);
  spec.controlPlaneEndpoint = endpoint;

  const infrastructure = sourceObject(CAPZ, "AzureManagedCluster", metadataFor(byCluster, []), {
    spec: { controlPlaneEndpoint: endpoint },
    status: { ready: true },
  });
  const pools = [];
  for (const [index, pool] of POOLS.entries()) {
    const { mode, scaling, count } = pool;
    const metadata = metadataFor(
      controlledBy(machinePoolNamed(context, pool)),
      ["azurecluster.infrastructure.cluster.x-k8s.io"],
      { "azuremanagedmachinepool.infrastructure.cluster.x-k8s.io/agentpoolmode": mode },
    );
    const controller = sourceObject(CAPZ, "AzureManagedMachinePool", metadata, {
      spec: {
        name: pool.name,
        mode,
        sku: SIZE,
        ...POOL_DEFAULTS,
        ...(scaling && { scaling: { minSize: scaling.minCount, maxSize: scaling.maxCount } }),
        providerIDList: providerIdsOf(pool),
      },
      status: { ready: true, replicas: count, conditions: trueConditions("Ready") },
    });
    pools.push(controller);
    const found = await cloud.arm.request("GET", `${id}/agentPools/${pool.name}`, AKS_API);
    const made = { cluster: name, controller, parent, spec: profiles[index]!, body: found };
    aso.objects.push(asoObject({ kind: "ManagedClustersAgentPool", name: metadata.name, ...made }));
  }

  const secret = (purpose: string, by: OwnerReference, values: Record<string, string>) => {
    const metadata = { ...metadataFor(by, []), name: `${name}-${purpose}` };
    return sourceSecret(metadata, values);
  };
  const byControlPlane = controlledBy(controlPlane);
  const others = [
    ...identity.objects,
    asoSecret(identity, name, controlPlane),
    secret(entra ? "user-aso-kubeconfig" : "aso-kubeconfig", ownedBy(parent), { value: fetched }),
    secret("kubeconfig", byControlPlane, { value: kubeconfig }),
    ...(entra ? [secret("kubeconfig-user", byControlPlane, { value: fetched })] : []),
    // Cluster API wants a key beside the certificate, and AKS gives none.
    secret("ca", byControlPlane, { "tls.crt": ca, "tls.key": "foo" }),
  ];
  return { controlPlane, infrastructure, pools, endpoint, others, aso: aso.objects };
}
