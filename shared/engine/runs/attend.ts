import type { Bus } from "../../bus/bus.ts";
import { timestamp } from "../../runtime/clock.ts";
import type { DueEntry, Move } from "../../store/due-index.ts";
import { partsOf } from "../../store/keys.ts";
import { entryFor } from "../../store/reminders.ts";
import type { Versioned } from "../../store/row-format.ts";
import type { Run, RunRow } from "../../store/rows.ts";
import { sendNotice } from "../dependents/send-notice.ts";
import { workFor, type Environment } from "../environment.ts";
import { forgetCommands } from "../writes/command-order.ts";
import { fieldsOf } from "./observability.ts";
import type { BusBudget, Bookings } from "./pace.ts";
import { beginFullRun, sendPosition } from "./positions.ts";
import { messagesOfResync } from "./schedule.ts";
import { startRunIfDue } from "./start-run.ts";
import { STUCK } from "./stuck.ts";

/** More than a cold start or a crash can explain. */
const UNANSWERED_RESENDS = 10;
/** A message that is sent for now leads to at least one more, and each takes three operations. */
const OPERATIONS_OF_A_RESEND = 6;

export interface Tick {
  deadline: number;
  budget: BusBudget;
  bookings: Bookings;
  hasLeftWork?: boolean;
}

/**
 * Does what an entry's row is due for. An entry stays until its row is seen not to be due, and
 * then follows the row's due time: that move is returned, for the tick to make many at once.
 */
export async function attendTo(
  environment: Environment,
  entry: DueEntry,
  tick: Tick,
): Promise<Move | undefined> {
  const { store, clock } = environment;
  const { key, row } = entry;
  const saved = await store.sideRow(row).read(key);
  if (!saved || (saved.value.dueAt ?? Infinity) > clock.now()) {
    return { from: entry, to: saved && entryFor(key, row, saved.value) };
  }

  const paced = { ...environment, bus: pacedBus(environment.bus, tick.budget) };
  const [name, id = ""] = partsOf(row);
  if (name === "wake") await startRunIfDue(paced, key);
  if (name === "notice") await sendNotice(paced, key, id);
  if (name === "command") await forgetCommands(paced, key, id);
  if (name === "run") {
    const runRow = saved as Versioned<RunRow>;
    const { run } = runRow.value;
    if (run) await resend(paced, entry, runRow, run);
    else if (!(await bookResync(environment, entry, runRow, tick))) await startRunIfDue(paced, key);
  }
  return undefined;
}

function pacedBus(bus: Bus, budget: BusBudget): Bus {
  return {
    send: (...args) => budget.spend(OPERATIONS_OF_A_RESEND).then(() => bus.send(...args)),
  };
}

async function resend(
  environment: Environment,
  { key }: DueEntry,
  saved: Versioned<RunRow>,
  run: Run,
): Promise<void> {
  const { store, clock, timing, log } = environment;
  const now = clock.now();
  if (now - run.notBefore > UNANSWERED_RESENDS * timing.overdue) {
    const detail = `nothing has finished the step on queue ${run.phase}`;
    const cause = { reason: "Unanswered", detail, since: timestamp(run.notBefore) };
    log.warn(STUCK, { ...fieldsOf({ key, run }), ...cause });
  }
  // Writing to a leased row would take the lease from a phase that may be alive.
  if ((run.leasedUntil ?? 0) <= now) {
    await store.runs.save(key, { ...saved.value, dueAt: now + timing.overdue }, saved);
  }
  await sendPosition(environment, key, saved.value);
}

/** False if the row is not that of an object that needs runs. */
async function bookResync(
  environment: Environment,
  entry: DueEntry,
  saved: Versioned<RunRow>,
  { budget, bookings }: Tick,
): Promise<boolean> {
  const { store } = environment;
  const { key } = entry;
  const object = await store.objects.get(key);
  const work = object?.metadata.uid === saved.value.uid ? workFor(environment, object) : undefined;
  if (!object || !work) return false;

  await budget.spend(1);
  const startAt = bookings.book(messagesOfResync(work.pipeline, saved.value));
  const row = beginFullRun(environment, saved.value, { object, work }, "Resync", startAt);
  await store.runs.save(key, row, saved);
  // Before the send, so that the run finds its entry when it closes.
  await store.due.move([{ from: entry, to: entryFor(key, entry.row, row) }]);
  await sendPosition(environment, key, row);
  return true;
}
