import { randomUUID } from "node:crypto";
import {
  describeKey,
  keyOf,
  sameKey,
  type ObjectKey,
  type StoredObject,
} from "../objects/object.ts";
import { messageOf } from "../runtime/log.ts";
import { ConflictError } from "../store/errors.ts";
import { partitionOf } from "../store/keys.ts";
import { withNextVersion } from "../store/object-store.ts";
import { workFor, type Environment } from "./environment.ts";
import { newNotice, sendNotice } from "./notices.ts";
import { referencesOf } from "./references.ts";
import { newWake, startRunIfDue } from "./start-run.ts";

/** Stores a change together with its wake-up and its notice, and then sets both going. */
export async function saveObject(
  environment: Environment,
  object: StoredObject,
): Promise<StoredObject> {
  const { store, clock } = environment;
  const key = keyOf(object);
  const read = await store.objects.read(key);
  if ((read?.value.metadata.resourceVersion ?? "") !== object.metadata.resourceVersion) {
    throw new ConflictError(partitionOf(key));
  }
  const saved = withNextVersion(object, clock.now());
  const objectWrite = store.objects.write(saved, read);

  const before = referencesOf(environment, read?.value);
  const after = referencesOf(environment, saved);
  const added = after.filter(({ target }) => !before.some((old) => sameKey(old.target, target)));
  await Promise.all(added.map(({ target }) => store.references.add(target, key, clock.now())));

  const informed = [...before, ...after].filter(({ informs }) => informs);
  const notice = newNotice(environment, distinct(informed.map(({ target }) => target)));
  const hasWork = workFor(environment, saved) !== undefined;
  const wake = hasWork ? newWake(environment) : { token: randomUUID() };
  await store.commit(key, [objectWrite, store.wakes.overwrite(wake), notice.write]);

  await hasten(environment, key, [
    sendNotice(environment, key, notice.id),
    ...(hasWork ? [startRunIfDue(environment, key)] : []),
  ]);
  return saved;
}

/** The change is durable by now. If these fail, the timer does them, so the caller need not know. */
export async function hasten(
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

function distinct(keys: ObjectKey[]): ObjectKey[] {
  return [...new Map(keys.map((key) => [partitionOf(key), key])).values()];
}
