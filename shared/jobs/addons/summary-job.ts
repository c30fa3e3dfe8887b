import { waiting } from "../../engine/conditions.ts";
import type { Job, PhaseContext, Pipeline } from "../../engine/pipeline.ts";
import type { ClusterServices } from "../../kube/managed-cluster.ts";
import { isPaused, type Cluster } from "../../model/cluster-api/cluster.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import { ANNOTATED_PAUSED, isAnnotatedPaused } from "./objects.ts";
import { ready, recordProgress, refreshProgress, reportProgress } from "./readiness.ts";
import { worstOf, type Progress, type Readiness } from "./readiness.ts";
import { addonStatusIn, clustersWithMachines, selectsCluster } from "./selection.ts";

interface Summary extends Progress {
  clusters?: { apiVersion: string; kind: string; namespace: string; name: string }[];
}

export type SummaryContext = PhaseContext<ClusterServices, Summary>;

/** What sets a HelmChartProxy and a ClusterResourceSet apart. */
export interface AddonType {
  /** The condition that upstream has beside Ready. */
  conditionType: string;
  /** Throws Blocked if the spec cannot be acted on. */
  check(addon: StoredObject): unknown;
  /** Returns DELETED once nothing is left to clean up. */
  cleanUp(context: SummaryContext): Promise<Readiness>;
}

/** The job of a kind that selects Clusters. They install it, so this only sums up how they stand. */
export function summaryJob(type: AddonType): Job<ClusterServices, Summary> {
  const pipeline = (
    name: string,
    work: (context: SummaryContext) => Promise<Readiness>,
  ): Pipeline<ClusterServices, Summary> => ({
    name,
    // addon-status → update-status
    phases: [
      {
        name: "addon-status",
        dueAt: ({ dueAt }) => dueAt,
        run: (context) =>
          recordProgress(context, async () =>
            isAnnotatedPaused(context.object) ? ANNOTATED_PAUSED : work(context),
          ),
      },
    ],
    refresh: refreshProgress,
    // A Cluster that is deleted or has its machines switched off tells no add-on, which matters
    // only to one that is waiting for it.
    skipsResync: ({ readiness, clusters }) =>
      readiness?.status === "True" || clusters?.length === 0,
    report: (input) =>
      reportProgress(input, type.conditionType, { matchingClusters: input.checkpoint.clusters }),
  });
  return {
    newCheckpoint: () => ({ dueAt: 0 }),
    reconcile: pipeline("addon", (context) => summarize(context, type)),
    delete: pipeline("delete-addon", (context) => type.cleanUp(context)),
  };
}

async function summarize(context: SummaryContext, type: AddonType): Promise<Readiness> {
  const { object, objects, services, checkpoint } = context;
  const { namespace } = keyOf(object);
  const all = await clustersWithMachines(objects, namespace, services);
  const clusters = all.filter((cluster) => selectsCluster(object, cluster));
  checkpoint.clusters = clusters.map(({ apiVersion, kind, metadata: { name } }) => {
    return { apiVersion, kind, namespace, name };
  });
  type.check(object);
  const parts = clusters.map((cluster) => ({
    ...readinessIn(cluster, object),
    subject: `Cluster ${cluster.metadata.name}`,
  }));
  return worstOf(parts) ?? ready(clusters.length > 0 ? "Installed" : "NoMatchingClusters");
}

function readinessIn(cluster: Cluster, addon: StoredObject): Readiness {
  const status = addonStatusIn(cluster, keyOf(addon));
  if (status?.generation === addon.metadata.generation) return status;
  return isPaused(cluster)
    ? waiting("Paused", "it is paused")
    : waiting("Pending", "it has not acted on this generation yet");
}
