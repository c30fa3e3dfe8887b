import { noticeMessage, parseMessage } from "../../bus/messages.ts";
import { findKind } from "../../model/kind.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import { ConflictError } from "../../store/errors.ts";
import { PAGE_SIZE } from "../../store/reference-index.ts";
import { deleteLeftovers } from "./cascade.ts";
import { workFor, type Environment } from "../environment.ts";
import { referrersOf } from "./references.ts";
import { newNotice, sendNotice } from "./send-notice.ts";
import { objectAccess } from "../writes/object-access.ts";
import { FanOut } from "../runs/pace.ts";
import { wake } from "../runs/start-run.ts";

/** Wakes or deletes one page of dependents. Repeating either is harmless, so no lease is needed. */
export async function deliverNotice(environment: Environment, body: unknown): Promise<void> {
  const { store, clock, timing } = environment;
  const { key, notice: id } = parseMessage(noticeMessage, body);
  const notices = store.notice(id);
  const saved = await notices.read(key);
  if (!saved) return;

  const notice = saved.value;
  const { hops } = notice;
  const isFirstPageOfWrite = hops === undefined && notice.from === undefined;
  const selected = isFirstPageOfWrite ? await selectedBy(environment, key) : [];
  const targets = await Promise.all(
    [...notice.targets, ...selected].map((other) => store.objects.get(other)),
  );
  const { referrers, next } = await referrersOf(environment, key, notice.from);
  if (notice.removal) await deleteLeftovers(environment, notice.removal, referrers);
  const watchers = referrers
    .filter(({ references }) => references.some(({ watches }) => watches))
    .map(({ object }) => object);
  // A change that concerns more than a page of objects starts their runs a few each second.
  const isLarge = (notice.from ?? next) !== undefined || selected.length > PAGE_SIZE;
  const fanOut = isLarge ? new FanOut(clock.now()) : undefined;
  await Promise.all([
    ...targets.flatMap((object) => (object ? wakeIfNeeded(environment, object, hops, fanOut) : [])),
    ...watchers.flatMap((object) => [
      wakeIfNeeded(environment, object, hops, fanOut),
      relayNotice(environment, object, hops),
    ]),
  ]);

  const resumeAt = fanOut?.until ?? 0;
  try {
    if (next === undefined) return await notices.delete(key, saved);
    const rest = {
      ...notice,
      targets: [],
      from: next,
      dueAt: Math.max(clock.now(), resumeAt) + timing.overdue,
    };
    await notices.save(key, rest, saved);
  } catch (error) {
    // A duplicate of this message got there first, and carries on from here.
    if (error instanceof ConflictError) return;
    throw error;
  }
  await sendNotice(environment, key, id, resumeAt);
}

async function selectedBy(environment: Environment, key: ObjectKey): Promise<ObjectKey[]> {
  const { kinds, services } = environment;
  return (await findKind(kinds, key)?.selects?.(key, objectAccess(environment), services)) ?? [];
}

async function wakeIfNeeded(
  environment: Environment,
  object: StoredObject,
  hops: number | undefined,
  fanOut: FanOut | undefined,
): Promise<void> {
  const work = workFor(environment, object);
  if (!work) return;
  const key = keyOf(object);
  const turn = fanOut?.book(work.pipeline.phases.length + 1);
  const startAt = turn && Math.min(turn, await nextRunOf(environment, key));
  await wake(environment, key, hops, startAt);
}

/** A wake-up replaces a scheduled poll and puts off the resync, so it must not start after either. */
async function nextRunOf({ store, clock }: Environment, key: ObjectKey): Promise<number> {
  const { run, dueAt = Infinity } = (await store.runs.read(key))?.value ?? {};
  // Resyncs that are late already would all start at once.
  return run?.notBefore ?? (dueAt > clock.now() ? dueAt : Infinity);
}

async function relayNotice(
  environment: Environment,
  object: StoredObject,
  hops?: number,
): Promise<void> {
  const key = keyOf(object);
  if (!findKind(environment.kinds, key)?.relaysChanges) return;
  const notice = newNotice(environment, { targets: [], hops });
  await environment.store.commit(key, [notice.write]);
  await sendNotice(environment, key, notice.id);
}
