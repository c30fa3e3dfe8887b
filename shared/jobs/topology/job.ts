import type { Job, ManagedKind, Pipeline } from "../../engine/pipeline.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { textAt } from "../../model/json/json-values.ts";
import type { Column } from "../../model/kind.ts";
import type { Cluster } from "../../model/cluster-api/cluster.ts";
import { clusterKind } from "./cluster-kind.ts";
import { deletedWith, deletionPhases } from "./deletion-phases.ts";
import { deriveTopology } from "./derive.ts";
import { newCheckpoint, refresh, type TopologyCheckpoint } from "./checkpoint.ts";
import { topologyPhases } from "./phases.ts";
import { observeCluster } from "./status/observe.ts";
import { reportCluster, reportDeletion } from "./status/report.ts";
import { clusterStatusSchema } from "./status/schema.ts";
import { completionOf } from "./status/completion.ts";
import { statusKeepingDefaults } from "./variables/kept-defaults.ts";

const phaseColumn: Column<unknown> = {
  name: "Phase",
  description: "How far it has come.",
  value: (cluster) => textAt(cluster, "status.phase"),
};

// infrastructure-cluster → control-plane → machine-deployments → update-status
const reconcile: Pipeline<unknown, TopologyCheckpoint> = {
  name: "topology",
  phases: topologyPhases,
  refresh,
  async observe(cluster, checkpoint, objects) {
    checkpoint.seen = await observeCluster(cluster as Cluster, objects);
  },
  report: reportCluster,
};
const statusOnly = { ...reconcile, name: "cluster-status", phases: [] };

const topologyJob: Job<unknown, TopologyCheckpoint> = {
  newCheckpoint,
  reconcile,
  shorterPipeline: (cluster) => ((cluster as Cluster).spec.topology ? undefined : statusOnly),
  derive: deriveTopology,

  // machine-deployments → control-plane → infrastructure-cluster → update-status
  delete: { name: "delete-topology", phases: deletionPhases, refresh, report: reportDeletion },
  deletes: deletedWith,
};

/** The Cluster's row in the table of kinds. */
export const managedCluster: ManagedKind<unknown> = {
  ...clusterKind,
  finalizer: "slipway.dev/topology",
  status: clusterStatusSchema,
  columns: [phaseColumn, ...READY_COLUMNS, ...(clusterKind.columns ?? [])],
  completion: completionOf,
  statusAfter: statusKeepingDefaults,
  job: topologyJob,
};
