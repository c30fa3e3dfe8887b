import { randomUUID } from "node:crypto";
import type { ServiceBusClient, ServiceBusSender } from "@azure/service-bus";
import type { Clock } from "../runtime/clock.ts";
import { withTimeout } from "../runtime/timeout.ts";
import type { Bus, Sending } from "./bus.ts";

export class ServiceBus implements Bus {
  private readonly senders = new Map<string, ServiceBusSender>();

  constructor(
    private readonly client: ServiceBusClient,
    private readonly clock: Clock,
    private readonly callTimeout: number,
  ) {}

  async send(queue: string, body: object, { at, correlationId }: Sending = {}): Promise<void> {
    const message = {
      body,
      contentType: "application/json",
      // Never derived from the content: a resend must get past duplicate detection.
      messageId: randomUUID(),
      correlationId,
      scheduledEnqueueTimeUtc: at !== undefined && at > this.clock.now() ? new Date(at) : undefined,
    };
    await withTimeout(this.clock, { scope: "call", limit: this.callTimeout }, (abortSignal) =>
      this.senderFor(queue).sendMessages(message, { abortSignal }),
    );
  }

  private senderFor(queue: string): ServiceBusSender {
    const sender = this.senders.get(queue) ?? this.client.createSender(queue);
    this.senders.set(queue, sender);
    return sender;
  }
}
