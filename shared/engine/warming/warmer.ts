import pLimit from "p-limit";
import type { Bus } from "../../bus/bus.ts";
import { WARM_UP } from "../../bus/messages.ts";
import type { Clock } from "../../runtime/clock.ts";
import { messageOf, type Log } from "../../runtime/log.ts";
import { retryOnConflict } from "../../store/errors.ts";
import type { WarmUpSchedule, WarmUpStore } from "../../store/warm-up-store.ts";
import { isEmpty, merged, missingWarmUps, WARM_UP_INTERVAL, type Demand } from "./schedule.ts";

export interface Warmer {
  /** Returns at once and never throws: a warm-up that is late or lost only costs a cold start. */
  keepWarm(demand: Demand | undefined): void;
}

export const NO_WARM_UPS: Warmer = { keepWarm: () => {} };

interface Dependencies {
  store: WarmUpStore;
  bus: Bus;
  clock: Clock;
  log: Log;
}

/** Sends the warm-ups that no process of the installation has sent yet. */
export class SharedWarmer implements Warmer {
  /** What this process has seen or tried to schedule. Most demands end here, with no call. */
  private known: WarmUpSchedule = {};
  /** After a failure, this process asks nothing of the bus or the table for a while. */
  private pausedUntil = 0;
  private readonly inTurn = pLimit(1);

  constructor(private readonly dependencies: Dependencies) {}

  keepWarm(demand: Demand | undefined): void {
    const { clock } = this.dependencies;
    if (!demand || clock.now() < this.pausedUntil) return;
    const missing = missingWarmUps(this.known, demand);
    if (isEmpty(missing)) return;
    // Only what was asked for: the shared row decides whether a cold start must be covered too.
    const asked = filtered(missing, (time) => time <= demand.until);
    this.known = merged(this.known, asked, clock.now());
    this.inTurn(() => this.claim(demand))
      .then((claimed) => this.send(claimed))
      .catch((error: unknown) => this.pause(error));
  }

  private pause(error: unknown): void {
    const { clock, log } = this.dependencies;
    this.known = {};
    this.pausedUntil = clock.now() + WARM_UP_INTERVAL;
    log.warn("could not send warm-ups", { error: messageOf(error) });
  }

  /** Records the warm-ups before they are sent, so that only one process sends each. */
  private claim(demand: Demand): Promise<WarmUpSchedule> {
    const { store, clock } = this.dependencies;
    return retryOnConflict(async () => {
      const read = await store.read();
      const missing = missingWarmUps(read?.value ?? {}, demand);
      const schedule = merged(read?.value ?? {}, missing, clock.now());
      if (!isEmpty(missing)) await store.save(schedule, read);
      this.known = merged(this.known, schedule, clock.now());
      return missing;
    });
  }

  /** One at a time for each function, the earliest first, so that no work waits behind a burst. */
  private async send(warmUps: WarmUpSchedule): Promise<void> {
    const { bus } = this.dependencies;
    const unsent = structuredClone(warmUps);
    const results = await Promise.allSettled(
      Object.entries(warmUps).map(async ([queue, times]) => {
        for (const at of times) {
          await bus.send(queue, WARM_UP, { at });
          unsent[queue]?.shift();
        }
      }),
    );
    const failure = results.find((result) => result.status === "rejected");
    if (!failure) return;
    await this.inTurn(() => this.giveBack(unsent));
    throw failure.reason;
  }

  /** Otherwise every process would count on them, for a live release until its next run. */
  private giveBack(unsent: WarmUpSchedule): Promise<void> {
    const { store } = this.dependencies;
    return retryOnConflict(async () => {
      const read = await store.read();
      const sent = filtered(read?.value ?? {}, (time, name) => !unsent[name]?.includes(time));
      await store.save(sent, read);
    });
  }
}

function filtered(
  schedule: WarmUpSchedule,
  isKept: (time: number, name: string) => boolean,
): WarmUpSchedule {
  return Object.fromEntries(
    Object.entries(schedule).map(([name, times]) => [
      name,
      times.filter((time) => isKept(time, name)),
    ]),
  );
}
