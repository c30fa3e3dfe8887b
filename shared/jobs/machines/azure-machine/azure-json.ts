import type { Principal } from "../../../azure/identity/resolve.ts";
import type { ClusterNetwork } from "./azure-cluster.ts";
import type { VmIdentity } from "./checks/identities.ts";
import type { AzureMachineSpec } from "./spec.ts";

/** The cloud provider's names for the limits that CAPZ calls otherwise. */
const RATE_LIMIT_NAMES: Record<string, string> = {
  virtualMachineSizesRateLimit: "virtualMachineSizeRateLimit",
};

/** Whether azure.json holds the secret that the AzureCluster signs in with. */
export function sharesClientSecret(spec: AzureMachineSpec, type: Principal["type"]): boolean {
  return (
    !hasManagedIdentity(spec) && (type === "ServicePrincipal" || type === "ManualServicePrincipal")
  );
}

export function hasManagedIdentity({ identity }: AzureMachineSpec): boolean {
  return identity === "SystemAssigned" || identity === "UserAssigned";
}

/** The configuration of cloud-provider-azure. Pure. */
export function renderAzureJson(
  spec: AzureMachineSpec,
  network: ClusterNetwork,
  principal: Principal,
  identities: VmIdentity[],
): string {
  const { vnet, subnets, nodeOutboundLB } = network.networkSpec;
  const subnet = subnets.find(({ role }) => role === "node" || role === "cluster");
  const isManaged = hasManagedIdentity(spec);
  const config = {
    cloud: network.azureEnvironment,
    tenantId: principal.tenantId,
    subscriptionId: network.subscriptionID,
    aadClientId: isManaged ? undefined : principal.clientId,
    aadClientSecret: sharesClientSecret(spec, principal.type) ? principal.secret : undefined,
    useManagedIdentityExtension: isManaged,
    userAssignedIdentityID: identities[0]?.clientId,
    resourceGroup: network.resourceGroup,
    location: network.location,
    extendedLocationName: network.extendedLocation?.name,
    extendedLocationType: network.extendedLocation?.type,
    vnetName: vnet.name,
    vnetResourceGroup: vnet.resourceGroup,
    subnetName: subnet?.name,
    securityGroupName: subnet?.securityGroup?.name,
    securityGroupResourceGroup: vnet.resourceGroup,
    routeTableName: subnet?.routeTable?.name,
    loadBalancerName: nodeOutboundLB?.name ?? "",
    loadBalancerSku: "Standard",
    maximumLoadBalancerRuleCount: 250,
    vmType: "vmss",
    useInstanceMetadata: true,
    enableVmssFlexNodes: true,
    ...overridesOf(network),
  };
  return JSON.stringify(config, undefined, 2);
}

function overridesOf({ cloudProviderConfigOverrides = {} }: ClusterNetwork): object {
  const { rateLimits = [], backOffs } = cloudProviderConfigOverrides;
  const limits = rateLimits.flatMap(({ name, config }): [string, unknown][] =>
    name === "defaultRateLimit"
      ? Object.entries(withNumbers(config))
      : [[RATE_LIMIT_NAMES[name] ?? name, withNumbers(config)]],
  );
  return { ...Object.fromEntries(limits), ...withNumbers(backOffs) };
}

/** The spec has Kubernetes quantities, such as "1.5" or "1500m", where the cloud provider reads numbers. */
function withNumbers(settings: Record<string, unknown> = {}): Record<string, unknown> {
  const entries = Object.entries(settings).map(([name, value]) => {
    if (typeof value !== "string") return [name, value] as const;
    return [name, Number(value.replace(/m$/, "e-3").replace(/k$/, "e3"))] as const;
  });
  return Object.fromEntries(entries);
}
