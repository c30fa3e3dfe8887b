import { azureClusterJob } from "./azure-cluster/job.ts";
import { azureClusterKind } from "./azure-cluster/kind.ts";
import { identityKind } from "./azure/identity-kind.ts";
import type { ManagedKind } from "./engine/pipeline.ts";
import type { NetworkServices } from "./network/visit.ts";
import { configMapKind, namespaceKind, secretKind } from "./objects/core-kinds.ts";
import { clusterKind } from "./topology/cluster-kind.ts";
import { storedKinds } from "./topology/stored-kinds.ts";

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export const kinds: readonly ManagedKind<NetworkServices>[] = [
  namespaceKind,
  secretKind,
  configMapKind,
  identityKind,
  { ...azureClusterKind, job: azureClusterJob },
  clusterKind,
  ...storedKinds,
];
