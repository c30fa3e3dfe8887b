import { SECOND, type Clock } from "../../runtime/clock.ts";
import type { RefillRates } from "../../runtime/settings.ts";

const BUCKETS = ["reads", "writes", "deletes"] as const;
type BucketName = (typeof BUCKETS)[number];

/** How many requests of each sort some work will take. */
export type RequestCounts = Record<BucketName, number>;

/** Left for requests in flight, here and on other instances. */
const RESERVE = 30;
/** Below this many tokens, of a bucket's 200 or more, only phases that have waited are admitted. */
const WAITERS_ONLY_BELOW = 100;

interface Bucket {
  tokens: number;
  seenAt: number;
  /** Until when the bucket's refill is reserved for waiting phases. */
  reservedUntil: number;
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
      const reservedUntil = this.buckets.get(name)?.reservedUntil ?? 0;
      this.buckets.set(name, {
        tokens: Math.min(...counts),
        seenAt: this.clock.now(),
        reservedUntil,
      });
    }
  }

  /** Takes the tokens for a phase, if it may go now. */
  admit(requests: RequestCounts, hasWaited: boolean): boolean {
    const needed = this.bucketsFor(requests);
    const floor = hasWaited ? RESERVE : WAITERS_ONLY_BELOW;
    if (needed.some(([name, bucket]) => this.tokensIn(name, bucket) < floor)) return false;
    for (const [name, bucket] of needed) bucket.tokens -= requests[name];
    return true;
  }

  /** Reserves tokens and returns when to try again, after the phases that are already waiting. */
  enqueue(requests: RequestCounts): number {
    const now = this.clock.now();
    const times = this.bucketsFor(requests).map(([name, bucket]) => {
      const perToken = SECOND / this.rates[name];
      const refilled = now + (RESERVE - this.tokensIn(name, bucket)) * perToken;
      bucket.reservedUntil =
        Math.max(bucket.reservedUntil, refilled, now) + requests[name] * perToken;
      return bucket.reservedUntil;
    });
    return Math.ceil(Math.max(now, ...times));
  }

  private bucketsFor(requests: RequestCounts): [BucketName, Bucket][] {
    return [...this.buckets].filter(([name]) => requests[name] > 0);
  }

  private tokensIn(name: BucketName, { tokens, seenAt }: Bucket): number {
    return tokens + ((this.clock.now() - seenAt) * this.rates[name]) / SECOND;
  }
}
