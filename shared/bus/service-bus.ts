import { randomUUID } from "node:crypto";
import type { ServiceBusClient, ServiceBusMessage, ServiceBusSender } from "@azure/service-bus";
import type { Clock } from "../runtime/clock.ts";
import { withTimeout } from "../runtime/timeout.ts";
import type { Bus, SendOptions } from "./bus.ts";

/** Asking again at once would only add to the load. */
const OVERLOADED = new Set<unknown>(["ServiceBusy", "QuotaExceeded"]);

export class ServiceBus implements Bus {
  private readonly senders = new Map<string, ServiceBusSender>();

  constructor(
    private readonly client: ServiceBusClient,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async send(queue: string, body: object, { at, correlationId }: SendOptions = {}): Promise<void> {
    const message = {
      body,
      contentType: "application/json",
      // Never derived from the content: a resend must get past duplicate detection.
      messageId: randomUUID(),
      correlationId,
      scheduledEnqueueTimeUtc: at !== undefined && at > this.clock.now() ? new Date(at) : undefined,
    };
    await withTimeout(this.clock, { scope: "call", limit: this.callTimeout }, async (signal) => {
      try {
        await this.attempt(queue, message, signal);
      } catch (error) {
        if (signal.aborted || isOverloaded(error)) throw error;
        // Service Bus drops an idle link, and a send may be the first to notice. A message is
        // only a hint, so it does no harm if both tries arrive.
        await this.attempt(queue, message, signal);
      }
    });
  }

  private async attempt(
    queue: string,
    message: ServiceBusMessage,
    abortSignal: AbortSignal,
  ): Promise<void> {
    const sender = this.senderFor(queue);
    const discard = (): void => this.discard(queue, sender);
    abortSignal.addEventListener("abort", discard);
    try {
      await sender.sendMessages(message, { abortSignal });
    } catch (error) {
      if (!isOverloaded(error)) discard();
      throw error;
    } finally {
      abortSignal.removeEventListener("abort", discard);
    }
  }

  /** The SDK reopens only a link that it knows is closed, not one that has gone silent. */
  private discard(queue: string, sender: ServiceBusSender): void {
    if (this.senders.get(queue) !== sender) return;
    this.senders.delete(queue);
    // A dead link may never confirm that it closed, and nothing depends on it.
    sender.close().catch(() => {});
  }

  private senderFor(queue: string): ServiceBusSender {
    const sender = this.senders.get(queue) ?? this.client.createSender(queue);
    this.senders.set(queue, sender);
    return sender;
  }
}

function isOverloaded(error: unknown): boolean {
  return error instanceof Error && "code" in error && OVERLOADED.has(error.code);
}
