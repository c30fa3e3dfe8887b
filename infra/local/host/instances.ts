import { SECOND } from "../../../shared/runtime/clock.ts";

/** Flex Consumption may take a function's instances away once they have been idle this long. */
export const IDLE_LIMIT = 30 * SECOND;

export interface ColdStartModel {
  /** How long a cold function takes to start. */
  coldStart: number;
  /** How long a function stays warm with no call running. Default: `IDLE_LIMIT`. */
  idleLimit?: number;
  /** The functions that are never cold. */
  alwaysReady?: readonly string[];
}

export interface Admission {
  /** How long the call waits for its function's instance. */
  wait: number;
  /** Whether this call found the function cold, and so started a new instance. */
  cold: boolean;
}

interface Instance {
  readyAt: number;
  /** Waiting or running. */
  calls: number;
  lastEndedAt: number;
}

/**
 * Which functions are cold, as on Flex Consumption, where each has instances of its own. Every
 * function starts cold. It keeps no timers: the caller gives the time, and does the waiting.
 */
export class Instances {
  readonly #instances = new Map<string, Instance>();

  constructor(private readonly model: ColdStartModel) {}

  /** A call arrives. It keeps the function warm until `end`. */
  begin(name: string, now: number): Admission {
    const { coldStart, idleLimit = IDLE_LIMIT, alwaysReady = [] } = this.model;
    if (alwaysReady.includes(name)) return { wait: 0, cold: false };

    const known = this.#instances.get(name);
    if (known && (known.calls > 0 || now - known.lastEndedAt < idleLimit)) {
      known.calls += 1;
      return { wait: Math.max(0, known.readyAt - now), cold: false };
    }
    this.#instances.set(name, { readyAt: now + coldStart, calls: 1, lastEndedAt: now });
    return { wait: coldStart, cold: true };
  }

  /** The platform takes an instance away before its time, unless a call is using it. */
  reclaim(name: string): boolean {
    return this.#instances.get(name)?.calls === 0 && this.#instances.delete(name);
  }

  /** A call has finished, or was given up. An instance that is starting still comes up. */
  end(name: string, now: number): void {
    const instance = this.#instances.get(name);
    if (!instance) return;
    instance.calls -= 1;
    instance.lastEndedAt = Math.max(now, instance.readyAt);
  }
}
