import type { Admission } from "../model/admission/revise.ts";
import type { PreviewedWaves } from "../model/cluster-api/waves.ts";
import type { DeletedFirst, DeletionPreview } from "../model/deletion-preview.ts";
import type { EventRecord, PhaseRecord, RunRecord } from "../model/history.ts";
import type { Findings, Kind } from "../model/kind.ts";
import type { Manifest, ObjectKey, StoredObject } from "../model/object.ts";
import type { Preview } from "../model/preview.ts";
import type { Problem } from "../model/problem.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Timing } from "../runtime/settings.ts";
import type { PhaseFailure } from "../store/rows.ts";

/** The phase that ends every run. */
export const UPDATE_STATUS = "update-status";

export interface ObjectReader {
  get(key: ObjectKey): Promise<StoredObject | undefined>;
  /** The objects that refer to this one. */
  referrers(key: ObjectKey): AsyncIterable<StoredObject>;
  /** The objects of a kind in one namespace or in all, for what no reference leads to. */
  list?(scope: ListScope | Pick<ObjectKey, "group" | "kind">): AsyncIterable<StoredObject>;
}

export type ListScope = Omit<ObjectKey, "name"> & { namePrefix?: string };

export interface ObjectAccess extends ObjectReader {
  /** The first few objects that keep this one in use. */
  users(object: StoredObject): Promise<ObjectKey[]>;
  /** The objects that exist, and that this one is the last to own. */
  owned(object: StoredObject): Promise<ObjectKey[]>;
  /** The first few protected objects among this one and all that its deletion would cascade to. */
  protectedInCascade(object: StoredObject): Promise<ObjectKey[]>;
}

/** What a phase may do with objects. It has no more rights than the author of the run's object. */
export interface ObjectWriter extends ObjectAccess {
  /** Tells what `apply` would store, and stores nothing. */
  readonly admission: Admission;
  /**
   * Creates an object, or replaces `live` with it, by the rules of a user's write. Throws Blocked
   * if it is refused, and ConflictError if `live` is not what is stored.
   */
  apply(manifest: Manifest, live?: StoredObject): Promise<StoredObject>;
  /**
   * Does what `update-status` does, for another object whose work this run has observed: it stores
   * a status and what is resolved into the spec, and so starts no new generation and no run.
   * `reportOn` must be pure, because a conflict has it called again on a fresh copy.
   */
  report(live: StoredObject, reportOn: (object: StoredObject) => StoredObject): Promise<void>;
  /** Begins the deletion of an object on behalf of its owner, unless it is protected. */
  delete(key: ObjectKey, owner: StoredObject): Promise<void>;
  /** Starts a full run of another object in the same namespace, or of one that watches this. */
  wake(key: ObjectKey): Promise<void>;
}

export interface PhaseContext<Services, Checkpoint> {
  /** At the uid and generation that the run started with. */
  readonly object: StoredObject;
  /** The job's checkpoint, changed in place. It is saved when the phase ends, however it ends. */
  readonly checkpoint: Checkpoint;
  readonly run: Pick<RunRecord, "id" | "trigger">;
  readonly services: Services;
  readonly objects: ObjectWriter;
  readonly clock: Clock;
  readonly timing: Timing;
  /** Fires at the phase's timeout or the run's, whichever comes first. */
  readonly signal: AbortSignal;
  /** Saves the checkpoint now. Throws if the lease is lost, so call it before each side effect. */
  saveCheckpoint(): Promise<void>;
  /** Stores a status now, so that admission sees it. Ends the phase if the spec has changed. */
  updateStatus(statusOf: (object: StoredObject) => object): Promise<StoredObject>;
  record(event: Pick<EventRecord, "type" | "reason" | "message">): void;
}

export interface Outcome {
  outcome: Exclude<PhaseRecord["outcome"], "TimedOut">;
  message?: string;
  /** Skips the remaining phases, and goes to `update-status`. */
  halt?: boolean;
}

export interface Phase<Services, Checkpoint> {
  /** Also the name of its queue and its function. */
  name: string;
  run(context: PhaseContext<Services, Checkpoint>): Promise<Outcome>;
  /** When the phase next has work. Undefined if only a change or a resync can give it work. */
  dueAt(checkpoint: Checkpoint): number | undefined;
  /** False makes even a full run skip the phase, based on what earlier phases have found. */
  isNeeded?(checkpoint: Checkpoint): boolean;
}

export interface ReportInput<Checkpoint> {
  /** As just read. If the write conflicts, the report is made again on a fresh copy. */
  object: StoredObject;
  checkpoint: Checkpoint;
  /** The phases that timed out or threw when they last ran, by name. */
  failedPhases: Record<string, PhaseFailure>;
  now: number;
}

export interface Report {
  /** With its new status, and whatever the run resolved patched into its spec. */
  object: StoredObject;
  outcome: Extract<RunRecord["outcome"], "Succeeded" | "Waiting" | "Failed">;
}

export interface RunCause {
  /** A user asked for the run, so even a backoff that wake-ups leave alone is over. */
  isRequested: boolean;
}

export interface Pipeline<Services, Checkpoint> {
  name: string;
  phases: readonly Phase<Services, Checkpoint>[];
  /** Marks what must be read again. Called at the start of each run that is not a follow-up. */
  refresh(checkpoint: Checkpoint, cause: RunCause): void;
  /** Reads what the report needs of other objects into the checkpoint. It must change nothing else. */
  observe?(object: StoredObject, checkpoint: Checkpoint, objects: ObjectReader): Promise<void>;
  /** Whether a wake-up cannot wait for `update-status`. `object` may be older than what is stored. */
  isUrgent?(object: StoredObject, checkpoint: Checkpoint, objects: ObjectReader): Promise<boolean>;
  /** True skips the resyncs until the next wake-up, for an object that another job checks in bulk. */
  skipsResync?(checkpoint: Checkpoint): boolean;
  /** Pure. `update-status` stores what it returns. */
  report(input: ReportInput<Checkpoint>): Report;
}

export interface PreviewContext<Services, Checkpoint> {
  /** As it would be stored. */
  object: StoredObject;
  /** A copy, which is never saved. */
  checkpoint: Checkpoint;
  /** Absent offline. */
  services: Services | undefined;
  objects: ObjectReader;
  /** These objects once others had reported so, and this object's next run had then made its writes. */
  afterNextRun?(objects: ObjectReader, reported: StoredObject[]): Promise<ObjectReader>;
  /** The objects that the next runs would delete. `objects` still has them. */
  deletions?: StoredObject[];
  /** A copy of what another object's runs have saved, if it has had any. */
  checkpointOf?(object: StoredObject): Promise<unknown>;
  clock: Clock;
  signal: AbortSignal;
}

/** It saves nothing. */
export type DeletionPreviewContext<Services, Checkpoint> = PhaseContext<Services, Checkpoint> &
  Required<Pick<PreviewContext<Services, Checkpoint>, "checkpointOf">>;

/** The objects that a run would write, including the run's own object. */
export interface Derivation {
  writes: { live: StoredObject | undefined; next: StoredObject }[];
  deletions: StoredObject[];
  warnings: string[];
}

/** What the engine must know to spare a job its cold starts. Every member is pure. */
export interface Warming<Checkpoint> {
  /**
   * The functions of the jobs that a change to the object sets going. The phases of its own
   * pipeline, `update-status` and `wake-dependents` are always warmed.
   */
  alsoNeeds?(object: StoredObject): readonly string[];
  /**
   * Whether work is due or under way, other than the retry of a failure. Without this, a resync
   * warms nothing, and a change keeps the functions warm for as long as the runs report progress.
   */
  hasWork?(checkpoint: Checkpoint): boolean;
  /** How long the functions stay warm after a run that leaves the object waiting for other jobs. */
  waitsForOthers?: number;
  /** Asked as each run closes. True keeps the functions warm until the next run, come what may. */
  staysWarm?(object: StoredObject, checkpoint: Checkpoint): boolean;
}

export interface Job<Services, Checkpoint = unknown> {
  /** The checkpoint of an object that has never run. It must survive JSON. */
  newCheckpoint(): Checkpoint;
  reconcile?: Pipeline<Services, Checkpoint>;
  warming?: Warming<Checkpoint>;
  /** Replaces `reconcile` for an object that needs only some of its phases. */
  shorterPipeline?(object: StoredObject): Pipeline<Services, Checkpoint> | undefined;
  /** When this reports success, the engine removes the kind's finalizer. */
  delete?: Pipeline<Services, Checkpoint>;
  /** The objects that `delete` would delete, where references alone do not tell. */
  deletes?(object: StoredObject, objects: ObjectAccess): Promise<ObjectKey[]>;
  /** Removes what the job's runs left in the store, some time after the object was deleted. */
  cleanUpStore?(checkpoint: Checkpoint, services: Services): Promise<void>;
  /** What `reconcile` would do, found with reads alone. Throws PreviewError if it cannot tell. */
  preview?(context: PreviewContext<Services, Checkpoint>): Promise<Preview>;
  /** What `delete` would do in Azure, found with reads alone. Undefined if it has nothing there. */
  previewDeletion?(
    context: DeletionPreviewContext<Services, Checkpoint>,
    first?: DeletedFirst,
  ): Promise<DeletionPreview | undefined>;
  /** What `reconcile` would do to objects, found with reads alone. Throws if it could do nothing. */
  derive?(object: StoredObject, objects: ObjectReader, admission: Admission): Promise<Derivation>;
  /** The order in which an edit to the object, or to one that it watches, would reach its watchers. */
  previewWaves?(
    object: StoredObject,
    objects: Record<"before" | "after", ObjectReader>,
  ): Promise<PreviewedWaves | undefined>;
  /** Warnings for whoever writes the object. They may depend on other objects. */
  advise?(object: StoredObject, objects: ObjectReader): Promise<Problem[]>;
}

/** What a write records of the moment at which it is made. */
export interface Captured {
  /** They are stored first. */
  objects: Manifest[];
  /** It is stored with the write. */
  status: object;
}

/** A row of the table of kinds, with the job that acts on it, if any. */
export type ManagedKind<Services> = Kind & {
  job?: Job<Services>;
  /** The objects that a write to this one wakes, although no reference leads to them. */
  selects?(key: ObjectKey, objects: ObjectReader, services: Services): Promise<ObjectKey[]>;
  /** The functions to warm when a user writes the object, beside those of its own run, if it has one. */
  writeNeeds?(object: StoredObject): readonly string[];
  /** The rules that depend on other objects. `previous` is absent for a new object. */
  review?(
    object: StoredObject,
    previous: StoredObject | undefined,
    objects: ObjectReader,
  ): Promise<Findings>;
  /** Why the object may not be deleted, given the other objects. Its owner's deletion does not ask. */
  deletionRefusal?(object: StoredObject, objects: ObjectReader): Promise<string | undefined>;
  /** What it owns although its `references` do not say so, because that depends on other objects. */
  alsoOwns?(object: StoredObject, objects: ObjectReader): Promise<ObjectKey[]>;
  /** The objects whose previews belong in the plan of this write, although it does not inform them. */
  plannedWith?(
    object: StoredObject,
    previous: StoredObject | undefined,
    objects: ObjectReader,
  ): Promise<ObjectKey[]>;
  /** For what a run would come too late to see, because the next write may change it. */
  capture?(
    object: StoredObject,
    previous: StoredObject | undefined,
    objects: ObjectReader,
    now: number,
  ): Promise<Captured | undefined>;
  /** Why an edit is refused, for the sake of the objects that use this one. */
  conflicts?(
    edited: StoredObject,
    previous: StoredObject,
    objects: ObjectReader,
  ): Promise<Problem[]>;
};
