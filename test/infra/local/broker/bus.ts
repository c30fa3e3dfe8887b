import {
  ServiceBusClient,
  type ServiceBusReceivedMessage,
  type ServiceBusReceiver,
} from "@azure/service-bus";
import { onTestFinished } from "vitest";
import { type BrokerOptions, startBroker } from "../../../../infra/local/broker/broker.ts";
import { EVENTUALLY } from "../scratch.ts";

export function connect(connectionString: string): ServiceBusClient {
  const client = new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 } });
  onTestFinished(() => client.close());
  return client;
}

/** A broker, and the real SDK connected to its queue "work". */
export async function startBus(options: Partial<BrokerOptions> = {}) {
  const broker = await startBroker({ port: 0, ...options });
  onTestFinished(() => broker.close());
  const client = connect(broker.connectionString);
  return {
    broker,
    client,
    sender: client.createSender("work"),
    receiver: client.createReceiver("work", { maxAutoLockRenewalDurationInMs: 0 }),
    deadLetters: client.createReceiver("work", { subQueueType: "deadLetter" }),
    counts: () => broker.counts().work,
  };
}

export async function receive(receiver: ServiceBusReceiver, count: number) {
  const messages: ServiceBusReceivedMessage[] = [];
  while (messages.length < count) {
    const options = { maxWaitTimeInMs: EVENTUALLY.timeout };
    const batch = await receiver.receiveMessages(count - messages.length, options);
    if (batch.length === 0) throw new Error(`received ${messages.length} of ${count} messages`);
    messages.push(...batch);
  }
  return messages;
}

export async function receiveOne(receiver: ServiceBusReceiver) {
  const [message] = await receive(receiver, 1);
  return message!;
}

export const numbered = (count: number) => Array.from({ length: count }, (_, body) => ({ body }));
export const bodiesOf = (messages: { body: unknown }[]) => messages.map(({ body }) => body);
