import type { Context } from "../machine/phase.ts";

const BATCH_SIZE = 5;

/** Does a few writes at a time, and stops half way to the phase's timeout. The next run does the rest. */
export class Batches {
  isUnfinished = false;
  private readonly deadline: number;

  constructor(private readonly context: Context<unknown>) {
    this.deadline = context.clock.now() + context.timing.phase / 2;
  }

  async run<T>(items: readonly T[], act: (item: T) => Promise<void>): Promise<void> {
    for (let start = 0; start < items.length; start += BATCH_SIZE) {
      // The first batch always runs, so that a slow listing cannot stop all progress.
      if (start > 0 && this.context.clock.now() >= this.deadline) {
        this.isUnfinished = true;
        return;
      }
      await this.context.saveCheckpoint();
      // No write may still be under way when the phase ends and gives up its lease.
      const results = await Promise.allSettled(items.slice(start, start + BATCH_SIZE).map(act));
      const failure = results.find((result) => result.status === "rejected");
      if (failure) throw failure.reason;
    }
  }
}
