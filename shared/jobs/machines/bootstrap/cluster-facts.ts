import { Blocked } from "../../../engine/blocked.ts";
import type { ClusterManifest } from "../../../model/cluster-api/cluster.ts";
import { describeKey, keyOf } from "../../../model/object.ts";
import { endpointOf } from "../secrets/admin-kubeconfig.ts";

/** What the Cluster and the Machine add to a KubeadmConfig. */
export interface ClusterFacts {
  name: string;
  /** The Machine's Kubernetes version. */
  version: string;
  endpoint: string;
  apiServerPort?: number | undefined;
  podSubnet?: string | undefined;
  serviceSubnet?: string | undefined;
  dnsDomain?: string | undefined;
}

export function factsOf(cluster: ClusterManifest, version: string): ClusterFacts {
  const endpoint = endpointOf(cluster);
  if (!endpoint) {
    const message = `${describeKey(keyOf(cluster))} has no spec.controlPlaneEndpoint yet`;
    throw new Blocked("WaitingForEndpoint", message, { severity: "Info", retries: true });
  }
  const { apiServerPort, pods, services, serviceDomain } = cluster.spec.clusterNetwork ?? {};
  return {
    name: cluster.metadata.name,
    version,
    endpoint,
    apiServerPort,
    podSubnet: pods?.cidrBlocks?.join(",") || undefined,
    serviceSubnet: services?.cidrBlocks?.join(",") || undefined,
    dnsDomain: serviceDomain,
  };
}
