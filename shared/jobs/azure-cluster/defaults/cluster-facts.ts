/** What the defaults of an AzureCluster's parts depend on. */
export interface ClusterFacts {
  /** The AzureCluster's own name, which need not be its Cluster's. */
  name: string;
  location: string;
  controlPlaneEnabled: boolean;
}
