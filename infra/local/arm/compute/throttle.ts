import type { Clock } from "../../../../shared/runtime/clock.ts";
import { ArmError } from "../errors.ts";
import { retryAfter } from "../http.ts";

/** A bucket's size. Each gets a third of that back every minute. */
const POLICIES = {
  PutVM: { resource: 12, region: 1500 },
  UpdateVM: { resource: 12, region: 1500 },
  DeleteVM: { resource: 12, region: 1500 },
  LowCostGet: { resource: 36, region: 24_000 },
  GetOperation: { resource: 45, region: 15_000 },
  HighCostGet: { resource: undefined, region: 900 },
};

export type Policy = keyof typeof POLICIES;

interface Bucket {
  name: string;
  tokens: number;
  filledAt: number;
}

/** Compute's own limits, behind ARM's: one for each VM, and one for each subscription and region. */
export class ComputeThrottle {
  private readonly buckets = new Map<string, Bucket>();
  private readonly minute: number;

  constructor(
    private readonly clock: Clock,
    speed: number,
  ) {
    this.minute = 60_000 / speed;
  }

  /** Spends a token or refuses the request. Returns the header that says what is left. */
  spend(policy: Policy, region: string, vmId?: string): Record<string, string> {
    const sizes = POLICIES[policy];
    const buckets = [this.refill(`${policy}SubscriptionMaximum`, region, sizes.region)];
    if (vmId && sizes.resource)
      buckets.push(this.refill(`${policy}Resource`, vmId, sizes.resource));
    const empty = buckets.find(({ tokens }) => tokens < 1);
    if (!empty) for (const bucket of buckets) bucket.tokens -= 1;
    const left = buckets.map(({ name, tokens }) => `Microsoft.Compute/${name};${tokens}`);
    const headers = { "x-ms-ratelimit-remaining-resource": left.join() };
    if (!empty) return headers;
    const message = "Compute has had too many requests from this subscription.";
    const details = [{ code: "TooManyRequests", message, target: empty.name }];
    const wait = retryAfter((empty.filledAt + this.minute - this.clock.now()) / 1000);
    throw new ArmError(
      429,
      { code: "OperationNotAllowed", message, details },
      { ...headers, ...wait },
    );
  }

  private refill(name: string, owner: string, size: number): Bucket {
    const key = `${name} ${owner.toLowerCase()}`;
    const now = this.clock.now();
    const bucket = this.buckets.get(key) ?? { name, tokens: size, filledAt: now };
    const minutes = Math.max(0, Math.floor((now - bucket.filledAt) / this.minute));
    bucket.tokens = Math.min(size, bucket.tokens + (minutes * size) / 3);
    bucket.filledAt += minutes * this.minute;
    this.buckets.set(key, bucket);
    return bucket;
  }
}
