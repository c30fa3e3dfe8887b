import { ServiceBusClient } from "@azure/service-bus";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { startBroker } from "../../../infra/local/broker/broker.ts";
import { ServiceBus } from "../../../shared/bus/service-bus.ts";
import { HOUR, MINUTE, SECOND, systemClock } from "../../../shared/runtime/clock.ts";
import { MemoryBus, type Delivery, type Receiver } from "../../support/memory-bus.ts";

const until = (condition: () => unknown) =>
  vi.waitUntil(condition, { timeout: 40_000, interval: 5 });

async function inMemory(receive: Receiver) {
  const bus = new MemoryBus(systemClock, receive);
  onTestFinished(() => bus.loseMessages());
  return { bus, deadLetters: () => bus.deadLetters.length };
}

async function connect(callTimeout = MINUTE) {
  const broker = await startBroker({ port: 0, key: "key" });
  onTestFinished(() => broker.close());
  const client = new ServiceBusClient(broker.connectionString, { retryOptions: { maxRetries: 0 } });
  onTestFinished(() => client.close());
  return { broker, client, bus: new ServiceBus(client, systemClock, callTimeout) };
}

async function onBroker(receive: Receiver) {
  const { broker, client, bus } = await connect();
  const receiver = client.createReceiver("work", { maxAutoLockRenewalDurationInMs: 0 });
  receiver.subscribe(
    {
      processMessage: (message) =>
        receive({
          queue: "work",
          body: message.body,
          correlationId: message.correlationId?.toString(),
          sequenceNumber: message.sequenceNumber!.toNumber(),
          deliveryCount: message.deliveryCount! + 1,
        }).then(
          () => receiver.completeMessage(message),
          () => receiver.abandonMessage(message),
        ),
      processError: async () => {},
    },
    { autoCompleteMessages: false },
  );
  return { bus, deadLetters: () => broker.counts()["work"]?.deadLettered };
}

describe.each([
  ["MemoryBus", inMemory],
  ["ServiceBus on the broker", onBroker],
])("%s", (_, create) => {
  async function start(failures = 0) {
    const seen: Delivery[] = [];
    const started = await create(async (delivery) => {
      seen.push(delivery);
      if (seen.length <= failures) throw new Error("abandoned");
    });
    return { ...started, seen };
  }

  it("delivers a body as JSON, with its correlation id", async () => {
    const { bus, seen } = await start();
    await bus.send("work", { name: "é🚢", list: [1], absent: undefined }, { correlationId: "run" });
    await until(() => seen.length);

    expect(seen[0]).toMatchObject({ queue: "work", correlationId: "run", deliveryCount: 1 });
    expect(seen[0]!.body).toStrictEqual({ name: "é🚢", list: [1] });
  });

  it("delivers identical messages separately, under rising sequence numbers", async () => {
    const { bus, seen } = await start();
    for (let count = 0; count < 3; count += 1) await bus.send("work", {});
    await until(() => seen.length === 3);
    const [first, second, third] = seen.map(({ sequenceNumber }) => sequenceNumber);

    expect(second).toBeGreaterThan(first!);
    expect(third).toBeGreaterThan(second!);
  });

  it("holds a scheduled message until its time, and one for the past not at all", async () => {
    const { bus, seen } = await start();
    await bus.send("work", { due: "later" }, { at: Date.now() + HOUR });
    await bus.send("work", { due: "past" }, { at: Date.now() - HOUR });
    await bus.send("work", { due: "soon" }, { at: Date.now() + 50 });
    await until(() => seen.length >= 2);

    expect(seen.map(({ body }) => body)).toEqual([{ due: "past" }, { due: "soon" }]);
  });

  it("delivers an abandoned message again, under the same sequence number", async () => {
    const { bus, seen } = await start(1);
    await bus.send("work", { n: 1 });
    await until(() => seen.length === 2);

    expect(seen[1]).toEqual({ ...seen[0], deliveryCount: 2 });
  });

  it("dead-letters a message after ten deliveries", async () => {
    const { bus, seen, deadLetters } = await start(Infinity);
    await bus.send("work", {});
    await until(deadLetters);

    expect(seen.map(({ deliveryCount }) => deliveryCount)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });
});

it("ServiceBus sends again once a broker that went away is back", async () => {
  // A send on a connection that has just died gets no answer from the SDK; only the timeout ends it.
  const { broker, client, bus } = await connect(SECOND);
  const sent = () =>
    bus.send("work", {}).then(
      () => true,
      () => false,
    );
  await until(sent);
  await broker.close();
  expect(await sent()).toBe(false);

  const restarted = await startBroker({ port: broker.port, key: "key" });
  onTestFinished(() => client.close().finally(() => restarted.close()));
  await until(sent);
  expect(restarted.counts()["work"]?.active).toBeGreaterThan(0);
});
