import { isAsStored } from "../../../model/json/json-values.ts";
import { withPrefix } from "../rules/kubernetes-version.ts";
import type { Cluster } from "./cluster.ts";
import { canonical, convert, versionOf } from "./moves.ts";
import { TOPOLOGY_MOVES } from "./topology.ts";

/** Normalizes a Cluster's topology to the form in which it is stored. */
export function clusterDefaults(given: Cluster, previous?: Cluster): Cluster {
  const cluster = canonical(TOPOLOGY_MOVES, withoutManaged(given, previous));
  const { topology } = cluster.spec;
  if (topology) topology.version = withPrefix(topology.version);
  return cluster;
}

/** Turns `spec.managed` into `spec.topology`. If both are given, both stay and validation refuses. */
function withoutManaged(cluster: Cluster, previous?: Cluster): Cluster {
  const { managed, topology: beside, ...spec } = cluster.spec;
  // Applying `managed` again merges it into the stored object, whose topology then comes along.
  if (!managed || (beside && !isAsStored(beside, previous?.spec.topology))) return cluster;

  const { worker, ...rest } = managed;
  const topology = { ...rest, workers: worker && { machineDeployments: worker.deployments } };
  const older = { ...cluster, apiVersion: "cluster.x-k8s.io/v1beta1", spec: { ...spec, topology } };
  return convert(TOPOLOGY_MOVES, older, versionOf(cluster));
}
