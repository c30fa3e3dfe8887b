import type {
  ServiceBusClient,
  ServiceBusReceivedMessage,
  ServiceBusReceiver,
} from "@azure/service-bus";
import type { InvocationContext } from "@azure/functions";
import Long from "long";
import type { DeadLetter } from "../shared/api/commands/receiver.ts";
import { shorten } from "../shared/model/admission/wording.ts";
import { busClient } from "../shared/clients.ts";
import { systemClock } from "../shared/runtime/clock.ts";
import { withTimeout } from "../shared/runtime/timeout.ts";
import { log, settings } from "./app.ts";

// What a trigger cannot do with the message that the host has locked for it, done over the
// queue's management link. Microsoft's settlement extension for Node is a preview that loads a
// .proto file from beside itself, so it cannot be part of our one-file bundle.
// This has run against the local broker, and not against Service Bus or the real host.

const MAX_DESCRIPTION = 2000;

let client: ServiceBusClient | undefined;
/** They never receive, so each holds only a management link, opened on first use. */
const receivers = new Map<string, ServiceBusReceiver>();

/**
 * The host then fails to complete the message, and logs a lost lock. If this fails instead, the
 * message comes again until Service Bus dead-letters it, so the reason is logged first.
 */
export async function deadLetter(
  { functionName: queue, triggerMetadata = {} }: InvocationContext,
  { reason, description }: DeadLetter,
): Promise<void> {
  const { lockToken, sequenceNumber } = triggerMetadata;
  const detail = shorten(description, MAX_DESCRIPTION);
  log.warn("dead-lettering a message", { queue, sequence: Number(sequenceNumber), reason, detail });
  // The SDK settles by lock token alone when a message's delivery has no link.
  const message = { lockToken, delivery: {} } as unknown as ServiceBusReceivedMessage;
  const why = { deadLetterReason: reason, deadLetterErrorDescription: detail };
  await call(() => receiverFor(queue).deadLetterMessage(message, why));
}

/** The message as it was sent. Undefined if it has left the queue. */
export async function peek(
  queue: string,
  sequence: number,
): Promise<ServiceBusReceivedMessage | undefined> {
  const fromSequenceNumber = Long.fromNumber(sequence);
  const [message] = await call((abortSignal) =>
    receiverFor(queue).peekMessages(1, { fromSequenceNumber, abortSignal }),
  );
  return message?.sequenceNumber?.equals(fromSequenceNumber) ? message : undefined;
}

function call<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withTimeout(systemClock, { scope: "call", limit: settings.timing.call }, work);
}

function receiverFor(queue: string): ServiceBusReceiver {
  client ??= busClient(settings);
  const receiver = receivers.get(queue) ?? client.createReceiver(queue);
  receivers.set(queue, receiver);
  return receiver;
}
