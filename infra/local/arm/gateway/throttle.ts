import type { Clock } from "../../../../shared/runtime/clock.ts";
import { type ArmError, gatewayError } from "../errors.ts";
import { retryAfter } from "../http.ts";

const BUDGETS = {
  reads: { size: 250, perSecond: 25 },
  writes: { size: 200, perSecond: 10 },
  deletes: { size: 200, perSecond: 10 },
};

/** A subscription's budget, as a multiple of the budget of one principal. */
const GLOBAL_FACTOR = 15;

type Budget = keyof typeof BUDGETS;

interface Bucket {
  tokens: number;
  filledAt: number;
}

export function throttledError(headers: Record<string, string>): ArmError {
  const message = "This subscription has had too many requests. Wait before sending more.";
  return gatewayError(429, "SubscriptionRequestsThrottled", message, headers);
}

function budgetOf(method: string): Budget {
  if (method === "GET" || method === "HEAD") return "reads";
  return method === "DELETE" ? "deletes" : "writes";
}

/** ARM's token buckets. */
export class Throttle {
  private readonly buckets = new Map<string, Bucket>();

  constructor(
    private readonly clock: Clock,
    private readonly speed: number,
  ) {}

  /** Spends a token or refuses the request. Returns the headers that say what is left. */
  spend(subscription: string, principal: string, method: string): Record<string, string> {
    const budget = budgetOf(method);
    const key = `${subscription.toLowerCase()} ${budget}`;
    const own = this.refill(`${key} ${principal}`, budget, 1);
    const shared = this.refill(key, budget, GLOBAL_FACTOR);
    const allowed = own.tokens >= 1 && shared.tokens >= 1;
    if (allowed) {
      own.tokens -= 1;
      shared.tokens -= 1;
    }
    const headers = {
      [`x-ms-ratelimit-remaining-subscription-${budget}`]: String(Math.floor(own.tokens)),
      [`x-ms-ratelimit-remaining-subscription-global-${budget}`]: String(Math.floor(shared.tokens)),
    };
    if (allowed) return headers;
    // Every bucket gains a token within a second, and Azure counts in whole ones.
    throw throttledError({ ...headers, ...retryAfter(1 / this.speed) });
  }

  private refill(key: string, budget: Budget, factor: number): Bucket {
    const { size, perSecond } = BUDGETS[budget];
    const now = this.clock.now();
    const { tokens, filledAt } = this.buckets.get(key) ?? { tokens: Infinity, filledAt: now };
    const gained = (Math.max(0, now - filledAt) * this.speed * perSecond * factor) / 1000;
    const bucket = { tokens: Math.min(size * factor, tokens + gained), filledAt: now };
    this.buckets.set(key, bucket);
    return bucket;
  }
}
