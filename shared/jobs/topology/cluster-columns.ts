import { isAksCluster } from "../../model/cluster-api/aks.ts";
import { isPaused, type Cluster, type ClusterSpec } from "../../model/cluster-api/cluster.ts";
import { conditionsOf } from "../../model/condition.ts";
import { textAt, valueAt } from "../../model/json/json-values.ts";
import type { Column } from "../../model/kind.ts";
import { readTopology } from "./schema/read-topology.ts";

type ClusterColumn = Column<{ spec: ClusterSpec }>;

/** What tells the clusters of a fleet apart, in kubectl's table and in the CLI's. */
export const FLEET_COLUMNS: readonly ClusterColumn[] = [
  {
    name: "Class",
    description: "Its ClusterClass, with the namespace if that is another.",
    value(cluster) {
      const { name, namespace } = readTopology(cluster)?.class ?? {};
      return name && (namespace === cluster.metadata.namespace ? name : `${namespace}/${name}`);
    },
  },
  {
    name: "Version",
    description:
      "The version of Kubernetes that its topology, or else its control plane, asks for.",
    value: (cluster) =>
      textAt(cluster, "spec.topology.version") || textAt(cluster, "status.version") || undefined,
  },
  {
    name: "Control plane",
    description: "Its control plane's machines, ready and wanted, or AKS.",
    value: (cluster) => (isAksCluster(cluster) ? "AKS" : readyShare(cluster, "controlPlane")),
  },
  {
    name: "Workers",
    description: "Its other machines or its pools' nodes, ready and wanted.",
    value: (cluster) => readyShare(cluster, "workers"),
  },
];

export const CLUSTER_COLUMNS: readonly ClusterColumn[] = [
  {
    name: "Infrastructure",
    description: "The object that makes its network.",
    value: ({ spec: { infrastructureRef: target } }) => target && `${target.kind}/${target.name}`,
  },
  { name: "Paused", description: "Whether all work on it is stopped.", value: isPaused },
  ...FLEET_COLUMNS,
];

/** Undefined unless Slipway makes the machines, and so counts them. */
function readyShare(cluster: Cluster, role: "controlPlane" | "workers"): string | undefined {
  const conditions = conditionsOf(cluster);
  if (!conditions.some(({ type }) => type === "WorkersReady")) return undefined;
  const count = (name: string): number => Number(valueAt(cluster, `status.${role}.${name}`) ?? 0);
  const isUnknown = conditions.some(
    ({ type, status }) => type === "NodesListed" && status === "False",
  );
  return `${isUnknown ? "?" : count("readyReplicas")}/${count("desiredReplicas")}`;
}
