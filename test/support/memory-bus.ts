import type { Bus, SendOptions } from "../../shared/bus/bus.ts";
import { isWarmUp } from "../../shared/bus/messages.ts";
import type { PeekOptions, Queues } from "../../shared/bus/queues.ts";
import type { Clock } from "../../shared/runtime/clock.ts";

const MAX_DELIVERIES = 10;

export interface Delivery {
  queue: string;
  body: unknown;
  correlationId?: string;
  replyTo?: string;
  sequenceNumber: number;
  /** Counts from 1. */
  deliveryCount: number;
}

/** Resolving completes the message. Rejecting abandons it, and it comes again. */
export type Receiver = (delivery: Delivery) => Promise<void>;

/** A bus for tests on the virtual clock. It passes the same contract tests as the broker. */
export class MemoryBus implements Bus, Queues {
  readonly sent: Delivery[] = [];
  /** They are delivered too, but `sent`, `size`, `copies` and `peek` are about work alone. */
  readonly warmUps: { queue: string; at: number }[] = [];
  /** As `copies`, for warm-ups. */
  warmUpCopies: (delivery: Delivery) => number[] = () => [0];
  readonly deadLetters: (Delivery & { error: unknown })[] = [];
  /** The extra delay of each copy of a message: `[]` drops it and `[0, 500]` duplicates it. */
  copies: (delivery: Delivery) => number[] = () => [0];
  private readonly held = new Map<() => void, { queue: string; at: number }>();
  private readonly heldWarmUps: typeof this.held = new Map();

  constructor(
    private readonly clock: Clock,
    private readonly receive: Receiver,
  ) {}

  async send(queue: string, body: unknown, sending: SendOptions & { replyTo?: string } = {}) {
    const { at = 0, correlationId, replyTo } = sending;
    const delivery = {
      queue,
      body: JSON.parse(JSON.stringify(body)),
      correlationId,
      replyTo,
      sequenceNumber: this.sent.length + 1,
      deliveryCount: 1,
    };
    const wait = Math.max(0, at - this.clock.now());
    const isWork = !isWarmUp(body);
    if (isWork) this.sent.push(delivery);
    else this.warmUps.push({ queue, at: this.clock.now() + wait });
    const delays = isWork ? this.copies(delivery) : this.warmUpCopies(delivery);
    for (const delay of delays) this.deliver(delivery, wait + delay);
  }

  deliver(delivery: Delivery, delay = 0) {
    const held = isWarmUp(delivery.body) ? this.heldWarmUps : this.held;
    const cancel = this.clock.after(delay, () => {
      held.delete(cancel);
      this.receive(delivery).catch((error: unknown) => {
        const { deliveryCount } = delivery;
        if (deliveryCount >= MAX_DELIVERIES) this.deadLetters.push({ ...delivery, error });
        else this.deliver({ ...delivery, deliveryCount: deliveryCount + 1 });
      });
    });
    held.set(cancel, { queue: delivery.queue, at: this.clock.now() + delay });
  }

  async peek(queue: string, { limit, deadLetters }: PeekOptions) {
    const now = this.clock.now();
    const messages = deadLetters
      ? this.deadLetters.map((letter) => ({ queue: letter.queue, at: now }))
      : [...this.held.values()];
    return messages
      .filter((message) => message.queue === queue)
      .slice(0, limit)
      .map(({ at }) => ({ enqueuedAt: at, scheduled: at > now }));
  }

  async trySending() {}

  /** How many messages are waiting or scheduled. */
  get size() {
    return this.held.size;
  }

  loseMessages() {
    for (const held of [this.held, this.heldWarmUps]) {
      for (const cancel of held.keys()) cancel();
      held.clear();
    }
  }
}
