import { setTimeout as delay } from "node:timers/promises";

/** Repeats some work until it is stopped. */
export class Loop {
  private readonly stopping = new AbortController();
  private readonly ended;
  private failure: unknown;

  constructor(interval: number, work: () => Promise<void>) {
    this.ended = this.run(interval, work).catch((error) => (this.failure = error));
  }

  /** A loop that has died would otherwise show only as a wait that never ends. */
  check() {
    if (this.failure) throw this.failure;
  }

  async stop() {
    this.stopping.abort();
    await this.ended;
  }

  private async run(interval: number, work: () => Promise<void>) {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await work();
      await delay(interval, undefined, { signal }).catch(() => {});
    }
  }
}
