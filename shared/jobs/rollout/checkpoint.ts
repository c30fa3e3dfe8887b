import type { HistoryEntry, RolloutStatus } from "./status-schema.ts";

// A Rollout's saved state. This is a stored format: add fields, never change them.

/** The release of one pod template, from its first step until it is the stable revision. */
export interface Release {
  /** The template's digest. */
  template: string;
  /** Its pods' hash label: the digest, unless the ReplicaSet was adopted. */
  hash: string;
  revision: number;
  /** The digest of the steps. */
  steps: string;
  attempt: number;
  /** The current step. */
  index: number;
  /** The largest weight that this attempt has reached, which holds while more pods start. */
  weight: number;
  pausedAt?: number | undefined;
  /** All steps and gates are passed: the canary gets all traffic once it has the pods. */
  cleared?: boolean | undefined;
  /** A full promotion, which skips the steps and the background analysis. */
  full?: boolean | undefined;
  inconclusive?: { at: number; message: string } | undefined;
  /** `isDone`: the cluster was last read with no traffic on any canary. */
  aborted?: { at: number; message: string; isDone?: boolean | undefined } | undefined;
  stepRun?: string | undefined;
  backgroundRun?: string | undefined;
  /** What the latest analysis step showed. */
  evidence: string[];
  /**
   * When the release last progressed, and the most pods available since the step began.
   * `isStopped`: the last sync waited for nothing in the cluster, so the deadline is not running.
   */
  progress: { at: number; pods: number; isStopped?: boolean | undefined };
  timedOut?: boolean | undefined;
  /** The release has been Healthy, so the progress deadline no longer applies. */
  finished?: boolean | undefined;
}

/** How long a ReplicaSet keeps its pods after its traffic has gone. */
export interface ScaleDownDelay {
  /** If absent, the pods stay indefinitely. */
  seconds?: number | undefined;
  /** Set once the traffic has gone. */
  until?: number | undefined;
}

/** The stable ReplicaSet as it was last seen while scaled down for a release, before it grew again. */
export interface ScaledDownStable {
  pods: number;
  unavailable: number;
  seenAt: number;
}

export interface SyncError {
  reason: string;
  message: string;
  /** Retrying soon will not help. */
  severe: boolean;
}

/** The workload cluster as it was last seen. */
export type ClusterView = Pick<
  RolloutStatus,
  "replicas" | "updatedReplicas" | "readyReplicas" | "availableReplicas" | "replicaSets" | "canary"
> & {
  /** What has yet to happen there. Absent if it is as the release wants it. */
  waitsFor?: string | undefined;
};

export interface RolloutCheckpoint {
  release?: Release | undefined;
  /** The hash of the stable pods. */
  stable?: string | undefined;
  /** The count that the pods were last sized for: `spec.replicas`, or else what was running. */
  replicas?: number | undefined;
  /** `spec.replicas` is a default of 1 that Slipway's first version stored, and counts as absent. */
  hasDefaultedReplicas?: boolean | undefined;
  scaledDownStable?: ScaledDownStable | undefined;
  /** The scale-down delays, by pod template hash. */
  reprieves: Record<string, ScaleDownDelay>;
  /** The hashes of canaries that never became stable, and that no rollback window lets through. */
  unproven: string[];
  /** When a weight or a selector was last written. */
  trafficChangedAt?: number | undefined;
  /** When the stable Service was last pointed at another revision. */
  stableMovedAt?: number | undefined;
  /** When the job last wrote to the cluster, or took a step. */
  busyAt?: number | undefined;
  /** Numbers the AnalysisRuns' names. */
  runCount: number;
  /** Abandoned AnalysisRuns may have to be stopped or deleted. */
  hasLeftRuns?: boolean | undefined;
  /** The ids of the requests in the status that have been dealt with. */
  handled: string[];
  history: HistoryEntry[];
  view?: ClusterView | undefined;
  /** Why the last sync failed. */
  trouble?: SyncError | undefined;
  failures: number;
  /** When to sync again. Absent if the resync is soon enough. */
  nextAt?: number | undefined;
  /** For a deletion: nothing is left to do in the workload cluster. */
  removed?: boolean | undefined;
}

export function newCheckpoint(): RolloutCheckpoint {
  return { reprieves: {}, unproven: [], runCount: 0, handled: [], history: [], failures: 0 };
}
