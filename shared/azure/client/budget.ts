import { SECOND, type Clock } from "../../runtime/clock.ts";
import type { RefillRates } from "../../runtime/settings.ts";
import { Backlog } from "./backlog.ts";

const BUCKETS = ["reads", "writes", "deletes"] as const;
type BucketName = (typeof BUCKETS)[number];

/** How many requests of each sort some work will take. */
export type RequestCounts = Record<BucketName, number>;

/** A repair, a phase that has waited for its turn, or any other. */
export type Priority = "repair" | "waiter" | "newcomer";

/**
 * The tokens that must be left, of a bucket's 200 or more, for a phase to be admitted. What a waiter
 * leaves is the reserve: for repairs, and for requests in flight here and on other instances.
 */
const FLOORS: Record<Priority, number> = { repair: 5, waiter: 30, newcomer: 60 };
/** Other functions spend the refill too, so only this part is counted on until a reply shows it. */
const TRUSTED_REFILL = 1 / 2;
/** Repairs go first with up to this part of the refill, so that they cannot starve other work. */
const REPAIR_SHARE = 1 / 3;
/** How much of that part can be saved up. */
const REPAIR_BURST = 6 * SECOND;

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
  private readonly backlog: Backlog;
  /** Until when the repairs' share is spent. */
  private repairsUntil = 0;

  constructor(
    private readonly rates: RefillRates,
    private readonly clock: Clock,
  ) {
    this.backlog = new Backlog(clock);
  }

  note(headers: Record<string, string | undefined>, latency: number): void {
    this.backlog.noteLatency(latency);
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

  /** Whether a run may go first as a repair. If so, its requests count against the repairs' share. */
  grantRepair(requests: RequestCounts): boolean {
    const now = this.clock.now();
    const refillTime = Math.max(...BUCKETS.map((name) => requests[name] * this.perToken(name)));
    const until = Math.max(now, this.repairsUntil) + refillTime / REPAIR_SHARE;
    if (until > now + REPAIR_BURST) return false;
    this.repairsUntil = until;
    return true;
  }

  /** Takes the tokens for a phase, if it may go now. Bulk work must also leave calls free. */
  admit(requests: RequestCounts, priority: Priority, isBulk: boolean): boolean {
    if (isBulk && this.backlog.isFull) return false;
    const needed = this.bucketsFor(requests);
    if (needed.some(([name, bucket]) => this.tokensIn(name, bucket) < FLOORS[priority]))
      return false;
    for (const [name, bucket] of needed) bucket.tokens -= requests[name];
    if (isBulk) this.backlog.add(requests.reads + requests.writes + requests.deletes);
    return true;
  }

  /** When to try again: after the phases that are already waiting or, for a repair, before them. */
  enqueue(requests: RequestCounts, priority: Priority): number {
    const now = this.clock.now();
    const times = this.bucketsFor(requests).map(([name, bucket]) => {
      const floor = Math.min(FLOORS[priority], FLOORS.waiter);
      const perToken = this.perToken(name);
      const refilled = now + ((floor - this.tokensIn(name, bucket)) * perToken) / TRUSTED_REFILL;
      if (priority === "repair") return refilled + perToken;
      bucket.reservedUntil =
        Math.max(bucket.reservedUntil, refilled, now) + requests[name] * perToken;
      return bucket.reservedUntil;
    });
    return Math.ceil(Math.max(priority === "repair" ? now : this.backlog.emptyAt, ...times));
  }

  private bucketsFor(requests: RequestCounts): [BucketName, Bucket][] {
    return [...this.buckets].filter(([name]) => requests[name] > 0);
  }

  private tokensIn(name: BucketName, { tokens, seenAt }: Bucket): number {
    return tokens + (TRUSTED_REFILL * (this.clock.now() - seenAt)) / this.perToken(name);
  }

  private perToken(name: BucketName): number {
    return SECOND / this.rates[name];
  }
}
