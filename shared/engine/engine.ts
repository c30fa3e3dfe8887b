import type { EventRecord, RunRecord } from "../objects/history.ts";
import type { ObjectKey, StoredObject } from "../objects/object.ts";
import type { ControlPlane, ListPage, ListQuery } from "./control-plane.ts";
import { workFor, type Environment } from "./environment.ts";
import { deliverNotice } from "./notices.ts";
import { hasten, saveObject } from "./save-object.ts";
import { newWake, startRunIfDue } from "./start-run.ts";
import { sweep } from "./sweep.ts";
import { takeStep } from "./take-step.ts";

/** Runs every pipeline in the table of kinds, and knows none of them by name. */
export class Engine<Services> implements ControlPlane {
  constructor(private readonly environment: Environment<Services>) {}

  takeStep(message: unknown): Promise<void> {
    return takeStep(this.environment, message);
  }

  deliverNotice(message: unknown): Promise<void> {
    return deliverNotice(this.environment, message);
  }

  sweep(): Promise<void> {
    return sweep(this.environment);
  }

  get(key: ObjectKey): Promise<StoredObject | undefined> {
    return this.environment.store.objects.get(key);
  }

  list(query: ListQuery): Promise<ListPage> {
    return this.environment.store.objects.list(query);
  }

  save(object: StoredObject): Promise<StoredObject> {
    return saveObject(this.environment, object);
  }

  async reconcile(key: ObjectKey): Promise<boolean> {
    const { environment } = this;
    const { store } = environment;
    const object = await this.get(key);
    if (object && workFor(environment, object)) {
      await store.commit(key, [store.wakes.overwrite(newWake(environment))]);
      await hasten(environment, key, [startRunIfDue(environment, key)]);
    }
    return object !== undefined;
  }

  async runs(key: ObjectKey): Promise<RunRecord[]> {
    return (await this.environment.store.journals.read(key))?.value.runs ?? [];
  }

  async events(key: ObjectKey): Promise<EventRecord[]> {
    return (await this.environment.store.journals.read(key))?.value.events ?? [];
  }
}
