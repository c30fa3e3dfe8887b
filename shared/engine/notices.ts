import { randomUUID } from "node:crypto";
import {
  MESSAGE_FORMAT,
  noticeMessage,
  parseMessage,
  type NoticeMessage,
} from "../bus/messages.ts";
import { findKind } from "../objects/kind.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../objects/object.ts";
import { ConflictError } from "../store/errors.ts";
import type { Write } from "../store/table.ts";
import { workFor, type Environment } from "./environment.ts";
import { referrersOf } from "./references.ts";
import { wake } from "./start-run.ts";

/** The queue and function that pass a change on to the objects that depend on it. */
export const WAKE_DEPENDENTS = "wake-dependents";

export interface Notice {
  id: string;
  /** Goes in the same transaction as the change. */
  write: Write;
}

export function newNotice({ store, clock, timing }: Environment, targets: ObjectKey[]): Notice {
  const id = randomUUID();
  const row = { targets, dueAt: clock.now() + timing.overdue };
  return { id, write: store.notice(id).write(row, undefined) };
}

export async function sendNotice({ bus }: Environment, key: ObjectKey, id: string): Promise<void> {
  const message: NoticeMessage = { format: MESSAGE_FORMAT, key, notice: id };
  await bus.send(WAKE_DEPENDENTS, message);
}

/** Wakes one page of dependents. Waking twice does no harm, so this needs no lease. */
export async function deliverNotice(environment: Environment, body: unknown): Promise<void> {
  const { store, clock, timing } = environment;
  const { key, notice: id } = parseMessage(noticeMessage, body);
  const notices = store.notice(id);
  const saved = await notices.read(key);
  if (!saved) return;

  const targets = await Promise.all(saved.value.targets.map((other) => store.objects.get(other)));
  const { referrers, next } = await referrersOf(environment, key, saved.value.from);
  const watchers = referrers
    .filter(({ references }) => references.some(({ watches }) => watches))
    .map(({ object }) => object);
  await Promise.all([
    ...targets.flatMap((object) => (object ? wakeIfNeeded(environment, object) : [])),
    ...watchers.flatMap((object) => [
      wakeIfNeeded(environment, object),
      relay(environment, object),
    ]),
  ]);

  try {
    if (next === undefined) return await notices.delete(key, saved);
    await notices.save(
      key,
      { targets: [], from: next, dueAt: clock.now() + timing.overdue },
      saved,
    );
  } catch (error) {
    // A duplicate of this message got there first, and carries on from here.
    if (error instanceof ConflictError) return;
    throw error;
  }
  await sendNotice(environment, key, id);
}

async function wakeIfNeeded(environment: Environment, object: StoredObject): Promise<void> {
  if (workFor(environment, object)) await wake(environment, keyOf(object));
}

async function relay(environment: Environment, object: StoredObject): Promise<void> {
  const key = keyOf(object);
  if (!findKind(environment.kinds, key)?.relaysChanges) return;
  const notice = newNotice(environment, []);
  await environment.store.commit(key, [notice.write]);
  await sendNotice(environment, key, notice.id);
}
