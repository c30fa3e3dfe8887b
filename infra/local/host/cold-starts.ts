import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { SECOND } from "../../../shared/runtime/clock.ts";
import type { DeliveryGate } from "../broker/queue.ts";
import { type ColdStartModel, Instances } from "./instances.ts";
import type { Triggers } from "./protocol.ts";

/** All of an app's HTTP functions share their instances, under this name. */
export const HTTP = "http";

/**
 * Makes calls wait for cold functions, for all the workers together. A message waits in its queue,
 * as on Azure, so the wait takes no lock and counts as no delivery.
 */
export class ColdStarts implements DeliveryGate {
  readonly #model: ColdStartModel;
  readonly #instances: Instances;
  readonly #stopping = new AbortController();
  /** The queues that hold messages. To the model, each is one call that lasts until it is empty. */
  readonly #busy = new Map<string, { name: string; isReady: boolean }>();
  /** By queue. Unknown until the app has loaded, though its workers ask for messages before that. */
  #functions: Map<string, string> | undefined;
  readonly #askedEarly = new Map<string, () => void>();

  constructor(
    model: ColdStartModel,
    private readonly log: (line: string) => void,
  ) {
    this.#model = { ...model };
    this.#instances = new Instances(this.#model);
    setMaxListeners(0, this.#stopping.signal);
  }

  start({ queues, timers }: Triggers): void {
    const names = [HTTP, ...[...timers, ...queues].map(({ name }) => name)];
    const unknown = this.#model.alwaysReady?.find((name) => !names.includes(name));
    if (unknown) {
      const problem = `SLIPWAY_ALWAYS_READY_FUNCTIONS names "${unknown}", which is not a function`;
      throw new Error(`${problem}. Choose from ${names.join(", ")}`);
    }
    this.#functions = new Map(queues.map(({ name, queue }) => [queue.toLowerCase(), name]));
    for (const askAgain of this.#askedEarly.values()) askAgain();
  }

  /** For the cold starts from now on, so that a benchmark need not pay them while it sets up. */
  setDuration(milliseconds: number): void {
    this.#model.coldStart = milliseconds;
  }

  /** Makes an HTTP or timer call once its function has an instance. */
  async call<T>(name: string, perform: () => Promise<T>): Promise<T> {
    try {
      await this.#sleep(this.#begin(name));
      return await perform();
    } finally {
      this.#instances.end(name, Date.now());
    }
  }

  mayDeliver(queue: string, askAgain: () => void): boolean {
    if (!this.#functions) {
      this.#askedEarly.set(queue, askAgain);
      return false;
    }
    const name = this.#functions.get(queue);
    // No function listens to it, as with a user's queue for replies.
    if (name === undefined) return true;
    const known = this.#busy.get(queue);
    if (known) return known.isReady;

    const wait = this.#begin(name);
    const call = { name, isReady: wait === 0 };
    this.#busy.set(queue, call);
    const open = (): void => {
      call.isReady = true;
      askAgain();
    };
    if (!call.isReady) this.#sleep(wait).then(open, () => {});
    return call.isReady;
  }

  emptied(queue: string): void {
    const call = this.#busy.get(queue);
    this.#busy.delete(queue);
    if (call) this.#instances.end(call.name, Date.now());
  }

  /** Calls that are waiting fail at once, and messages stay in their queues. */
  stop(): void {
    this.#stopping.abort();
  }

  #begin(name: string): number {
    const { wait, cold } = this.#instances.begin(name, Date.now());
    if (cold) this.log(`function "${name}" is cold, and starts in ${wait / SECOND} s`);
    return wait;
  }

  async #sleep(duration: number): Promise<void> {
    if (duration === 0) return;
    await delay(duration, undefined, { signal: this.#stopping.signal }).catch((cause: unknown) => {
      throw new Error("the host stopped during a cold start", { cause });
    });
  }
}
