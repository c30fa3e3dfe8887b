import type { Bus } from "../bus/bus.ts";
import { findKind, isReconciled } from "../model/kind.ts";
import { keyOf, type StoredObject } from "../model/object.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Log } from "../runtime/log.ts";
import type { Timing } from "../runtime/settings.ts";
import type { Store } from "../store/store.ts";
import { DEPENDENTS_FINALIZER, dependentsJob } from "./dependents/deletion-job.ts";
import type { Job, ManagedKind, Pipeline } from "./pipeline.ts";
import type { Warmer } from "./warming/warmer.ts";

/** The engine's dependencies. It passes `services` on to the phases and never uses them itself. */
export interface Environment<Services = unknown> {
  kinds: readonly ManagedKind<Services>[];
  services: Services;
  store: Store;
  bus: Bus;
  warmer: Warmer;
  clock: Clock;
  timing: Timing;
  log: Log;
}

export interface Work {
  job: Job<unknown>;
  pipeline: Pipeline<unknown, unknown>;
  /** For a deletion: the finalizer that is removed when the pipeline succeeds. */
  finalizer?: string | undefined;
}

/** The pipeline that an object needs now, if it needs one. */
export function workFor({ kinds }: Environment, object: StoredObject): Work | undefined {
  const kind = findKind(kinds, keyOf(object));
  const { deletionTimestamp, finalizers = [] } = object.metadata;
  if (!deletionTimestamp) {
    if (kind?.needsEnrolment && !isReconciled(kind, object)) return undefined;
    const pipeline = kind?.job?.shorterPipeline?.(object) ?? kind?.job?.reconcile;
    return pipeline && kind?.job && { job: kind.job, pipeline };
  }
  const cleanUps: [string | undefined, Job<unknown> | undefined][] = [
    [kind?.finalizer, kind?.job],
    [DEPENDENTS_FINALIZER, dependentsJob],
  ];
  const [finalizer, job] = cleanUps.find(([name]) => name && finalizers.includes(name)) ?? [];
  return job?.delete && { job, pipeline: job.delete, finalizer };
}
