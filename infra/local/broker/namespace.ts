import { BrokerError } from "./errors.ts";
import type { Journal } from "./journal.ts";
import { Queue, type QueueCounts, type QueueRules } from "./queue.ts";

const DEAD_LETTERS = "/$deadletterqueue";
const QUEUE_NAME = /^[a-z0-9](?:[a-z0-9._/-]{0,258}[a-z0-9])?$/;

/** All the queues. Each is made on first use, and names ignore case. */
export class Namespace {
  readonly #queues = new Map<string, Queue>();

  constructor(
    private readonly journal: Journal,
    private readonly rules: QueueRules,
    /** If given, no other queue exists. */
    private readonly only?: readonly string[],
  ) {
    for (const message of journal.messages()) this.queue(message.queue).hold(message);
  }

  queue(path: string): Queue {
    const name = path.toLowerCase();
    return this.#queues.get(name) ?? this.#create(name);
  }

  counts(): Record<string, QueueCounts> {
    const queues = [...this.#queues.values()].filter(({ deadLetters }) => deadLetters);
    return Object.fromEntries(queues.map((queue) => [queue.name, queue.counts()]));
  }

  /** Makes whatever a receiver had locked available again. */
  loseLocksOf(holder: object): void {
    for (const queue of this.#queues.values()) queue.locks.releaseAllOf(holder);
  }

  loseMessages(): void {
    for (const queue of this.#queues.values()) queue.forget();
    this.journal.clear();
  }

  close(): void {
    for (const queue of this.#queues.values()) queue.forget();
    this.journal.close();
  }

  #create(path: string): Queue {
    const name = path.endsWith(DEAD_LETTERS) ? path.slice(0, -DEAD_LETTERS.length) : path;
    if (!QUEUE_NAME.test(name)) {
      const rule = "use up to 260 letters, digits, dots, hyphens, underscores and slashes";
      throw new BrokerError("invalid", `"${name}" is not a queue name: ${rule}`);
    }
    if (this.only && !this.only.some((each) => each.toLowerCase() === name)) {
      throw new BrokerError("queueNotFound", `The messaging entity '${name}' could not be found.`);
    }
    const deadLetters = new Queue(name + DEAD_LETTERS, this.journal, this.rules);
    const queue = new Queue(name, this.journal, this.rules, deadLetters);
    this.#queues.set(queue.name, queue).set(deadLetters.name, deadLetters);
    return path === name ? queue : deadLetters;
  }
}
