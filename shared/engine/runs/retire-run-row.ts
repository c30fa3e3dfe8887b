import { findKind } from "../../model/kind.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { Versioned } from "../../store/row-format.ts";
import type { RunRow, WakeRow } from "../../store/rows.ts";
import type { Environment } from "../environment.ts";
import { rest } from "./positions.ts";

export interface Remains {
  /** Both were read before the object, so a change since then makes the writes here conflict. */
  saved: Versioned<RunRow> | undefined;
  wake: Versioned<WakeRow> | undefined;
  exists: boolean;
}

/** Quiets the rows of an object that needs no run, and in time removes those of one that has gone. */
export async function standDown(
  { store, clock, kinds, services }: Environment,
  key: ObjectKey,
  { saved, wake, exists }: Remains,
): Promise<void> {
  const wakeIsDue = wake && (wake.value.dueAt ?? Infinity) <= clock.now();
  if (wakeIsDue && !exists) {
    for (const target of wake.value.referred ?? []) {
      const entry = await store.references.get(target, key);
      if (entry) await store.references.prune(target, entry, clock.now());
    }
    if (saved) await findKind(kinds, key)?.job?.tidy?.(saved.value.memory, services);
    const journal = await store.journals.read(key);
    if (saved) await store.runs.delete(key, saved);
    if (journal) await store.journals.delete(key, journal);
    return store.wakes.delete(key, wake);
  }
  if (saved?.value.dueAt !== undefined) {
    await store.runs.save(key, rest(saved.value, undefined), saved);
  }
  if (wakeIsDue) await store.wakes.save(key, { token: wake.value.token }, wake);
}
