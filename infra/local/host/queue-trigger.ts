import type { ServiceBusClient, ServiceBusReceivedMessage } from "@azure/service-bus";
import pLimit from "p-limit";
import { messageOf } from "../../../shared/runtime/log.ts";
import type { AppFunction, TypedData } from "./functions-core.ts";
import type { HostJson } from "./host-json.ts";

export interface QueueListener {
  /** Takes no more messages, and resolves when the messages in progress are settled. */
  drain(): Promise<void>;
}

/** Invokes a function for each message: completes it on success, and abandons it on a throw. */
export function listenToQueue(
  client: ServiceBusClient,
  { queueName, dataType }: { queueName: string; dataType?: "binary" },
  target: AppFunction,
  options: HostJson["extensions"]["serviceBus"],
): QueueListener {
  const receiver = client.createReceiver(queueName, {
    maxAutoLockRenewalDurationInMs: options.maxAutoLockRenewalDuration,
    skipParsingBodyAsJson: true,
  });
  // rhea can turn an abandon into a complete when two messages are settled in one tick.
  const oneAtATime = pLimit(1);
  const inHand = new Set<Promise<void>>();
  let draining = false;
  const warn = (error: unknown): void => console.log(`warning ${target.name} ${messageOf(error)}`);

  async function handle(message: ServiceBusReceivedMessage): Promise<void> {
    const settle = await target.invoke(bodyOf(message, dataType), metadataOf(message)).then(
      () => () => receiver.completeMessage(message),
      () => () => receiver.abandonMessage(message),
    );
    await oneAtATime(settle).catch(warn);
  }

  receiver.subscribe(
    {
      async processMessage(message) {
        // Left unsettled, it goes to another worker as soon as this one exits.
        if (draining) return;
        const handling = handle(message);
        inHand.add(handling);
        await handling;
        inHand.delete(handling);
      },
      processError: async ({ error }) => warn(error),
    },
    { autoCompleteMessages: false, maxConcurrentCalls: options.maxConcurrentCalls },
  );

  return {
    async drain() {
      draining = true;
      await Promise.all(inHand);
    },
  };
}

/** The library parses text that is JSON, and passes any other on as it is. */
function bodyOf({ body }: ServiceBusReceivedMessage, dataType?: "binary"): TypedData {
  if (dataType === "binary" && (Buffer.isBuffer(body) || typeof body === "string")) {
    return { bytes: Buffer.from(body) };
  }
  return typed(Buffer.isBuffer(body) ? body.toString("utf8") : (body ?? null));
}

function metadataOf(message: ServiceBusReceivedMessage): Record<string, TypedData> {
  const metadata = {
    MessageId: message.messageId,
    SequenceNumber: message.sequenceNumber?.toNumber(),
    // The host counts from one, and the SDK from zero.
    DeliveryCount: (message.deliveryCount ?? 0) + 1,
    CorrelationId: message.correlationId,
    ReplyTo: message.replyTo,
    Subject: message.subject,
    ContentType: message.contentType,
    LockToken: message.lockToken,
    EnqueuedTimeUtc: message.enqueuedTimeUtc?.toISOString(),
    ApplicationProperties: message.applicationProperties ?? {},
  };
  const present = Object.entries(metadata).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, typed(value)]));
}

function typed(value: unknown): TypedData {
  return typeof value === "string" ? { string: value } : { json: JSON.stringify(value) };
}
