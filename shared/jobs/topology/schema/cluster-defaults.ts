import { isAsStored } from "../../../model/json/json-values.ts";
import { withPrefix } from "../../../model/cluster-api/kubernetes-version.ts";
import type { ClusterManifest } from "../../../model/cluster-api/cluster.ts";
import { canonical, convert, versionOf } from "../../../model/cluster-api/conversion.ts";
import { TOPOLOGY_MOVES } from "../../../model/cluster-api/cluster-topology.ts";

/** Normalizes a Cluster's topology to the form in which it is stored. */
export function clusterDefaults(
  given: ClusterManifest,
  previous?: ClusterManifest,
): ClusterManifest {
  const cluster = canonical(TOPOLOGY_MOVES, withoutManaged(given, previous));
  const { topology } = cluster.spec;
  if (topology) topology.version = withPrefix(topology.version);
  return cluster;
}

/** Turns `spec.managed` into `spec.topology`. If both are given, both stay and validation refuses. */
function withoutManaged(cluster: ClusterManifest, previous?: ClusterManifest): ClusterManifest {
  const { managed, topology: beside, ...spec } = cluster.spec;
  // Applying `managed` again merges it into the stored object, whose topology then comes along.
  if (!managed || (beside && !isAsStored(beside, previous?.spec.topology))) return cluster;

  const { worker, ...rest } = managed;
  const topology = { ...rest, workers: worker && { machineDeployments: worker.deployments } };
  const older = { ...cluster, apiVersion: "cluster.x-k8s.io/v1beta1", spec: { ...spec, topology } };
  return convert(TOPOLOGY_MOVES, older, versionOf(cluster));
}
