import { azureClusterJob } from "./jobs/azure-cluster/job.ts";
import { azureClusterKind } from "./jobs/azure-cluster/kind.ts";
import { azureClusterTemplateKind } from "./jobs/azure-cluster/template-kind.ts";
import { identityKind } from "./azure/identity/kind.ts";
import { withSignInApproval } from "./azure/identity/secret-approval.ts";
import { withClusterWarming } from "./cluster-warming.ts";
import type { ManagedKind } from "./engine/pipeline.ts";
import { etcdReadinessJob } from "./jobs/etcd/job.ts";
import { etcdReadinessKind } from "./jobs/etcd/kind.ts";
import type { ClusterServices } from "./kube/managed-cluster.ts";
import { connectionJob } from "./jobs/workload-cluster/job.ts";
import { workloadClusterKind } from "./kube/workload-cluster-kind.ts";
import { gardenerKinds } from "./jobs/gardener/job.ts";
import type { AzureServices } from "./azure/reconcile/scope.ts";
import { configMapKind, namespaceKind, secretKind } from "./model/core-kinds.ts";
import { analysisRunJob } from "./jobs/rollout/analysis/job.ts";
import {
  analysisRunKind,
  analysisTemplateKind,
  clusterAnalysisTemplateKind,
} from "./jobs/rollout/analysis/kinds.ts";
import { rolloutJob } from "./jobs/rollout/job.ts";
import { rolloutKind } from "./jobs/rollout/kind.ts";
import { classKind } from "./jobs/topology/class-kind.ts";
import { withDefaultReplicas } from "./jobs/topology/default-replicas.ts";
import { managedCluster } from "./jobs/topology/job.ts";
import { revisionKind } from "./jobs/topology/waves/revision-kind.ts";
import { machinesPart } from "./jobs/machines/cluster/part.ts";
import { hasMachinesOn } from "./model/cluster-api/enrolment.ts";
import { withMergeTypes } from "./model/merge-types/upstream.ts";
import type { MachineSettings } from "./runtime/machine-settings.ts";
import { withAksReview } from "./jobs/aks/admission/review.ts";
import { aksPart } from "./jobs/aks/cluster/part.ts";
import { aksKinds } from "./jobs/aks/kinds.ts";
import { poolsPart } from "./jobs/aks/pools/part.ts";
import { addonsPart } from "./jobs/addons/cluster-part.ts";
import { addonKindsFor } from "./jobs/addons/kinds.ts";
import {
  reviewOfDrainRule,
  reviewOfOverrides,
  withMachineReview,
} from "./jobs/machines/admission/review.ts";
import { withApproval } from "./jobs/machines/azure-machine/approval.ts";
import { machineKinds } from "./jobs/machines/kinds.ts";
import { drainRuleKind } from "./jobs/machines/machine/drain-rule-kind.ts";
import { withTemplatePreview } from "./jobs/machines/preview/templates.ts";
import { storedKinds } from "./model/cluster-api/stored-kinds.ts";

/** What the jobs, between them, reach the world with. */
export type Services = AzureServices & ClusterServices;

type KindTable = readonly ManagedKind<Services>[];

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export function kindsFor(machines: Pick<MachineSettings, "onByDefault">): KindTable {
  const table: KindTable = [
    namespaceKind,
    withSignInApproval(secretKind),
    configMapKind,
    identityKind,
    { ...azureClusterKind, job: azureClusterJob, review: reviewOfOverrides(machines) },
    managedCluster<Services>({
      appliesTo: (cluster) => hasMachinesOn(cluster, machines),
      parts: [machinesPart, aksPart, poolsPart, addonsPart],
    }),
    classKind,
    revisionKind,
    { ...workloadClusterKind, job: connectionJob },
    { ...etcdReadinessKind, job: etcdReadinessJob },
    { ...rolloutKind, job: rolloutJob },
    analysisTemplateKind,
    clusterAnalysisTemplateKind,
    { ...analysisRunKind, job: analysisRunJob },
    ...storedKinds
      .map(
        (stored) =>
          [...machineKinds, ...aksKinds, ...addonKindsFor(machines)].find(
            ({ kind }) => kind === stored.kind,
          ) ?? stored,
      )
      .map((kind) => withApproval(kind, machines))
      .map((kind) => withMachineReview(withDefaultReplicas(kind), machines))
      .map(withTemplatePreview),
    { ...drainRuleKind, review: reviewOfDrainRule(machines) },
    azureClusterTemplateKind,
    ...gardenerKinds,
  ];
  return table
    .map((kind) => withClusterWarming(withAksReview(kind, machines), machines))
    .map(withMergeTypes);
}

/** The table with machines off by default. It serves wherever only names and schemas matter. */
export const kinds: KindTable = kindsFor({ onByDefault: false });
