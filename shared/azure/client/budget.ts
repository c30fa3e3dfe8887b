import { SECOND, type Clock } from "../../runtime/clock.ts";
import type { RefillRates } from "../../runtime/settings.ts";

const BUCKETS = ["reads", "writes", "deletes"] as const;
type BucketName = (typeof BUCKETS)[number];

/** How many requests of each sort some work will take. */
export type Demand = Record<BucketName, number>;

/** Left for requests in flight, here and on other instances. */
const RESERVE = 30;
/** Below this many tokens, of 200 or more, what is left goes to those who have waited for it. */
const PLENTY = 100;

interface Bucket {
  tokens: number;
  seenAt: number;
  /** Until when its refill is promised to those who wait. */
  promisedUntil: number;
}

/**
 * What is left of ARM's token buckets for one identity in one subscription, going by the headers of
 * its replies. Instances share nothing: each learns what the others spent from its own next reply.
 */
export class Budget {
  private readonly buckets = new Map<BucketName, Bucket>();

  constructor(
    private readonly rates: RefillRates,
    private readonly clock: Clock,
  ) {}

  note(headers: Record<string, string | undefined>): void {
    for (const name of BUCKETS) {
      const counts = [name, `global-${name}`]
        .map((suffix) =>
          Number.parseInt(headers[`x-ms-ratelimit-remaining-subscription-${suffix}`] ?? ""),
        )
        .filter((count) => count >= 0);
      if (counts.length === 0) continue;
      const promisedUntil = this.buckets.get(name)?.promisedUntil ?? 0;
      this.buckets.set(name, {
        tokens: Math.min(...counts),
        seenAt: this.clock.now(),
        promisedUntil,
      });
    }
  }

  /** Takes the tokens for a phase, if it may go now. */
  admit(demand: Demand, hasWaited: boolean): boolean {
    const needed = this.drawnOn(demand);
    const floor = hasWaited ? RESERVE : PLENTY;
    if (needed.some(([name, bucket]) => this.tokensIn(name, bucket) < floor)) return false;
    for (const [name, bucket] of needed) bucket.tokens -= demand[name];
    return true;
  }

  /** When to come back: after those who wait already, so that they do not all come at once. */
  enqueue(demand: Demand): number {
    const now = this.clock.now();
    const times = this.drawnOn(demand).map(([name, bucket]) => {
      const perToken = SECOND / this.rates[name];
      const refilled = now + (RESERVE - this.tokensIn(name, bucket)) * perToken;
      bucket.promisedUntil =
        Math.max(bucket.promisedUntil, refilled, now) + demand[name] * perToken;
      return bucket.promisedUntil;
    });
    return Math.ceil(Math.max(now, ...times));
  }

  private drawnOn(demand: Demand): [BucketName, Bucket][] {
    return [...this.buckets].filter(([name]) => demand[name] > 0);
  }

  private tokensIn(name: BucketName, { tokens, seenAt }: Bucket): number {
    return tokens + ((this.clock.now() - seenAt) * this.rates[name]) / SECOND;
  }
}
