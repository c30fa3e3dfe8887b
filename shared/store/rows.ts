import type { EventRecord, PhaseRecord, RunRecord } from "../model/history.ts";
import type { ObjectKey } from "../model/object.ts";
import type { Due } from "./side-row.ts";

// What the rows beside an object hold. This is a stored format: add fields, never change them.

export interface Run {
  id: string;
  pipeline: string;
  trigger: RunRecord["trigger"];
  generation: number;
  /** The phase that comes next, which is also its queue. */
  phase: string;
  notBefore: number;
  /** Unset while the run is only scheduled. The run's timeout counts from here. */
  startedAt?: number | undefined;
  leasedUntil?: number | undefined;
  /** Set when a timeout or an unexpected error cut the run short. */
  interruptedAt?: string | undefined;
  phases: PhaseRecord[];
}

/** A phase that timed out, or threw, the last time that it ran. */
export interface Setback {
  count: number;
  until: number;
  reason: "TimedOut" | "InternalError";
  message: string;
}

export type NewEvent = Pick<EventRecord, "type" | "reason" | "message"> & { at: number };

export interface RunRow extends Due {
  uid: string;
  /** Counts every step of every run, so that a message can tell how stale it is. */
  position: number;
  /** Absent while the object rests. */
  run?: Run | undefined;
  /** The wake-up that the latest full run answered. */
  wakeToken?: string | undefined;
  /** The `hops` of that wake-up, until the next resync. */
  hops?: number | undefined;
  /** When the latest full run began to look at the world afresh. */
  refreshedAt?: number | undefined;
  resyncAt: number;
  setbacks: Record<string, Setback>;
  /** Checkpointed here, and moved to the journal when the run closes. */
  events: NewEvent[];
  /** The job's own checkpoint, which outlives the run. */
  memory: unknown;
}

/** Rewritten by each change that needs a run. It has a due time until a run has answered it. */
export interface WakeRow extends Due {
  token: string;
  /** How many status changes, each waking the next object, led to this wake-up. */
  hops?: number | undefined;
  /** Once the object has gone: what it referred to, for tidying the index. */
  referred?: ObjectKey[];
}

/** All that is left of an object that has been removed, for what it owned. */
export interface Removal {
  uid: string;
  orphans: boolean;
}

/** A change that the objects around this one have yet to hear of. */
export interface NoticeRow extends Due {
  /** Objects that this one refers to, or did. Those that refer to it are in the index. */
  targets: ObjectKey[];
  removal?: Removal | undefined;
  /** Goes into the wake rows that this notice writes. */
  hops?: number | undefined;
  /** Where the next page of referrers starts. */
  from?: string | undefined;
}

export interface JournalRow extends Due {
  uid: string;
  runs: RunRecord[];
  events: EventRecord[];
}

/** The latest command for an object. It outlives the object, to stop a redelivered older one. */
export interface CommandRow extends Due {
  sequence: number;
  enqueuedAt: number;
}
