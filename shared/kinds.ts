import { azureClusterJob } from "./jobs/azure-cluster/job.ts";
import { azureClusterKind } from "./jobs/azure-cluster/kind.ts";
import { azureClusterTemplateKind } from "./jobs/azure-cluster/template-kind.ts";
import { identityKind } from "./azure/identity/kind.ts";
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
import { machineKinds } from "./jobs/machines/kinds.ts";
import { storedKinds } from "./model/cluster-api/stored-kinds.ts";

/** What the jobs, between them, reach the world with. */
export type Services = AzureServices & ClusterServices;

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export const kinds: readonly ManagedKind<Services>[] = [
  namespaceKind,
  secretKind,
  configMapKind,
  identityKind,
  { ...azureClusterKind, job: azureClusterJob },
  managedCluster,
  classKind,
  { ...workloadClusterKind, job: connectionJob },
  { ...etcdReadinessKind, job: etcdReadinessJob },
  { ...rolloutKind, job: rolloutJob },
  analysisTemplateKind,
  clusterAnalysisTemplateKind,
  { ...analysisRunKind, job: analysisRunJob },
  ...storedKinds
    .map((stored) => machineKinds.find(({ kind }) => kind === stored.kind) ?? stored)
    .map(withDefaultReplicas),
  azureClusterTemplateKind,
  ...gardenerKinds,
];
