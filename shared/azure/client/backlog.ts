import type { Clock } from "../../runtime/clock.ts";

/** How many of an instance's 16 calls at a time (host.json) bulk work may keep waiting for ARM. */
const BULK_CALLS = 6;
const MAX_REQUESTS = 3 * BULK_CALLS;
/** However many resources it has, a phase holds one call, and must not keep the others out. */
const MAX_REQUESTS_OF_PHASE = MAX_REQUESTS / 2;
/** In milliseconds. It is assumed until the process has had a reply. */
const USUAL_LATENCY = 300;
/** The weight of each reply in the average latency. */
const SMOOTHING = 0.2;

/**
 * The requests that admitted bulk work has yet to have answered, as ARM's latency suggests. A phase
 * holds one of its function's calls meanwhile, so without a limit a repair's message waits for one.
 */
export class Backlog {
  private latency: number | undefined;
  private requests = 0;
  private countedAt = 0;

  constructor(private readonly clock: Clock) {}

  get isFull(): boolean {
    return this.remaining() > MAX_REQUESTS;
  }

  get emptyAt(): number {
    return this.clock.now() + this.remaining() * this.perRequest();
  }

  add(requests: number): void {
    this.requests = this.remaining() + Math.min(requests, MAX_REQUESTS_OF_PHASE);
    this.countedAt = this.clock.now();
  }

  noteLatency(latency: number): void {
    this.latency = (1 - SMOOTHING) * (this.latency ?? latency) + SMOOTHING * latency;
  }

  private remaining(): number {
    if (this.latency === 0) return 0;
    return Math.max(0, this.requests - (this.clock.now() - this.countedAt) / this.perRequest());
  }

  private perRequest(): number {
    return (this.latency ?? USUAL_LATENCY) / BULK_CALLS;
  }
}
