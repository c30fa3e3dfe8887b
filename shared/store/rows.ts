import type { EventRecord, PhaseRecord, RunRecord } from "../model/history.ts";
import type { ObjectKey } from "../model/object.ts";

// What the rows beside an object hold. This is a stored format: add fields, never change them.

/** A value that the timer handles once `dueAt` has passed. */
export interface Due {
  dueAt?: number | undefined;
}

export interface Run {
  id: string;
  pipeline: string;
  trigger: RunRecord["trigger"];
  generation: number;
  /** The phase that comes next, which is also its queue. */
  phase: string;
  notBefore: number;
  /** The due time of the run's first step, which is where the due index has the run. */
  firstDueAt?: number | undefined;
  /** Unset while the run is only scheduled. */
  startedAt?: number | undefined;
  leasedUntil?: number | undefined;
  /** How many workers took this step, before the one that has the lease, and never finished it. */
  lostLeases?: number | undefined;
  /** Set when a timeout or an unexpected error cut the run short. */
  interruptedAt?: string | undefined;
  /** Set once a resync or a follow-up has found something, so that its later steps are logged. */
  isNotable?: boolean | undefined;
  phases: PhaseRecord[];
}

/** A phase that timed out, or threw, the last time that it ran. */
export interface PhaseFailure {
  count: number;
  until: number;
  reason: "TimedOut" | "InternalError";
  message: string;
}

export type NewEvent = Pick<EventRecord, "type" | "reason" | "message"> & { at: number };

export interface RunRow extends Due {
  uid: string;
  /** Counts every step of every run. A message with a lower position is stale. */
  position: number;
  /** Absent while no run is under way or scheduled. */
  run?: Run | undefined;
  /** The token of the wake row when the latest full run started. */
  wakeToken?: string | undefined;
  /** The `hops` of that wake-up, until the next delayed follow-up or resync. */
  hops?: number | undefined;
  /** When the latest full run started. */
  refreshedAt?: number | undefined;
  resyncAt: number;
  /** The phases that failed when they last ran, by name. */
  setbacks: Record<string, PhaseFailure>;
  /** Saved here during the run, and moved to the journal when the run closes. */
  events: NewEvent[];
  /** The job's checkpoint, which is kept from run to run. */
  memory: unknown;
  /** A copy of the wake row that this run left when it removed the object. */
  removedWith?: WakeRow | undefined;
}

/** Rewritten by each change that needs a run. It has a due time until a run has covered it. */
export interface WakeRow extends Due {
  token: string;
  /** How many status changes, each waking the next object, led to this wake-up. */
  hops?: number | undefined;
  /** A user asked for the run. */
  isRequested?: boolean;
  /** For a deleted object: the objects that it referred to, so that the index can be pruned. */
  referred?: ObjectKey[];
}

/** What is needed of a removed object to delete the objects that it owned. */
export interface Removal {
  uid: string;
  orphans: boolean;
}

/** A change whose related objects have not all been woken yet. */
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

/** The latest command for an object. It outlives the object, to reject an older command that is redelivered. */
export interface CommandRow extends Due {
  sequence: number;
  enqueuedAt: number;
}
