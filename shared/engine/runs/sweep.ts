import pLimit from "p-limit";
import { describeKey } from "../../model/object.ts";
import { MINUTE, SECOND } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import type { DueEntry, Move, TimerProgress } from "../../store/due-index.ts";
import { ConflictError, SuspendedError } from "../../store/errors.ts";
import type { Versioned } from "../../store/row-format.ts";
import type { Environment } from "../environment.ts";
import { attendTo, type Tick } from "./attend.ts";
import { auditDueIndex } from "./audit.ts";
import { BusBudget, Bookings, FAR_BEHIND } from "./pace.ts";

const CONCURRENCY = 16;
/** After this a tick begins nothing more, so that the next can put what is urgent first again. */
const TICK_LENGTH = 45 * SECOND;
/** The end of a tick is kept for resyncs, or one broken queue could stop those of every kind. */
const KEPT_FOR_ROUTINE = 15 * SECOND;

/** The timer: resends the messages that are overdue, and books the resyncs that are due. */
export async function sweep(environment: Environment): Promise<void> {
  const { store, clock, log } = environment;
  const deadline = clock.now() + TICK_LENGTH;
  const tick: Tick = { deadline, budget: new BusBudget(clock), bookings: new Bookings(clock) };

  const saved = await attendToAll(environment, tick);
  const progress = saved?.value ?? {};
  const isAuditDue = (progress.auditAt ?? 0) <= clock.now() && clock.now() < deadline;
  const audited = isAuditDue ? await auditDueIndex(environment, progress, deadline) : undefined;
  // What a new index holds may have been due for long.
  if (audited && progress.auditAt === undefined) await attendToAll(environment, tick);

  if (tick.hasLeftWork || clock.now() >= deadline) {
    log.warn("the timer left work for its next tick", {});
  }
  const bookedUntil = tick.bookings.until;
  const behind = bookedUntil - clock.now();
  if (behind > FAR_BEHIND) log.warn("resyncs are behind", { minutes: Math.floor(behind / MINUTE) });
  const hasBookedAhead = bookedUntil > Math.max(progress.bookedUntil ?? 0, clock.now() + SECOND);
  if (!audited && !hasBookedAhead) return;
  await store.due.saveProgress({ ...progress, ...audited, bookedUntil }, saved).catch((error) => {
    // Another tick has saved its own.
    if (!(error instanceof ConflictError)) throw error;
  });
}

/** Goes through the entries that are due, and returns the progress that is stored among them. */
async function attendToAll(
  environment: Environment,
  tick: Tick,
): Promise<Versioned<TimerProgress> | undefined> {
  const { store, clock } = environment;
  let saved: Versioned<TimerProgress> | undefined;
  for await (const { entries, progress } of store.due.pages(clock.now())) {
    saved ??= progress;
    tick.bookings.until = Math.max(tick.bookings.until, saved?.value.bookedUntil ?? 0);
    const moves = await pLimit(CONCURRENCY).map(entries, (entry) => {
      const until = tick.deadline - (entry.lane === "overdue" ? KEPT_FOR_ROUTINE : 0);
      if (clock.now() < until) return tryToAttend(environment, entry, tick);
      tick.hasLeftWork = true;
      return undefined;
    });
    await store.due.move(moves.filter((move) => move !== undefined));
    if (clock.now() >= tick.deadline) break;
  }
  return saved;
}

async function tryToAttend(
  environment: Environment,
  entry: DueEntry,
  tick: Tick,
): Promise<Move | undefined> {
  try {
    return await attendTo(environment, entry, tick);
  } catch (error) {
    // Another worker has the row, or nobody may write. The entry stays due.
    if (error instanceof ConflictError || error instanceof SuspendedError) return undefined;
    const fields = { object: describeKey(entry.key), row: entry.row, error: messageOf(error) };
    environment.log.error("the timer could not attend to a row", fields);
    // It goes to the back, so that rows that always fail cannot use up every tick.
    return { from: entry, to: { ...entry, lane: "routine", at: environment.clock.now() + 1 } };
  }
}
