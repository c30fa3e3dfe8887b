import pLimit from "p-limit";
import type { Bus } from "../../bus/bus.ts";
import { WARM_UP } from "../../bus/messages.ts";
import type { Clock } from "../../runtime/clock.ts";
import { messageOf, type Log } from "../../runtime/log.ts";
import { retryOnConflict } from "../../store/errors.ts";
import type { WarmUpSchedule, WarmUpStore } from "../../store/warm-up-store.ts";
import { isEmpty, merged, missingWarmUps, type Demand } from "./schedule.ts";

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
  private readonly inTurn = pLimit(1);

  constructor(private readonly dependencies: Dependencies) {}

  keepWarm(demand: Demand | undefined): void {
    if (!demand) return;
    const { clock, log } = this.dependencies;
    const missing = missingWarmUps(this.known, demand);
    if (isEmpty(missing)) return;
    // Only what was asked for: the shared row decides whether a cold start must be covered too.
    this.known = merged(this.known, until(missing, demand.until), clock.now());
    this.inTurn(() => this.claim(demand))
      .then((claimed) => this.send(claimed))
      .catch((error: unknown) => log.warn("could not send warm-ups", { error: messageOf(error) }));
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
    await Promise.all(
      Object.entries(warmUps).map(async ([queue, times]) => {
        for (const at of times) await bus.send(queue, WARM_UP, { at });
      }),
    );
  }
}

function until(schedule: WarmUpSchedule, last: number): WarmUpSchedule {
  return Object.fromEntries(
    Object.entries(schedule).map(([name, times]) => [name, times.filter((time) => time <= last)]),
  );
}
