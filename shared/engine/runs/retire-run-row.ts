import { findKind } from "../../model/kind.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { Versioned } from "../../store/row-format.ts";
import type { RunRow, WakeRow } from "../../store/rows.ts";
import { referrersOf } from "../dependents/references.ts";
import type { Environment } from "../environment.ts";
import { withoutRun } from "./positions.ts";

export interface LeftoverRows {
  /** Both were read before the object, so a change since then makes the writes here conflict. */
  saved: Versioned<RunRow> | undefined;
  wake: Versioned<WakeRow> | undefined;
  exists: boolean;
}

/** Clears the due times of an object that needs no run. Later removes a deleted object's rows. */
export async function retireRows(
  environment: Environment,
  key: ObjectKey,
  { saved, wake, exists }: LeftoverRows,
): Promise<void> {
  const { store, clock, kinds, services } = environment;
  // A wake-up that raced the removal has overwritten what is to be cleaned up, and when.
  const removedWith = exists ? undefined : saved?.value.removedWith;
  if (removedWith && wake && !wake.value.referred) {
    await store.wakes.save(key, removedWith, wake);
    return;
  }
  const wakeIsDue = wake && (wake.value.dueAt ?? Infinity) <= clock.now();
  if (wakeIsDue && !exists) {
    for (const target of wake.value.referred ?? []) {
      const entry = await store.references.get(target, key);
      if (entry) await store.references.prune(target, entry, clock.now());
    }
    // Reading prunes the entry of a referrer that a crash kept from ever being stored.
    await referrersOf(environment, key);
    if (saved) await findKind(kinds, key)?.job?.cleanUpStore?.(saved.value.memory, services);
    const journal = await store.journals.read(key);
    if (saved) await store.runs.delete(key, saved);
    if (journal) await store.journals.delete(key, journal);
    return store.wakes.delete(key, wake);
  }
  if (saved?.value.dueAt !== undefined) {
    await store.runs.save(key, withoutRun(saved.value, undefined), saved);
  }
  if (wakeIsDue) await store.wakes.save(key, { token: wake.value.token }, wake);
}
