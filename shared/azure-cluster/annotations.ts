/** "true" on an AzureCluster that is not to wait for a Cluster. */
export const STANDALONE = "slipway.dev/standalone";
/** "orphan" leaves the resources in Azure when the AzureCluster is deleted. */
export const DELETION_POLICY = "slipway.dev/deletion-policy";

// Cluster API's own. Their presence counts, whatever their value.
export const PAUSED = "cluster.x-k8s.io/paused";
export const MANAGED_BY = "cluster.x-k8s.io/managed-by";
