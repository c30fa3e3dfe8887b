/** One phase of a finished run. */
export interface PhaseRecord {
  name: string;
  /** ISO 8601, with milliseconds. */
  startedAt: string;
  durationMs: number;
  outcome: "Done" | "Waiting" | "Failed" | "TimedOut";
  message?: string;
}

/** A finished run, as `GET …/runs` lists it. */
export interface RunRecord {
  id: string;
  pipeline: string;
  /** A follow-up visits only the phases that have something due. */
  trigger: "Change" | "Resync" | "FollowUp";
  generation: number;
  startedAt: string;
  finishedAt: string;
  outcome: "Succeeded" | "Waiting" | "Failed" | "TimedOut" | "Superseded";
  phases: PhaseRecord[];
}

/** Something that happened to an object. Repeats are counted, not listed again. */
export interface EventRecord {
  id: string;
  /** The uid of the object, which the event may outlive. */
  uid: string;
  type: "Normal" | "Warning";
  reason: string;
  message: string;
  count: number;
  firstTimestamp: string;
  lastTimestamp: string;
}
