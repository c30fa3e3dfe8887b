import { isDeepStrictEqual } from "node:util";
import { Admission } from "../../model/admission/revise.ts";
import { DELETION_POLICY, isOrphaning, isProtected } from "../../model/annotations.ts";
import { isFinalized, markedForDeletion, withFinalizer } from "../../model/deletion.ts";
import { differOnlyInOwners } from "../../model/field-management/tracked.ts";
import { valueAt } from "../../model/json/json-values.ts";
import { findKind, type Kind } from "../../model/kind.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import { formatProblem } from "../../model/problem.ts";
import { messageOf } from "../../runtime/log.ts";
import { ConflictError, retryOnConflict } from "../../store/errors.ts";
import { partitionOf } from "../../store/keys.ts";
import { withNextVersion } from "../../store/object-store.ts";
import type { Write } from "../../store/table.ts";
import { indexReferences, noticeFor, wakeFor } from "./change.ts";
import { objectAccess } from "./object-access.ts";
import { DEPENDENTS_FINALIZER } from "../dependents/deletion-job.ts";
import { workFor, type Environment } from "../environment.ts";
import { usersOf } from "../dependents/references.ts";
import { sendNotice } from "../dependents/send-notice.ts";
import { startRunIfDue } from "../runs/start-run.ts";

/**
 * Stores a change with its wake-up and its notice, then sends the notice and starts a run. An
 * object being deleted with no finalizer left is removed. `also` joins the transaction.
 */
export async function saveObject(
  environment: Environment,
  object: StoredObject,
  also: Write[] = [],
): Promise<StoredObject> {
  const { store, clock } = environment;
  const key = keyOf(object);
  // A delete cannot be conditional, so the wake row, which every edit rewrites, carries the condition.
  const guard = object.metadata.deletionTimestamp ? await store.wakes.read(key) : undefined;
  const read = await store.objects.read(key);
  if ((read?.value.metadata.resourceVersion ?? "") !== object.metadata.resourceVersion) {
    throw new ConflictError(partitionOf(key));
  }
  const beginsDeletion =
    object.metadata.deletionTimestamp && !read?.value.metadata.deletionTimestamp;
  const held = beginsDeletion ? await withDependentsFinalizer(environment, object) : object;
  const kind = findKind(environment.kinds, key);
  const status = read && kind?.statusAfter?.(held, read.value);
  const captured = await withCaptured(
    environment,
    status ? { ...held, status } : held,
    read?.value,
  );
  const saved = withNextVersion(captured, clock.now());
  const wake = wakeFor(environment, saved);
  // A change of status alone wakes the object's watchers, but not its own pipeline.
  const wakes =
    !read ||
    !differsOnlyInStatusOrOwners(read.value, held) ||
    changesWakingStatus(kind, read.value, held);
  const writes = isFinalized(saved)
    ? [store.objects.erase(), store.wakes.write(wake, guard)]
    : [store.objects.write(saved, read), ...(wakes ? [store.wakes.overwrite(wake)] : [])];

  await indexReferences(environment, read?.value, saved);
  // Who owns a field is news to no other object.
  const isNews =
    wakes || !differOnlyInOwners(read.value, { ...held, apiVersion: read.value.apiVersion });
  const notice = isNews ? noticeFor(environment, read?.value, saved) : undefined;
  await store.commit(key, [...writes, ...(notice ? [notice.write] : []), ...also]);

  await tryFollowUps(environment, key, [
    ...(notice ? [sendNotice(environment, key, notice.id)] : []),
    ...(wakes && workFor(environment, saved) ? [startRunIfDue(environment, key)] : []),
  ]);
  return saved;
}

/**
 * Begins a deletion, checking `shouldDelete` and protection on the same version that it marks.
 * Even a kind with nothing in Azure inherits the orphan policy, for the objects that it owns.
 */
export async function deleteIf(
  environment: Environment,
  key: ObjectKey,
  shouldDelete: (object: StoredObject) => Promise<boolean>,
  { orphans }: { orphans: boolean },
): Promise<void> {
  const { store, clock } = environment;
  await retryOnConflict(async () => {
    const object = await store.objects.get(key);
    if (!object || isProtected(object) || !(await shouldDelete(object))) return;
    const { deletionTimestamp, annotations } = object.metadata;
    const lacksPolicy = orphans && !isOrphaning(object);
    if (deletionTimestamp && !lacksPolicy) return;
    const next = deletionTimestamp ? object : markedForDeletion(object, clock.now());
    if (lacksPolicy) next.metadata.annotations = { ...annotations, [DELETION_POLICY]: "orphan" };
    await saveObject(environment, next);
  });
}

/** Awaits the work that follows a stored change. The timer repeats what fails, so this only logs. */
export async function tryFollowUps(
  { log }: Environment,
  key: ObjectKey,
  attempts: Promise<void>[],
): Promise<void> {
  for (const result of await Promise.allSettled(attempts)) {
    if (result.status === "fulfilled") continue;
    const fields = { object: describeKey(key), error: messageOf(result.reason) };
    log.warn("a change is stored, but its work waits for the timer", fields);
  }
}

function differsOnlyInStatusOrOwners(before: StoredObject, after: StoredObject): boolean {
  // A different apiVersion alone is no change.
  const aside = { apiVersion: after.apiVersion, status: undefined };
  const differs =
    !isDeepStrictEqual(before["status"], after["status"]) ||
    !isDeepStrictEqual(before.metadata.managedFields, after.metadata.managedFields);
  return differs && differOnlyInOwners({ ...before, ...aside }, { ...after, ...aside });
}

function changesWakingStatus(
  kind: Kind | undefined,
  before: StoredObject,
  after: StoredObject,
): boolean {
  return (kind?.wakingStatus ?? [])
    .map((field) => `status.${field}`)
    .some((path) => !isDeepStrictEqual(valueAt(before, path), valueAt(after, path)));
}

/** Stores the objects that the kind captures with this write, and gives the write their status. */
async function withCaptured(
  environment: Environment,
  object: StoredObject,
  previous: StoredObject | undefined,
): Promise<StoredObject> {
  const { kinds, clock } = environment;
  const objects = objectAccess(environment);
  const kind = findKind(kinds, keyOf(object));
  const captured = await kind?.capture?.(object, previous, objects, clock.now());
  if (!captured) return object;
  for (const manifest of captured.objects) {
    const live = await objects.get(keyOf(manifest));
    const revised = new Admission(kinds, clock).revise(manifest, live);
    if (!revised.ok) throw new Error(revised.problems.map(formatProblem).join("; "));
    if (revised.next !== live) await saveObject(environment, revised.next);
  }
  return { ...object, status: captured.status };
}

async function withDependentsFinalizer(
  environment: Environment,
  object: StoredObject,
): Promise<StoredObject> {
  // A kind with a deletion pipeline of its own deletes what it owns there.
  const cleansUp = workFor(environment, object) !== undefined;
  const dependents = await Promise.all([
    usersOf(environment, object),
    cleansUp ? [] : objectAccess(environment).owned(object),
  ]);
  return dependents.flat().length > 0 ? withFinalizer(object, DEPENDENTS_FINALIZER) : object;
}
