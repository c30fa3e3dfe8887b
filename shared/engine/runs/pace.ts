import { sleep, SECOND, MINUTE, type Clock } from "../../runtime/clock.ts";

// Service Bus Standard throttles at 1,000 operations a second, and a message takes three: its send,
// its receipt and its settlement. These rates keep a tick and a fan-out together under half of that.

/** Messages a second that resyncs are planned to take. */
const RESYNC_RATE = 64;
/** For resyncs that are booked more than a minute ahead. */
const CATCH_UP_RATE = 104;
/** Messages a second for the runs that one large change starts. */
const FAN_OUT_RATE = 48;
/** Bus operations a second that the timer causes at once. */
const OPERATION_RATE = 160;

/** Resyncs that are booked further ahead than this are more than the bus can take in time. */
export const FAR_BEHIND = 5 * MINUTE;

/** Gives resyncs their start times. They start in whole seconds, to share an instance's billed second. */
export class Bookings {
  private readonly origin: number;
  /** Where the next run would start. */
  until: number;

  constructor(
    private readonly clock: Clock,
    bookedUntil = 0,
  ) {
    this.origin = clock.now();
    this.until = Math.max(this.origin, bookedUntil);
  }

  /** The start time of a run that takes this many messages. */
  book(messages: number): number {
    const now = this.clock.now();
    const from = Math.max(this.until, this.secondOf(now));
    const rate = from > now + MINUTE ? CATCH_UP_RATE : RESYNC_RATE;
    this.until = from + (messages * SECOND) / rate;
    return Math.max(now, this.secondOf(from));
  }

  private secondOf(time: number): number {
    return this.origin + Math.floor((time - this.origin) / SECOND) * SECOND;
  }
}

/** Gives the runs that one page of a large change starts their times, evenly apart. */
export class FanOut {
  /** When the next run, or the next page, would start. */
  constructor(public until: number) {}

  book(messages: number): number {
    const startAt = this.until;
    this.until += Math.ceil((messages * SECOND) / FAN_OUT_RATE);
    return startAt;
  }
}

/** Holds the timer back. No queue function may use this, since it waits. */
export class BusBudget {
  private second = -Infinity;
  private spent = 0;

  constructor(private readonly clock: Clock) {}

  /** Resolves in the first second that has room for this many bus operations. */
  async spend(operations: number): Promise<void> {
    const now = this.clock.now();
    if (now >= this.second + SECOND || this.spent + operations > OPERATION_RATE) {
      this.second = Math.max(now, this.second + SECOND);
      this.spent = 0;
    }
    this.spent += operations;
    const wait = this.second - now;
    if (wait > 0) await sleep(this.clock, wait);
  }
}
