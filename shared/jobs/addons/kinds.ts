import type { Job, ManagedKind } from "../../engine/pipeline.ts";
import type { ClusterServices } from "../../kube/managed-cluster.ts";
import { DELETION_POLICIES, DELETION_POLICY } from "../../model/annotations.ts";
import { isEnrolled, MACHINES_FINALIZER } from "../../model/cluster-api/enrolment.ts";
import { storedKind, storedOnlyWarnings } from "../../model/cluster-api/stored-kinds.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { Column } from "../../model/kind.ts";
import type { MachineSettings } from "../../runtime/machine-settings.ts";
import { helmChartProxyType, proxyProblems } from "./helm/proxy-type.ts";
import { helmReleaseJob } from "./helm/release-job.ts";
import { ADOPT_RELEASE, PROXY, RELEASE, releaseReferences } from "./helm/release-proxy.ts";
import { SET } from "./resource-set/schema.ts";
import { resourceSetType, setProblems, sourceReferences } from "./resource-set/set-type.ts";
import { addonReview } from "./review.ts";
import { concernedClusters } from "./selection.ts";
import { summaryJob } from "./summary-job.ts";

const annotations = { [DELETION_POLICY]: DELETION_POLICIES, [ADOPT_RELEASE]: ["true", "false"] };

const addonKinds: readonly ManagedKind<ClusterServices>[] = [
  { ...enrolled(PROXY, summaryJob(helmChartProxyType)), annotations, selects: concernedClusters },
  {
    ...enrolled(RELEASE, helmReleaseJob),
    annotations,
    references: releaseReferences,
    columns: [
      column("Cluster", "Where the release is installed.", "spec.clusterRef.name"),
      ...READY_COLUMNS,
      column("Status", "Helm's status of the release.", "status.status"),
      column("Revision", "Helm's number for its latest change.", "status.revision"),
    ],
  },
  {
    ...enrolled(SET, summaryJob(resourceSetType)),
    references: sourceReferences,
    relaysChanges: true,
    selects: concernedClusters,
  },
];

/** The rows that replace the stored kinds of the same names. */
export function addonKindsFor(
  machines: Pick<MachineSettings, "onByDefault">,
): ManagedKind<ClusterServices>[] {
  const reviews: Record<string, ManagedKind<unknown>["review"]> = {
    [PROXY]: addonReview(machines, proxyProblems),
    [SET]: addonReview(machines, setProblems),
    // Jobs write these, and each reports its own faults.
    [RELEASE]: async (release) => ({
      problems: [],
      warnings: isEnrolled(release) ? [] : storedOnlyWarnings(release),
    }),
  };
  return addonKinds.map((kind) => ({ ...kind, review: reviews[kind.kind] }));
}

function enrolled<Checkpoint>(
  name: string,
  job: Job<ClusterServices, Checkpoint>,
): ManagedKind<ClusterServices> {
  const enrolment = { finalizer: MACHINES_FINALIZER, needsEnrolment: true };
  return { ...storedKind(name), ...enrolment, columns: READY_COLUMNS, job };
}

function column(name: string, description: string, path: string): Column<unknown> {
  return {
    name,
    description,
    value(object) {
      const value = valueAt(object, path);
      return typeof value === "string" || typeof value === "number" ? value : undefined;
    },
  };
}
