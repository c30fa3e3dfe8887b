import pLimit from "p-limit";
import { SECOND, type Clock } from "../../runtime/clock.ts";
import { instruments } from "../../runtime/metrics.ts";
import type { Throttle, ThrottleScope, ThrottleStore } from "../../store/throttle-store.ts";
import { ArmError } from "./arm-error.ts";

/** How long a process caches the throttle deadline that all workers share. */
const FRESH_FOR = SECOND;

/** Holds back every worker's calls for a subscription and identity that Azure has throttled. */
export class ThrottleGate {
  private known: Throttle | undefined;
  private readAt = -Infinity;
  private reading: Promise<void> | undefined;
  /** Calls that go together are throttled together, and their writes of one row would conflict. */
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly throttles: ThrottleStore,
    private readonly scope: ThrottleScope,
    private readonly clock: Clock,
  ) {}

  async pass(): Promise<void> {
    if (this.clock.now() - this.readAt >= FRESH_FOR) {
      await (this.reading ??= this.read().finally(() => (this.reading = undefined)));
    }
    if (!this.known || this.known.until <= this.clock.now()) return;
    this.count("slipway");
    const { until, code, requestId } = this.known;
    const message = `Azure is throttling this identity in subscription ${this.scope.subscription}.`;
    throw new ArmError({ status: 429, code, message, requestId, retryAt: until });
  }

  async close(throttle: Throttle): Promise<void> {
    this.count("azure");
    this.learn(throttle);
    await this.inTurn(() => this.throttles.extend(this.scope, this.known ?? throttle));
  }

  private async read(): Promise<void> {
    this.learn(await this.throttles.read(this.scope));
    this.readAt = this.clock.now();
  }

  /** A deadline only ever moves later. */
  private learn(throttle: Throttle | undefined): void {
    if (throttle && throttle.until > (this.known?.until ?? 0)) this.known = throttle;
  }

  private count(by: "azure" | "slipway"): void {
    instruments().throttled.add(1, { subscription: this.scope.subscription.toLowerCase(), by });
  }
}
