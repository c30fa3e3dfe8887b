import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import { referencesOf, referrersOf } from "../dependents/references.ts";
import type { Environment } from "../environment.ts";

/** Bounds the reads for one object, such as a set with hundreds of Machines. */
const MOST_INPUTS = 40;

/**
 * Whether the object's status has taken in every write to what it depends on. A fix to a Secret, a
 * template or a network leaves a Cluster's generation as it is, and reaches it some runs later.
 */
export async function isSettled(environment: Environment, object: StoredObject): Promise<boolean> {
  const { store } = environment;
  const key = keyOf(object);
  if (await store.hasNotices(key)) return false;
  // Read in the order in which a change travels, so that none slips past between two reads.
  for (const level of (await inputsOf(environment, object)).toReversed()) {
    const pending = level.map(
      async (input) => (await hasRunPending(environment, input)) || store.hasNotices(input),
    );
    if ((await Promise.all(pending)).includes(true)) return false;
  }
  if (await hasRunPending(environment, key)) return false;
  const latest = await store.objects.get(key);
  return latest?.metadata.resourceVersion === object.metadata.resourceVersion;
}

/** The objects whose changes wake this one, the nearest first. */
async function inputsOf(environment: Environment, object: StoredObject): Promise<ObjectKey[][]> {
  const seen = new Set([describeKey(keyOf(object))]);
  const isNew = (key: ObjectKey): boolean =>
    seen.size <= MOST_INPUTS && seen.size < seen.add(describeKey(key)).size;
  const watchedBy = (watcher: StoredObject | undefined): ObjectKey[] =>
    referencesOf(environment, watcher).flatMap(({ target, watches }) => (watches ? target : []));

  const { referrers } = await referrersOf(environment, keyOf(object));
  const informers = referrers
    .filter(({ references }) => references.some(({ informs, reports }) => informs ?? reports))
    .map((referrer) => keyOf(referrer.object));
  const levels: ObjectKey[][] = [];
  let level = [...watchedBy(object), ...informers].filter(isNew);
  while (level.length > 0) {
    levels.push(level);
    const inputs = await Promise.all(level.map((key) => environment.store.objects.get(key)));
    level = inputs.flatMap(watchedBy).filter(isNew);
  }
  return levels;
}

/** Retries and resyncs do not count, or an object that keeps failing would never be settled. */
async function hasRunPending({ store }: Environment, key: ObjectKey): Promise<boolean> {
  // A wake row has a due time until the run that answers it has closed.
  const wake = (await store.wakes.read(key))?.value;
  return wake?.dueAt !== undefined && wake.referred === undefined;
}
