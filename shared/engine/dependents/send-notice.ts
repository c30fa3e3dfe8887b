import { randomUUID } from "node:crypto";
import { MESSAGE_FORMAT, type NoticeMessage } from "../../bus/messages.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { NoticeRow } from "../../store/rows.ts";
import type { Write } from "../../store/table.ts";
import type { Environment } from "../environment.ts";

/** The queue and function that pass a change on to the objects that depend on it. */
export const WAKE_DEPENDENTS = "wake-dependents";

export interface Notice {
  id: string;
  /** Goes in the same transaction as the change. */
  write: Write;
  /** It is left to the timer, and must not be sent now. */
  isDeferred?: boolean;
}

export function newNotice(
  { store, clock, timing }: Environment,
  change: Pick<NoticeRow, "targets" | "removal" | "hops">,
): Notice {
  const id = randomUUID();
  const row: NoticeRow = { ...change, dueAt: clock.now() + timing.overdue };
  return { id, write: store.notice(id).write(row, undefined) };
}

/** A notice that the timer sends after one resync interval. */
export function deferredNotice(
  { store, clock, timing }: Environment,
  targets: ObjectKey[],
): Notice {
  const id = randomUUID();
  const row: NoticeRow = { targets, dueAt: clock.now() + timing.resync };
  return { id, write: store.notice(id).write(row, undefined), isDeferred: true };
}

export async function sendNotice(
  { bus }: Environment,
  key: ObjectKey,
  id: string,
  at?: number,
): Promise<void> {
  const message: NoticeMessage = { format: MESSAGE_FORMAT, key, notice: id };
  await bus.send(WAKE_DEPENDENTS, message, { at });
}
