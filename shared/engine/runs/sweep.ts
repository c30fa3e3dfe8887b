import pLimit from "p-limit";
import { describeKey, type ObjectKey } from "../../model/object.ts";
import { timestamp } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import { ConflictError } from "../../store/errors.ts";
import type { DueRow } from "../../store/store.ts";
import type { Environment } from "../environment.ts";
import { sendNotice } from "../dependents/send-notice.ts";
import { fieldsOf } from "./observability.ts";
import { forgetCommands } from "../writes/command-order.ts";
import { sendPosition } from "./positions.ts";
import { startRunIfDue } from "./start-run.ts";
import { STUCK } from "./stuck.ts";

const CONCURRENCY = 16;
/** More than a cold start or a crash can explain. */
const UNANSWERED_RESENDS = 10;

/** The timer: starts the resyncs that are due, and resends the messages that are overdue. */
export async function sweep(environment: Environment): Promise<void> {
  const { store, clock, log } = environment;
  const limit = pLimit(CONCURRENCY);
  for await (const rows of store.due(clock.now())) {
    await limit.map(rows, async (due) => {
      try {
        await handleDueRow(environment, due);
      } catch (error) {
        // A conflict means that another worker has the row. After any other error it stays due.
        if (error instanceof ConflictError) return;
        const fields = { object: describeKey(due.key), row: due.row, error: messageOf(error) };
        log.error("the timer could not attend to a row", fields);
      }
    });
  }
}

async function handleDueRow(environment: Environment, { key, row, id }: DueRow): Promise<void> {
  switch (row) {
    case "run":
      return resumeRun(environment, key);
    case "wake":
      return startRunIfDue(environment, key);
    case "notice":
      return sendNotice(environment, key, id);
    case "command":
      return forgetCommands(environment, key, id);
  }
}

async function resumeRun(environment: Environment, key: ObjectKey): Promise<void> {
  const { store, clock, timing, log } = environment;
  const saved = await store.runs.read(key);
  const now = clock.now();
  if (!saved || (saved.value.dueAt ?? Infinity) > now) return;
  const row = saved.value;
  if (!row.run) return startRunIfDue(environment, key);

  if (now - row.run.notBefore > UNANSWERED_RESENDS * timing.overdue) {
    const detail = `nothing has finished the step on queue ${row.run.phase}`;
    const cause = { reason: "Unanswered", detail, since: timestamp(row.run.notBefore) };
    log.warn(STUCK, { ...fieldsOf({ key, run: row.run }), ...cause });
  }
  // Writing to a leased row would take the lease from a phase that may be alive.
  if ((row.run.leasedUntil ?? 0) <= now) {
    await store.runs.save(key, { ...row, dueAt: now + timing.overdue }, saved);
  }
  await sendPosition(environment, key, row);
}
