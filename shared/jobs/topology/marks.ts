// Cluster API's labels and annotations, which providers and its own tools look for.

export { CLUSTER_NAME, TOPOLOGY_OWNED } from "../../model/cluster-membership.ts";
export const DEPLOYMENT_NAME = "topology.cluster.x-k8s.io/deployment-name";

export const CLONED_FROM_NAME = "cluster.x-k8s.io/cloned-from-name";
export const CLONED_FROM_GROUP_KIND = "cluster.x-k8s.io/cloned-from-groupkind";

export const PAUSED = "cluster.x-k8s.io/paused";
export const UPGRADE_CONCURRENCY = "topology.cluster.x-k8s.io/upgrade-concurrency";
export const DEFER_UPGRADE = "topology.cluster.x-k8s.io/defer-upgrade";
export const HOLD_UPGRADE_SEQUENCE = "topology.cluster.x-k8s.io/hold-upgrade-sequence";
