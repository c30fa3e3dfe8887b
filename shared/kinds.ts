import { randomUUID } from "node:crypto";
import { revise } from "./api/revise.ts";
import { azureClusterJob } from "./azure-cluster/job.ts";
import { azureClusterKind } from "./azure-cluster/kind.ts";
import { identityKind } from "./azure/identity-kind.ts";
import type { ManagedKind } from "./engine/pipeline.ts";
import type { NetworkServices } from "./network/visit.ts";
import { configMapKind, namespaceKind, secretKind } from "./objects/core-kinds.ts";
import { inVersionOf } from "./objects/kind.ts";
import { timestamp } from "./runtime/clock.ts";
import { classKind } from "./topology/class-kind.ts";
import { managedCluster } from "./topology/job.ts";
import type { Admission } from "./topology/reconcile/revisions.ts";
import { storedKinds } from "./topology/stored-kinds.ts";

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export const kinds: readonly ManagedKind<NetworkServices>[] = [
  namespaceKind,
  secretKind,
  configMapKind,
  identityKind,
  { ...azureClusterKind, job: azureClusterJob, announcesReadiness: true },
  managedCluster(admissionAt),
  classKind,
  ...storedKinds,
];

/** A job may not import the API, so one that writes objects is handed the API's rules. */
function admissionAt(now: number): Admission {
  return {
    revise: (document, live) =>
      revise(kinds, document, live, { uid: randomUUID(), creationTimestamp: timestamp(now) }),
    convert: (object, apiVersion) => inVersionOf(kinds, object, apiVersion),
  };
}
