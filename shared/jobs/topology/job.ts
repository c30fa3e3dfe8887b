import type { Job, ManagedKind, Pipeline } from "../../engine/pipeline.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { textAt } from "../../model/json/json-values.ts";
import type { Column } from "../../model/kind.ts";
import { clusterKind } from "./cluster-kind.ts";
import { deletedWith, deletionPhases } from "./deletion-phases.ts";
import { deriveTopology } from "./derive.ts";
import { newCheckpoint, refresh, type TopologyCheckpoint } from "./checkpoint.ts";
import { topologyPhases } from "./phases.ts";
import type { Cluster } from "./reconcile/family.ts";
import type { Admission } from "./reconcile/revisions.ts";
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

/** The Cluster's row in the table of kinds. `admissionAt` dates the objects that it creates. */
export function managedCluster(admissionAt: (now: number) => Admission): ManagedKind<unknown> {
  return {
    ...clusterKind,
    finalizer: "slipway.dev/topology",
    status: clusterStatusSchema,
    columns: [phaseColumn, ...READY_COLUMNS, ...(clusterKind.columns ?? [])],
    completion: completionOf,
    statusAfter: statusKeepingDefaults,
    job: topologyJob(admissionAt),
  };
}

function topologyJob(admissionAt: (now: number) => Admission): Job<unknown, TopologyCheckpoint> {
  // infrastructure-cluster → control-plane → machine-deployments → update-status
  const reconcile: Pipeline<unknown, TopologyCheckpoint> = {
    name: "topology",
    phases: topologyPhases(admissionAt),
    refresh,
    async observe(cluster, checkpoint, objects) {
      checkpoint.seen = await observeCluster(cluster as Cluster, objects);
    },
    report: reportCluster,
  };
  const statusOnly = { ...reconcile, name: "cluster-status", phases: [] };

  return {
    newCheckpoint,
    reconcile,
    shortcut: (cluster) => ((cluster as Cluster).spec.topology ? undefined : statusOnly),
    derive: (cluster, objects, clock) =>
      deriveTopology(cluster as Cluster, objects, admissionAt(clock.now())),

    // machine-deployments → control-plane → infrastructure-cluster → update-status
    delete: { name: "delete-topology", phases: deletionPhases, refresh, report: reportDeletion },
    deletes: (object, objects) => deletedWith({ object, objects }),
  };
}
