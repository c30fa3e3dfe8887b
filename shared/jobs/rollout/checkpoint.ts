import type { HistoryEntry, RolloutStatus } from "./status-schema.ts";

// What a Rollout's runs checkpoint. This is a stored format: add fields, never change them.

/** One pod template on its way to being stable. */
export interface Release {
  /** The template's digest. */
  template: string;
  /** Its pods' hash label: the digest, unless the ReplicaSet was adopted. */
  hash: string;
  revision: number;
  /** The digest of the steps. */
  steps: string;
  attempt: number;
  index: number;
  /** The largest weight that this attempt has reached, which holds while more pods start. */
  weight: number;
  pausedAt?: number | undefined;
  /** Nothing stands between it and all of the traffic, but its pods. */
  cleared?: boolean | undefined;
  /** It skips the steps and the background analysis. */
  full?: boolean | undefined;
  inconclusive?: { at: number; message: string } | undefined;
  /** `isDone`: the cluster was last read with no traffic on any canary. */
  aborted?: { at: number; message: string; isDone?: boolean | undefined } | undefined;
  stepRun?: string | undefined;
  backgroundRun?: string | undefined;
  /** What the latest analysis step showed. */
  evidence: string[];
  /** When it last got further, and the most pods that it has had available since the step began. */
  progress: { at: number; pods: number };
  timedOut?: boolean | undefined;
  /** It has been Healthy, so the progress deadline is behind it. */
  finished?: boolean | undefined;
}

/** Pods that stay for a while after their traffic has gone. */
export interface Reprieve {
  /** Absent for ever. */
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

export interface Trouble {
  reason: string;
  message: string;
  /** Trying again soon will not help. */
  severe: boolean;
}

/** The workload cluster as it was last seen. */
export type View = Pick<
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
  /** `spec.replicas` is a default of 1 that the first release stored, and counts as absent. */
  hasDefaultedReplicas?: boolean | undefined;
  scaledDownStable?: ScaledDownStable | undefined;
  /** By hash. */
  reprieves: Record<string, Reprieve>;
  /** The hashes of canaries that never became stable, and that no rollback window lets through. */
  unproven: string[];
  /** When a weight or a selector was last written. */
  trafficChangedAt?: number | undefined;
  stableMovedAt?: number | undefined;
  /** When it last wrote anything, or took a step. */
  busyAt?: number | undefined;
  /** How many AnalysisRuns it has named. */
  runCount: number;
  /** Some of them may have to be stopped or deleted. */
  hasLeftRuns?: boolean | undefined;
  /** The ids of the requests in the status that have been dealt with. */
  handled: string[];
  history: HistoryEntry[];
  view?: View | undefined;
  trouble?: Trouble | undefined;
  failures: number;
  /** Absent at rest. */
  nextAt?: number | undefined;
  /** For a deletion: nothing is left to do in the workload cluster. */
  removed?: boolean | undefined;
}

export function newCheckpoint(): RolloutCheckpoint {
  return { reprieves: {}, unproven: [], runCount: 0, handled: [], history: [], failures: 0 };
}
