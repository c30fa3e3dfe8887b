/** "true" on an AzureCluster that is not to wait for a Cluster. */
export const STANDALONE = "slipway.dev/standalone";
/** "true" has Slipway report drift, and never write to Azure. */
export const OBSERVE_ONLY = "slipway.dev/observe-only";

// Cluster API's own. Their presence counts, whatever their value.
export const PAUSED = "cluster.x-k8s.io/paused";
export const MANAGED_BY = "cluster.x-k8s.io/managed-by";
