import { findKind } from "../../model/kind.ts";
import type { ObjectKey } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { workFor, type Environment } from "../environment.ts";
import { managerOf, recordWrite } from "../writes/job-fields.ts";
import { tryFollowUps, saveObject } from "../writes/save-object.ts";
import { newWake, startRunIfDue } from "./start-run.ts";

/** `reconcile`. False if there is no such object. */
export function requestRun(environment: Environment, key: ObjectKey): Promise<boolean> {
  const { store, kinds, clock } = environment;
  return retryOnConflict(async () => {
    const object = await store.objects.get(key);
    if (!object || !workFor(environment, object)) return object !== undefined;

    const restarted = findKind(kinds, key)?.restart?.(object, clock.now());
    if (restarted) {
      const write = { manager: managerOf(environment, object), live: object, next: restarted };
      await saveObject(environment, recordWrite(environment, write, restarted));
    } else {
      const wake = { ...newWake(environment), isRequested: true };
      await store.commit(key, [store.wakes.overwrite(wake)]);
      await tryFollowUps(environment, key, [startRunIfDue(environment, key)]);
    }
    return true;
  });
}
