import type { ConditionUpdate } from "../../../engine/conditions.ts";
import type { PhaseContext } from "../../../engine/pipeline.ts";
import type { Retry } from "../../../engine/retry.ts";
import type { ClusterServices } from "../../../kube/managed-cluster.ts";

/** A stored format: add fields, never change them. The token is only in the data's Secret. */
export interface Checkpoint {
  /** False until the phase has looked at the object as it now is. */
  isCurrent: boolean;
  /** The generation that the data was made from. */
  madeFrom?: number | undefined;
  /** Set, before the write, for as long as the cluster may have the token. */
  tokenExpiresAt?: number | undefined;
  renewAt?: number | undefined;
  /** Nothing is left to do: the data exists, and no token is waiting to be used. */
  isSettled?: boolean | undefined;
  /** Why Ready is False. */
  obstacle?: Pick<ConditionUpdate, "reason" | "message" | "severity"> | undefined;
  retry?: Retry | undefined;
}

export type BootstrapContext = PhaseContext<ClusterServices, Checkpoint>;
