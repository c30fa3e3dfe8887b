export interface Rate {
  /** How many may come at once. */
  burst: number;
  /** Milliseconds until one more may come. */
  every: number;
}

/** A token bucket in one process, which counts what it refuses. */
export class Allowance {
  private readonly rate: Rate;
  private fullAt = -Infinity;
  private refused = 0;

  constructor(rate: Rate) {
    this.rate = rate;
  }

  /** Undefined if it is used up. Otherwise `omitted` counts the refusals since the last grant. */
  take(now: number): { omitted: number | undefined } | undefined {
    const { burst, every } = this.rate;
    const fullAt = Math.max(this.fullAt, now) + every;
    if (fullAt - now > burst * every) {
      this.refused += 1;
      return undefined;
    }
    const omitted = this.refused || undefined;
    this.fullAt = fullAt;
    this.refused = 0;
    return { omitted };
  }
}
