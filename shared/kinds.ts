import { azureClusterKind } from "./azure-cluster/kind.ts";
import { identityKind } from "./azure/identity-kind.ts";
import { configMapKind, namespaceKind, secretKind } from "./objects/core-kinds.ts";
import type { Kind } from "./objects/kind.ts";
import { clusterKind } from "./topology/cluster-kind.ts";
import { storedKinds } from "./topology/stored-kinds.ts";

/** Every kind that Slipway serves. The API and the engine are handed this table. */
export const kinds: readonly Kind[] = [
  namespaceKind,
  secretKind,
  configMapKind,
  identityKind,
  azureClusterKind,
  clusterKind,
  ...storedKinds,
];
