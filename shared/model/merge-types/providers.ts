import type { MergeTypes } from "../field-management/merge-types.ts";
import { each, keyedBy, under } from "./declare.ts";

const ENDPOINTS: MergeTypes = {
  serviceEndpoints: keyedBy("service"),
  privateEndpoints: keyedBy("name"),
};
const SUBNET: MergeTypes = { ...ENDPOINTS, "securityGroup.securityRules": keyedBy("name") };

const AZURE_CLUSTER: MergeTypes = {
  identityRef: "atomic",
  "networkSpec.subnets": keyedBy("name"),
  ...under("networkSpec.subnets.*", SUBNET),
  ...under("bastionSpec.azureBastion.subnet", SUBNET),
};

const MANAGED_CONTROL_PLANE: MergeTypes = {
  identityRef: "atomic",
  ...under("virtualNetwork.subnet", ENDPOINTS),
};

/** By kind, for CAPZ and the Helm add-on provider. They are the same in every version. */
export const PROVIDER_TYPES: Record<string, MergeTypes> = {
  AzureCluster: under("spec", AZURE_CLUSTER),
  AzureClusterTemplate: under("spec.template.spec", AZURE_CLUSTER),
  AzureClusterIdentity: each("atomic", "spec.clientSecret", "spec.allowedNamespaces.selector"),
  AzureManagedControlPlane: under("spec", MANAGED_CONTROL_PLANE),
  AzureManagedControlPlaneTemplate: under("spec.template.spec", MANAGED_CONTROL_PLANE),
  HelmChartProxy: each("atomic", "spec.clusterSelector"),
  HelmReleaseProxy: each("atomic", "spec.clusterRef"),
};
