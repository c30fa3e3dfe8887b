import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isOrphaning, isProtected } from "../../model/annotations.ts";
import { conditionsOf } from "../../model/condition.ts";
import { isFinalized } from "../../model/deletion.ts";
import { asStored, isAsStored } from "../../model/json/json-values.ts";
import { findKind } from "../../model/kind.ts";
import { keyOf, sameKey, type ObjectKey, type StoredObject } from "../../model/object.ts";
import { HOUR } from "../../runtime/clock.ts";
import { partitionOf } from "../../store/keys.ts";
import type { WakeRow } from "../../store/rows.ts";
import { workFor, type Environment } from "../environment.ts";
import { ownersOf, referencesOf } from "../dependents/references.ts";
import { newNotice, type Notice } from "../dependents/send-notice.ts";
import { newWake } from "../runs/start-run.ts";

/** How long the history of a deleted object stays readable. */
const AFTERLIFE = HOUR;

/** The wake row that goes with a change. A removed object's tells the timer when to tidy up. */
export function wakeFor(environment: Environment, object: StoredObject): WakeRow {
  const token = randomUUID();
  if (isFinalized(object)) {
    const referred = referencesOf(environment, object).map(({ target }) => target);
    return { token, referred, dueAt: environment.clock.now() + AFTERLIFE };
  }
  return workFor(environment, object) ? newWake(environment) : { token };
}

/** The notice that goes with a change: to those it informs, and to those it has stopped using. */
export function noticeFor(
  environment: Environment,
  before: StoredObject | undefined,
  after: StoredObject,
): Notice {
  const kept = isFinalized(after) ? [] : referencesOf(environment, after);
  const isKept = (target: ObjectKey): boolean =>
    kept.some((each) => each.protects && sameKey(each.target, target));
  // An owner's deletion may be waiting for this.
  const losesProtection = before !== undefined && isProtected(before) && !isProtected(after);
  const targets = [...referencesOf(environment, before), ...kept]
    .filter(
      ({ target, informs, protects, ownerUid }) =>
        informs || (protects && !isKept(target)) || (ownerUid && losesProtection),
    )
    .map(({ target }) => [partitionOf(target), target] as const);
  const removal = { uid: after.metadata.uid, orphans: isOrphaning(after) };
  const informed = [...new Map(targets).values()];
  return newNotice(environment, informed, isFinalized(after) ? removal : undefined);
}

/** The notice that goes with a run's report, if any. A status or a spec patch can change references. */
export function noticeForReport(
  environment: Environment,
  before: StoredObject,
  after: StoredObject,
): Notice | undefined {
  const isSame = isDeepStrictEqual(
    referencesOf(environment, before),
    referencesOf(environment, after),
  );
  return (isSame ? announcementOf : noticeFor)(environment, before, after);
}

/** Only if those that watch the object would act on the report. */
function announcementOf(
  environment: Environment,
  before: StoredObject,
  after: StoredObject,
): Notice | undefined {
  if (!findKind(environment.kinds, keyOf(after))?.announcesReadiness) return undefined;
  const isNews = !isAsStored(headlineOf(after), asStored(headlineOf(before)));
  if (!isNews) return undefined;
  const owners = ownersOf(environment, after)
    .filter(({ target, informs }) => informs && findKind(environment.kinds, target)?.hearsFromOwned)
    .map(({ target }) => target);
  return newNotice(environment, owners);
}

/** Progress shows in a message of severity Info, which would wake the watchers at every step. */
function headlineOf(object: StoredObject): object {
  const ready = conditionsOf(object).find(({ type }) => type === "Ready");
  const isProgress = ready?.severity === "Info";
  return {
    ready: { ...ready, message: isProgress ? undefined : ready?.message },
    spec: ready?.status === "True" ? object["spec"] : undefined,
  };
}

/** Indexes the references that a change adds. This must come before the change itself. */
export async function indexReferences(
  environment: Environment,
  before: StoredObject | undefined,
  after: StoredObject,
): Promise<void> {
  const { store, clock } = environment;
  const known = referencesOf(environment, before);
  const added = referencesOf(environment, after).filter(
    ({ target }) => !known.some((old) => sameKey(old.target, target)),
  );
  const referrer = keyOf(after);
  await Promise.all(added.map(({ target }) => store.references.add(target, referrer, clock.now())));
}
