import { ServiceBusClient } from "@azure/service-bus";
import { expect, it, onTestFinished } from "vitest";
import { startBroker } from "../../../infra/local/broker/broker.ts";
import { WARM_UP } from "../../../shared/bus/messages.ts";
import { ServiceBusQueues } from "../../../shared/bus/service-bus-queues.ts";
import { checkQueue } from "../../../shared/operations/doctor/queue-check.ts";
import { HOUR, systemClock } from "../../../shared/runtime/clock.ts";

/** The real SDK, on a broker that has one queue. */
async function namespace(connect = (connectionString: string) => connectionString) {
  const broker = await startBroker({ port: 0, queues: ["vnet"], strict: true });
  const client = new ServiceBusClient(connect(broker.connectionString), {
    retryOptions: { maxRetries: 0 },
  });
  onTestFinished(() => client.close().finally(() => broker.close()));
  const queues = new ServiceBusQueues(client, systemClock, 10_000);
  const check = (queue = "vnet", later = 0) =>
    checkQueue(queues, { ...systemClock, now: () => Date.now() + later }, queue);
  return { broker, client, check };
}

it("counts a queue's messages without taking or sending any, and tells a backlog", async () => {
  const { broker, client, check } = await namespace();
  for (let n = 0; n < 260; n += 1) broker.enqueue("vnet", {});
  await client.createSender("vnet").scheduleMessages({ body: {} }, new Date(Date.now() + HOUR));
  const counts = broker.counts();
  expect(await check()).toMatchObject({
    result: "ok",
    message: "260 waiting, 1 scheduled, 0 dead letters",
  });
  expect(await check("vnet", HOUR)).toMatchObject({
    result: "failed",
    fix: expect.stringContaining('function "vnet"'),
  });
  expect(broker.counts()).toEqual(counts);
});

it("leaves out scheduled warm-ups, but not one that waits for its function", async () => {
  const { broker, client, check } = await namespace();
  const later = new Date(Date.now() + HOUR);
  await client.createSender("vnet").scheduleMessages([{ body: WARM_UP }, { body: {} }], later);
  broker.enqueue("vnet", WARM_UP);
  expect((await check()).message).toBe("1 waiting, 1 scheduled, 0 dead letters");
});

it("gives the reasons for dead letters", async () => {
  const { broker, client, check } = await namespace();
  broker.enqueue("vnet", {});
  const receiver = client.createReceiver("vnet");
  const [message] = await receiver.receiveMessages(1);
  await receiver.deadLetterMessage(message, {
    deadLetterReason: "Odd",
    deadLetterErrorDescription: "",
  });
  expect(await check()).toMatchObject({
    result: "warning",
    message: "0 waiting, 0 scheduled, 1 dead letter (Odd)",
  });
});

it("tells a missing queue from a refused key", async () => {
  expect((await (await namespace()).check("subnets")).fix).toContain('Create the queue "subnets"');
  const { check } = await namespace((text) => text.replace("SharedAccessKey=", "$&old"));
  expect((await check()).fix).toContain("Data Receiver role");
});
