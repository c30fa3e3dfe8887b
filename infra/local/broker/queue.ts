import { alarmAt } from "./alarm.ts";
import { BrokerError } from "./errors.ts";
import type { Journal } from "./journal.ts";
import { type Lock, Locks } from "./locks.ts";
import { type Properties, type StoredMessage, type Submission, withProperties } from "./message.ts";

/** Can keep messages from a receiver that is asking for them. */
export interface DeliveryGate {
  /** After answering false, it calls `askAgain` when the answer changes. */
  mayDeliver(queue: string, askAgain: () => void): boolean;
  /** No message is waiting or locked. */
  emptied(queue: string): void;
}

export interface QueueRules {
  lockDuration: number;
  maxDeliveryCount: number;
  gate?: DeliveryGate | undefined;
}

export interface Consumer {
  /** Who holds the locks on what this consumer gets. Without one, it receives and deletes. */
  holder: object | undefined;
  hasCredit(): boolean;
  deliver(message: StoredMessage, lock: Lock | undefined): void;
}

export interface Settlement {
  outcome: "complete" | "abandon" | "deadLetter";
  /** Added to the message's application properties. */
  properties?: Properties | undefined;
}

export interface QueueCounts {
  /** Accepted since the broker started. */
  sent: number;
  /** Waiting for a receiver, or locked by one. */
  active: number;
  scheduled: number;
  deadLettered: number;
}

/** A Service Bus queue's behaviour, apart from AMQP. */
export class Queue {
  readonly locks: Locks;
  readonly #scheduled = new Map<number, { message: StoredMessage; cancel: () => void }>();
  readonly #consumers = new Set<Consumer>();
  /** In sequence order. */
  #waiting: StoredMessage[] = [];
  #sent = 0;

  /** A dead-letter queue has none of its own. */
  constructor(
    readonly name: string,
    private readonly journal: Journal,
    private readonly rules: QueueRules,
    readonly deadLetters?: Queue,
  ) {
    this.locks = new Locks(rules.lockDuration, (message) => {
      this.#retry(message);
      this.#reportIfEmpty();
    });
  }

  /** Returns the messages' sequence numbers. */
  send(submissions: Submission[]): number[] {
    if (!this.deadLetters) throw new BrokerError("invalid", "cannot send to a dead-letter queue");
    const now = Date.now();
    const messages = submissions.map(({ payload, timeToLive, scheduledFor = now }) => ({
      sequence: this.journal.nextSequence(),
      queue: this.name,
      payload,
      enqueuedAt: Math.max(scheduledFor, now),
      scheduled: scheduledFor > now,
      timeToLive,
      failures: 0,
    }));
    this.journal.put(...messages);
    this.#sent += messages.length;
    for (const message of messages) this.hold(message);
    return messages.map(({ sequence }) => sequence);
  }

  /** Queues or schedules a message that is already in the journal. */
  hold(message: StoredMessage): void {
    if (message.scheduled) {
      const cancel = alarmAt(message.enqueuedAt, () => this.#activate(message));
      this.#scheduled.set(message.sequence, { message, cancel });
      return;
    }
    const previous = this.#waiting.findLastIndex(({ sequence }) => sequence < message.sequence);
    this.#waiting.splice(previous + 1, 0, message);
    this.dispatch();
  }

  cancel(sequence: number): void {
    const scheduled = this.#scheduled.get(sequence);
    if (!scheduled)
      throw new BrokerError("messageNotFound", `message ${sequence} is not scheduled`);
    scheduled.cancel();
    this.#scheduled.delete(sequence);
    this.journal.remove(sequence);
  }

  settle(token: string, { outcome, properties = {} }: Settlement): void {
    const message = withProperties(this.locks.release(token).message, properties);
    if (outcome === "complete") this.journal.remove(message.sequence);
    else if (outcome === "abandon") this.#retry(message);
    else (this.deadLetters ?? this).#adopt(message);
    this.#reportIfEmpty();
  }

  peek(from: number, count: number): StoredMessage[] {
    const scheduled = [...this.#scheduled.values()].map(({ message }) => message);
    return [...this.#waiting, ...this.locks.messages(), ...scheduled]
      .filter(({ sequence }) => sequence >= from)
      .sort((a, b) => a.sequence - b.sequence)
      .slice(0, count);
  }

  /** Returns the function that unsubscribes. */
  subscribe(consumer: Consumer): () => void {
    this.#consumers.add(consumer);
    return () => this.#consumers.delete(consumer);
  }

  /** Hands waiting messages to the consumers that have credit, in turn. */
  dispatch(): void {
    for (let message = this.#waiting[0]; message; message = this.#waiting[0]) {
      const consumer = [...this.#consumers].find((candidate) => candidate.hasCredit());
      if (!consumer || this.rules.gate?.mayDeliver(this.name, () => this.dispatch()) === false) {
        return;
      }
      this.#waiting.shift();
      if (this.#hasExpired(message)) {
        this.journal.remove(message.sequence);
        continue;
      }
      this.#consumers.delete(consumer);
      this.#consumers.add(consumer);
      if (!consumer.holder) this.journal.remove(message.sequence);
      consumer.deliver(message, consumer.holder && this.locks.take(message, consumer.holder));
    }
    this.#reportIfEmpty();
  }

  counts(): QueueCounts {
    return {
      sent: this.#sent,
      active: this.#waiting.length + this.locks.messages().length,
      scheduled: this.#scheduled.size,
      deadLettered: this.deadLetters?.counts().active ?? 0,
    };
  }

  /** Drops every message and timer from memory, and leaves the journal as it is. */
  forget(): void {
    for (const { cancel } of this.#scheduled.values()) cancel();
    this.#scheduled.clear();
    this.locks.clear();
    this.#waiting = [];
    this.#reportIfEmpty();
  }

  #reportIfEmpty(): void {
    const { gate } = this.rules;
    if (gate && this.counts().active === 0) gate.emptied(this.name);
  }

  /** As in Service Bus, a message that falls due joins the tail under a new sequence number. */
  #activate(message: StoredMessage): void {
    this.#adopt({ ...message, sequence: this.journal.nextSequence(), scheduled: false });
    this.cancel(message.sequence);
  }

  #retry(message: StoredMessage): void {
    const failed = { ...message, failures: message.failures + 1 };
    if (!this.deadLetters || failed.failures < this.rules.maxDeliveryCount) {
      this.#adopt(failed);
      return;
    }
    this.deadLetters.#adopt(
      withProperties(failed, {
        DeadLetterReason: "MaxDeliveryCountExceeded",
        DeadLetterErrorDescription: `Not completed in ${failed.failures} deliveries.`,
      }),
    );
  }

  #adopt(message: StoredMessage): void {
    const adopted = { ...message, queue: this.name };
    this.journal.put(adopted);
    this.hold(adopted);
  }

  /** Dead letters never expire. */
  #hasExpired({ enqueuedAt, timeToLive = Infinity }: StoredMessage): boolean {
    return this.deadLetters !== undefined && Date.now() > enqueuedAt + timeToLive;
  }
}
