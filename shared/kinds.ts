import { randomUUID } from "node:crypto";
import { fieldProblems } from "./api/field-problems.ts";
import { revise } from "./api/revise.ts";
import { azureClusterJob } from "./azure-cluster/job.ts";
import { azureClusterKind } from "./azure-cluster/kind.ts";
import { azureClusterTemplateKind } from "./azure-cluster/template-kind.ts";
import { identityKind } from "./azure/identity-kind.ts";
import type { ManagedKind } from "./engine/pipeline.ts";
import { etcdReadinessJob } from "./etcd/job.ts";
import { etcdReadinessKind } from "./etcd/kind.ts";
import type { KubeServices } from "./kube/connect.ts";
import { connectionJob } from "./kube/connection-job.ts";
import { workloadClusterKind } from "./kube/workload-cluster-kind.ts";
import { gardenerKinds } from "./gardener/job.ts";
import type { NetworkServices } from "./network/visit.ts";
import { configMapKind, namespaceKind, secretKind } from "./objects/core-kinds.ts";
import { findKind, inVersionOf } from "./objects/kind.ts";
import { keyOf } from "./objects/object.ts";
import { analysisRunJob } from "./rollout/analysis/job.ts";
import {
  analysisRunKind,
  analysisTemplateKind,
  clusterAnalysisTemplateKind,
} from "./rollout/analysis/kinds.ts";
import { rolloutJob } from "./rollout/job.ts";
import { rolloutKind } from "./rollout/kind.ts";
import { timestamp } from "./runtime/clock.ts";
import { classKind } from "./topology/class-kind.ts";
import { withDefaultReplicas } from "./topology/default-replicas.ts";
import { managedCluster } from "./topology/job.ts";
import type { Admission } from "./topology/reconcile/revisions.ts";
import { storedKinds } from "./topology/stored-kinds.ts";

/** What the jobs, between them, reach the world with. */
export type Services = NetworkServices & KubeServices;

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export const kinds: readonly ManagedKind<Services>[] = [
  namespaceKind,
  secretKind,
  configMapKind,
  identityKind,
  { ...azureClusterKind, job: azureClusterJob, announcesReadiness: true },
  managedCluster(admissionAt),
  classKind,
  { ...workloadClusterKind, job: connectionJob },
  { ...etcdReadinessKind, job: etcdReadinessJob, announcesReadiness: true },
  { ...rolloutKind, job: rolloutJob, hearsFromOwned: true },
  analysisTemplateKind,
  clusterAnalysisTemplateKind,
  { ...analysisRunKind, job: analysisRunJob, announcesReadiness: true },
  ...storedKinds.map(withDefaultReplicas),
  azureClusterTemplateKind,
  ...gardenerKinds,
];

/** A job may not import the API, so one that writes objects is handed the API's rules. */
function admissionAt(now: number): Admission {
  return {
    revise: (document, live) =>
      revise(kinds, document, live, { uid: randomUUID(), creationTimestamp: timestamp(now) }),
    convert: (object, apiVersion) => inVersionOf(kinds, object, apiVersion),
    fieldProblems(object) {
      const kind = findKind(kinds, keyOf(object));
      return kind ? fieldProblems(kind, object) : [];
    },
  };
}
