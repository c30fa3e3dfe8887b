import { isWarmUp } from "../bus/messages.ts";
import type { DeletionPlan } from "../model/deletion-preview.ts";
import type { EventRecord, RunRecord } from "../model/history.ts";
import { findKind, type Findings } from "../model/kind.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../model/object.ts";
import type { Plan } from "../model/preview.ts";
import type { Problem } from "../model/problem.ts";
import type { ObjectType } from "../model/provider-kinds.ts";
import { SECOND } from "../runtime/clock.ts";
import { withTimeout } from "../runtime/timeout.ts";
import { SuspendedError } from "../store/errors.ts";
import type { SuspensionStore } from "../store/suspension.ts";
import type { JournalRow } from "../store/rows.ts";
import { adviceFor } from "./previews/advice.ts";
import type { ListPage, ListQuery } from "../store/object-store.ts";
import type { ControlPlane, EventPage, Objects, PreviewOptions } from "./control-plane.ts";
import { previewDeletion } from "./previews/deletion-preview.ts";
import type { Environment } from "./environment.ts";
import { deliverNotice } from "./dependents/notices.ts";
import { objectAccess } from "./writes/object-access.ts";
import { inOrder, type Place } from "./writes/command-order.ts";
import { previewObjects } from "./previews/preview.ts";
import { requestRun } from "./runs/request-run.ts";
import { refusalAsPart } from "./dependents/cluster-parts.ts";
import { deletionRefusalOf, reviewOf } from "./writes/review.ts";
import { saveObject } from "./writes/save-object.ts";
import { wakeUnlessSeen } from "./runs/start-run.ts";
import { sweep } from "./runs/sweep.ts";
import { withHeartbeat } from "../runtime/tracing.ts";
import { takeStep } from "./runs/take-step.ts";
import { warmForWrite } from "./warming/warm-for-write.ts";

/** Within the functionTimeout of host.json. */
const PREVIEW_TIMEOUT = 100 * SECOND;

/** Runs every pipeline in the table of kinds, and knows none of them by name. */
export class Engine<Services> implements ControlPlane {
  private hasConnected = false;

  constructor(
    private readonly environment: Environment<Services>,
    private readonly suspensions: SuspensionStore,
  ) {}

  takeStep(message: unknown): Promise<void> {
    if (isWarmUp(message)) return this.connect();
    return this.unlessSuspended(() => takeStep(this.environment, message));
  }

  deliverNotice(message: unknown): Promise<void> {
    if (isWarmUp(message)) return this.connect();
    return this.unlessSuspended(() => deliverNotice(this.environment, message));
  }

  sweep(): Promise<void> {
    // The store checks for a suspension only if a row is due, so an idle tick is one query.
    return withHeartbeat("timer", () => sweep(this.environment).catch(ignoreSuspended));
  }

  wakeFor(key: ObjectKey, changedAt: number): Promise<void> {
    return this.unlessSuspended(() => wakeUnlessSeen(this.environment, key, changedAt));
  }

  inOrder<T>(key: ObjectKey, place: Place, command: (objects: Objects) => Promise<T>): Promise<T> {
    return inOrder(this.environment, { key, place }, async (record) => {
      let recorded = false;
      const result = await command({
        get: (other) => this.get(other),
        advise: (object) => this.advise(object),
        list: (query) => this.list(query),
        review: (object, previous) => this.review(object, previous),
        deletionRefusal: (object) => this.deletionRefusal(object),
        conflicts: (edited, previous) => this.conflicts(edited, previous),
        protectedInCascade: (object) => this.protectedInCascade(object),
        save: async (object) => {
          const saved = await saveObject(this.environment, object, [await record()]);
          warmForWrite(this.environment, saved);
          recorded = true;
          return saved;
        },
      });
      return { result, recorded };
    });
  }

  get(key: ObjectKey): Promise<StoredObject | undefined> {
    return this.environment.store.objects.get(key);
  }

  list(query: ListQuery): Promise<ListPage> {
    return this.environment.store.objects.list(query);
  }

  storedTypes(): Promise<ObjectType[]> {
    return this.environment.store.types.list();
  }

  async save(object: StoredObject): Promise<StoredObject> {
    const saved = await saveObject(this.environment, object);
    warmForWrite(this.environment, saved);
    return saved;
  }

  advise(object: StoredObject): Promise<Problem[]> {
    return adviceFor(this.environment.kinds, objectAccess(this.environment), object);
  }

  protectedInCascade(object: StoredObject): Promise<ObjectKey[]> {
    return objectAccess(this.environment).protectedInCascade(object);
  }

  review(object: StoredObject, previous?: StoredObject): Promise<Findings> {
    return reviewOf(this.environment.kinds, objectAccess(this.environment), object, previous);
  }

  async deletionRefusal(object: StoredObject): Promise<string | undefined> {
    const objects = objectAccess(this.environment);
    const refusal = await deletionRefusalOf(this.environment.kinds, objects, object);
    return refusal ?? refusalAsPart(this.environment, object);
  }

  async conflicts(edited: StoredObject, previous: StoredObject): Promise<Problem[]> {
    const kind = findKind(this.environment.kinds, keyOf(edited));
    return (await kind?.conflicts?.(edited, previous, objectAccess(this.environment))) ?? [];
  }

  preview(objects: StoredObject[], options?: PreviewOptions): Promise<Plan> {
    const { kinds, services, clock, store } = this.environment;
    const stored = objectAccess(this.environment);
    const checkpointOf = async (object: StoredObject): Promise<unknown> => {
      const row = (await store.runs.read(keyOf(object)))?.value;
      return row?.uid === object.metadata.uid ? row.memory : undefined;
    };
    return withTimeout(clock, { scope: "call", limit: PREVIEW_TIMEOUT }, (signal) =>
      previewObjects({ kinds, services, clock, signal, stored, checkpointOf }, objects, options),
    );
  }

  previewDeletion(objects: StoredObject[]): Promise<DeletionPlan> {
    const timeout = { scope: "call", limit: PREVIEW_TIMEOUT } as const;
    return withTimeout(this.environment.clock, timeout, (signal) =>
      previewDeletion(this.environment, objects, signal),
    );
  }

  reconcile(key: ObjectKey): Promise<boolean> {
    return requestRun(this.environment, key);
  }

  async runs(key: ObjectKey): Promise<RunRecord[]> {
    return (await this.journal(key))?.runs ?? [];
  }

  async events(key: ObjectKey): Promise<EventRecord[]> {
    return (await this.journal(key))?.events ?? [];
  }

  async listEvents(query: ListQuery): Promise<EventPage> {
    const { rows, next } = await this.environment.store.journals.list(query);
    const items = rows.flatMap(({ key, value }) => value.events.map((event) => ({ key, event })));
    return { items, next };
  }

  /** A process's first warm-up signs in to the tables, so that its first step need not. */
  private async connect(): Promise<void> {
    if (this.hasConnected) return;
    this.hasConnected = true;
    // A step that meets the same error will report it.
    await this.suspensions.throwIfSuspended().catch(() => {});
  }

  /** Drops the message while Slipway is suspended. The work stays due, so the timer finds it later. */
  private unlessSuspended(work: () => Promise<void>): Promise<void> {
    return this.suspensions.throwIfSuspended().then(work).catch(ignoreSuspended);
  }

  /** A deleted object's history stays for a while, but a new object of its name does not inherit it. */
  private async journal(key: ObjectKey): Promise<JournalRow | undefined> {
    const { journals } = this.environment.store;
    const [journal, object] = await Promise.all([journals.read(key), this.get(key)]);
    return !object || object.metadata.uid === journal?.value.uid ? journal?.value : undefined;
  }
}

function ignoreSuspended(error: unknown): void {
  if (!(error instanceof SuspendedError)) throw error;
}
