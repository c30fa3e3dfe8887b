import { randomUUID } from "node:crypto";
import type { ObjectKey } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { SECOND } from "../../runtime/clock.ts";
import type { RunRow, WakeRow } from "../../store/rows.ts";
import { workFor, type Environment } from "../environment.ts";
import { warmForWake } from "../warming/warm-for-write.ts";
import { beginFullRun, sendPosition } from "./positions.ts";
import { retireRows } from "./retire-run-row.ts";
import { supersedeRun } from "./supersede-run.ts";
import { yieldsToWake } from "./urgency.ts";

/** How far our clock may be ahead of the clock that timestamped a change. */
const CLOCK_SKEW = 2 * SECOND;

/** A wake row. It has a due time, so the timer starts the run if the writer crashes first. */
export function newWake({ clock, timing }: Environment, startAt = 0): WakeRow {
  return { token: randomUUID(), dueAt: Math.max(clock.now(), startAt) + timing.overdue };
}

export async function wake(
  environment: Environment,
  key: ObjectKey,
  hops?: number,
  startAt?: number,
): Promise<void> {
  const { store } = environment;
  await store.commit(key, [store.wakes.overwrite({ ...newWake(environment, startAt), hops })]);
  await startRunIfDue(environment, key, startAt);
}

/** Wakes an object for an outside change, unless a full run has started since the change. */
export async function wakeUnlessSeen(
  environment: Environment,
  key: ObjectKey,
  changedAt: number,
): Promise<void> {
  const saved = await environment.store.runs.read(key);
  const isSeen = (saved?.value.refreshedAt ?? 0) > changedAt + CLOCK_SKEW;
  if (!isSeen) await wake(environment, key);
}

/** Starts a full run if the object has been woken or its resync has come: now, or at `startAt`. */
export async function startRunIfDue(
  environment: Environment,
  key: ObjectKey,
  startAt = 0,
): Promise<void> {
  const { store, clock } = environment;
  const started = await retryOnConflict(async (): Promise<RunRow | undefined> => {
    const [saved, wakeRow] = await Promise.all([store.runs.read(key), store.wakes.read(key)]);
    const object = await store.objects.get(key);
    const work = object && workFor(environment, object);
    if (!work) {
      await retireRows(environment, key, { saved, wake: wakeRow, exists: object !== undefined });
      return undefined;
    }

    const row = saved?.value.uid === object.metadata.uid ? saved.value : undefined;
    warmForWake(environment, { object, work }, row, wakeRow?.value);
    const woken = !row || wakeRow?.value.token !== row.wakeToken;
    const notBefore = Math.max(clock.now(), startAt);
    // A started run reads the wake row when it closes, and a queued full run when it starts.
    if (saved && row?.run && (row.run.startedAt !== undefined || row.run.trigger !== "FollowUp")) {
      if (!woken) return undefined;
      const state = { key, object, work, row, run: row.run, etag: saved.etag };
      if (await yieldsToWake(environment, state, row)) return supersedeRun(environment, state);
      const isBookedForLater = row.run.startedAt === undefined && row.run.notBefore > notBefore;
      if (!isBookedForLater) return undefined;
    }
    if (!woken && clock.now() < row.resyncAt) return undefined;

    const trigger = woken ? "Change" : "Resync";
    const next = beginFullRun(environment, saved?.value, { object, work }, trigger, notBefore);
    return (await store.runs.save(key, next, saved)).value;
  });
  if (started) await sendPosition(environment, key, started);
}
