import type { ServiceBusClient, ServiceBusReceiver } from "@azure/service-bus";
import Long from "long";
import type { Clock } from "../runtime/clock.ts";
import { messageOf } from "../runtime/log.ts";
import { withTimeout } from "../runtime/timeout.ts";
import { isWarmUp } from "./messages.ts";
import { QueueError, type PeekOptions, type PeekedMessage, type Queues } from "./queues.ts";

/** The most that Service Bus gives in one answer. */
const PEEK_BATCH = 250;

const REASONS = new Map<unknown, QueueError["reason"]>([
  ["MessagingEntityNotFound", "Missing"],
  ["UnauthorizedAccess", "Forbidden"],
]);

/** Counts would take the management plane, and so the Data Owner role. Peeking does not. */
export class ServiceBusQueues implements Queues {
  /** They never receive, so each holds only a management link, opened on first use. */
  private readonly receivers = new Map<string, ServiceBusReceiver>();

  constructor(
    private readonly client: ServiceBusClient,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async peek(queue: string, { limit, deadLetters = false }: PeekOptions): Promise<PeekedMessage[]> {
    const receiver = this.receiverFor(queue, deadLetters);
    const found: PeekedMessage[] = [];
    let fromSequenceNumber = Long.ZERO;
    while (found.length < limit) {
      const count = Math.min(PEEK_BATCH, limit - found.length);
      const messages = await this.call((abortSignal) =>
        receiver.peekMessages(count, { fromSequenceNumber, abortSignal }),
      );
      for (const { body, enqueuedTimeUtc, state, deadLetterReason } of messages) {
        if (!deadLetters && state === "scheduled" && isWarmUp(body)) continue;
        const enqueuedAt = enqueuedTimeUtc?.getTime() ?? this.clock.now();
        found.push({ enqueuedAt, scheduled: state === "scheduled", deadLetterReason });
      }
      const last = messages.at(-1)?.sequenceNumber;
      if (!last) break;
      fromSequenceNumber = last.add(1);
    }
    return found;
  }

  async trySending(queue: string): Promise<void> {
    const sender = this.client.createSender(queue);
    try {
      // A batch is sized by the link, so this opens one, which takes the right to send.
      await this.call((abortSignal) => sender.createMessageBatch({ abortSignal }));
    } finally {
      // A dead link may never confirm that it closed, and nothing depends on it.
      sender.close().catch(() => {});
    }
  }

  private async call<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    try {
      return await withTimeout(this.clock, { scope: "call", limit: this.callTimeout }, work);
    } catch (error) {
      const code = error instanceof Error && "code" in error ? error.code : undefined;
      throw new QueueError(REASONS.get(code) ?? "Unreachable", messageOf(error));
    }
  }

  private receiverFor(queue: string, deadLetters: boolean): ServiceBusReceiver {
    const path = deadLetters ? `${queue}/dead-letters` : queue;
    const receiver =
      this.receivers.get(path) ??
      this.client.createReceiver(queue, deadLetters ? { subQueueType: "deadLetter" } : {});
    this.receivers.set(path, receiver);
    return receiver;
  }
}
