import type { StoredObject } from "../../../shared/model/object.ts";
import { groupId, networkId } from "../manifests.ts";
import type { CapzArm } from "./arm.ts";
import { asoSecret, capzIdentity, useIdentity } from "./identity.ts";
import { createNetwork } from "./network-resources.ts";
import { networkSpecOf, ZONES } from "./network-spec.ts";
import type { CapzLoadBalancer, CapzNetworkOptions, CapzNetworkSpec } from "./network-spec.ts";
import { CAPI, CAPZ, CLUSTER_NAME, controlledBy, sourceObject } from "./objects.ts";
import { clusterNamed, trueConditions, trueV1beta2Conditions } from "./objects.ts";

export type { CapzNetworkOptions };

const FINALIZER = "azurecluster.infrastructure.cluster.x-k8s.io";

/**
 * Fills Azure with a cluster's network as CAPZ builds it, and returns the management cluster's
 * objects. The Cluster has no control plane: a fixture that adds one edits `cluster` in place.
 */
export async function capzNetwork(arm: CapzArm, options: CapzNetworkOptions = {}) {
  const { name = "demo", namespace = "default", infrastructureName = name } = options;
  const { identity = capzIdentity({ namespace }) } = options;
  const spec = networkSpecOf(options);
  const identityRef = useIdentity(identity, FINALIZER, `${namespace}-${infrastructureName}`);
  const metadata = {
    name: infrastructureName,
    namespace,
    labels: { [CLUSTER_NAME]: name } as Record<string, string>,
    annotations: {
      "clusterctl.cluster.x-k8s.io/block-move": "true",
      ...(!options.broughtVnet && lastAppliedRules(spec)),
    },
    finalizers: [FINALIZER],
    ownerReferences: [controlledBy(clusterNamed(name, namespace))],
  };
  const azureCluster = sourceObject(CAPZ, "AzureCluster", metadata, {
    spec: { ...spec, identityRef },
    status: networkStatus(options),
  });
  const cluster = clusterOf(name, azureCluster);
  const aso = await createNetwork(arm, azureCluster, options);
  const credential = asoSecret(identity, name, azureCluster);
  const objects: StoredObject[] = [...identity.objects, cluster, azureCluster, credential, ...aso];
  return { cluster, azureCluster, identity, aso, objects, ids: idsOf(spec) };
}

export type CapzNetwork = Awaited<ReturnType<typeof capzNetwork>>;

/** What machines are attached to. */
function idsOf({ resourceGroup, networkSpec }: CapzNetworkSpec) {
  const { subnets, apiServerLB, controlPlaneOutboundLB } = networkSpec;
  const lbId = ({ name }: CapzLoadBalancer) => networkId(resourceGroup, `loadBalancers/${name}`);
  const poolId = (lb: CapzLoadBalancer) => `${lbId(lb)}/backendAddressPools/${lb.backendPool.name}`;
  return {
    group: groupId(resourceGroup),
    controlPlaneSubnet: subnets[0].id,
    nodeSubnet: subnets[1].id,
    apiServerLB: lbId(apiServerLB),
    apiServerFrontend: `${lbId(apiServerLB)}/frontendIPConfigurations/${apiServerLB.frontendIPs[0].name}`,
    apiServerPool: poolId(apiServerLB),
    controlPlaneOutboundPool: controlPlaneOutboundLB && poolId(controlPlaneOutboundLB),
  };
}

function lastAppliedRules({ networkSpec }: CapzNetworkSpec) {
  const groups = networkSpec.subnets.flatMap(({ securityGroup: { name, securityRules } }) => {
    const rules = securityRules?.map((rule) => [rule.name, rule.description]);
    return rules ? [[name, Object.fromEntries(rules)]] : [];
  });
  const record = JSON.stringify(Object.fromEntries(groups));
  return { "sigs.k8s.io/cluster-api-provider-azure-last-applied-security-rules": record };
}

function networkStatus({ apiServer, broughtVnet, bastion }: CapzNetworkOptions) {
  const parts = [
    "NetworkInfrastructure",
    "ResourceGroup",
    "PublicIPs",
    "NATGateways",
    "LoadBalancers",
    ...(broughtVnet ? [] : ["VNet", "Subnets", "SecurityGroups", "RouteTables"]),
    ...(apiServer === "Internal" ? ["PrivateDNSZone", "PrivateDNSLink", "PrivateDNSRecord"] : []),
    ...(bastion ? ["BastionHost"] : []),
  ];
  return {
    ready: true,
    failureDomains: Object.fromEntries(ZONES.map((zone) => [zone, { controlPlane: true }])),
    conditions: trueConditions("Ready", ...parts.toSorted().map((part) => `${part}Ready`)),
  };
}

function clusterOf(name: string, azureCluster: StoredObject & { spec: CapzNetworkSpec }) {
  const { kind, metadata, spec: network } = azureCluster;
  const apiGroup = "infrastructure.cluster.x-k8s.io";
  const spec: Record<string, unknown> = {
    clusterNetwork: { pods: { cidrBlocks: ["192.168.0.0/16"] } },
    controlPlaneEndpoint: network.controlPlaneEndpoint,
    infrastructureRef: { apiGroup, kind, name: metadata.name },
  };
  const status: Record<string, unknown> = {
    phase: "Provisioned",
    observedGeneration: 1,
    initialization: { infrastructureProvisioned: true },
    failureDomains: ZONES.map((zone) => ({ name: zone, controlPlane: true })),
    conditions: trueV1beta2Conditions("InfrastructureReady"),
  };
  const own = { name, namespace: metadata.namespace, finalizers: ["cluster.cluster.x-k8s.io"] };
  return sourceObject(CAPI, "Cluster", own, { spec, status });
}
