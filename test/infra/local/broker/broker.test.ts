import { describe, expect, test } from "vitest";
import { HOUR } from "../../../../shared/runtime/clock.ts";
import { EVENTUALLY } from "../scratch.ts";
import { bodiesOf, connect, numbered, receive, receiveOne, startBus } from "./bus.ts";

describe("sending", () => {
  test("a message arrives with its properties, an id and a sequence number", async () => {
    const { sender, receiver } = await startBus();
    const message = {
      body: { name: "démo" },
      correlationId: "request-1",
      replyTo: "answers",
      applicationProperties: { attempt: -2, urgent: true, by: "ci" },
    };
    await sender.sendMessages(message);

    const received = await receiveOne(receiver);
    expect(received).toMatchObject({ ...message, deliveryCount: 0 });
    expect(received.messageId).toMatch(/^[0-9a-f]{32}$/);
    expect(received.sequenceNumber?.toNumber()).toBe(1);
    expect(received.enqueuedTimeUtc?.getTime()).toBeLessThanOrEqual(Date.now());
  });

  test.each([1, 5])("a batch of %i arrives in order", async (size) => {
    const { sender, receiver } = await startBus();
    await sender.sendMessages(numbered(size));
    expect(bodiesOf(await receive(receiver, size))).toEqual(bodiesOf(numbered(size)));
  });

  test("a queue is made on first use, whatever the case of its name", async () => {
    const { broker, client } = await startBus({ queues: ["idle"] });
    broker.enqueue("Replies", { ok: true });
    expect((await receiveOne(client.createReceiver("REPLIES"))).body).toEqual({ ok: true });
    expect(Object.keys(broker.counts())).toEqual(["idle", "replies"]);
    expect(() => broker.enqueue("no spaces", 1)).toThrow('"no spaces" is not a queue name');
  });

  test("a message over 256 KiB is refused, and its neighbours are not", async () => {
    const { sender, counts } = await startBus();
    const sizes = [200, 257, 1];
    const results = await Promise.allSettled(
      sizes.map((size) => sender.sendMessages({ body: Buffer.alloc(size * 1024) })),
    );
    expect(results).toMatchObject([
      { status: "fulfilled" },
      { reason: { code: "MessageSizeExceeded" } },
      { status: "fulfilled" },
    ]);
    expect(counts()?.active).toBe(2);
  });

  test("a client with the wrong key can neither send nor receive", async () => {
    const { broker, counts } = await startBus();
    broker.enqueue("work", "private");
    const stranger = connect(broker.connectionString.replace(/AccessKey=[^;]+/, "AccessKey=wrong"));
    const refused = { code: "UnauthorizedAccess" };
    await expect(stranger.createSender("work").sendMessages({ body: 1 })).rejects.toMatchObject(
      refused,
    );
    await expect(stranger.createReceiver("work").receiveMessages(1)).rejects.toMatchObject(refused);
    expect(counts()).toMatchObject({ sent: 1, active: 1 });
  });
});

describe("scheduling", () => {
  test("both ways deliver in order of time, and never early", async () => {
    const { sender, receiver } = await startBus();
    const due = Date.now() + 300;
    await sender.sendMessages({ body: "first", scheduledEnqueueTimeUtc: new Date(due) });
    await sender.scheduleMessages({ body: "second" }, new Date(due + 100));

    expect((await receiveOne(receiver)).body).toBe("first");
    expect(Date.now()).toBeGreaterThanOrEqual(due);
    expect((await receiveOne(receiver)).body).toBe("second");
    expect(Date.now()).toBeGreaterThanOrEqual(due + 100);
  });

  test("a message can wait for months, be peeked at and be cancelled", async () => {
    const { sender, receiver, counts } = await startBus();
    const due = new Date(Date.now() + 2400 * HOUR);
    const [first] = await sender.scheduleMessages(numbered(2), due);
    await sender.cancelScheduledMessages(first!);

    expect(await receiver.peekMessages(5)).toMatchObject([{ body: 1, state: "scheduled" }]);
    expect(await receiver.receiveMessages(1, { maxWaitTimeInMs: 20 })).toEqual([]);
    expect(counts()).toEqual({ sent: 2, active: 0, scheduled: 1, deadLettered: 0 });
  });
});

test("a message is dropped once its time to live is over", async () => {
  const { sender, receiver } = await startBus();
  await sender.sendMessages([{ body: "brief", timeToLive: 1 }, { body: "lasting" }]);
  const sent = Date.now();
  await expect.poll(() => Date.now(), EVENTUALLY).toBeGreaterThan(sent + 1);
  expect((await receiveOne(receiver)).body).toBe("lasting");
});

describe("settling", () => {
  test("complete removes a message, and abandon brings it back first", async () => {
    const { sender, receiver, counts } = await startBus();
    await sender.sendMessages(numbered(2));
    await receiver.abandonMessage(await receiveOne(receiver), { note: "again" });

    const again = await receiveOne(receiver);
    expect(again).toMatchObject({
      body: 0,
      deliveryCount: 1,
      applicationProperties: { note: "again" },
    });
    await receiver.completeMessage(again);
    expect(counts()?.active).toBe(1);
  });

  test("receive-and-delete takes no more than it asked for", async () => {
    const { client, sender, counts } = await startBus();
    await sender.sendMessages(numbered(5));
    const receiver = client.createReceiver("work", { receiveMode: "receiveAndDelete" });
    expect(bodiesOf(await receive(receiver, 2))).toEqual([0, 1]);
    expect(counts()?.active).toBe(3);
  });

  test("a dead letter keeps its reason", async () => {
    const { sender, receiver, deadLetters, counts } = await startBus();
    await sender.sendMessages({ body: "?" });
    const why = { deadLetterReason: "Malformed", deadLetterErrorDescription: "not a command" };
    await receiver.deadLetterMessage(await receiveOne(receiver), why);
    expect(counts()).toMatchObject({ active: 0, deadLettered: 1 });

    const letter = await receiveOne(deadLetters);
    expect(letter).toMatchObject({ body: "?", ...why });
    await deadLetters.completeMessage(letter);
    expect(counts()?.deadLettered).toBe(0);
  });

  test("a message is dead-lettered after ten deliveries", async () => {
    const { sender, receiver, deadLetters } = await startBus();
    await sender.sendMessages({ body: "poison" });
    for (let delivery = 0; delivery < 10; delivery++) {
      await receiver.abandonMessage(await receiveOne(receiver));
    }
    expect((await receiveOne(deadLetters)).deadLetterReason).toBe("MaxDeliveryCountExceeded");
  });

  test("deferring and sessions are refused by name", async () => {
    const { client, sender, receiver } = await startBus();
    await expect(client.acceptNextSession("work")).rejects.toThrow("does not support sessions");
    await sender.sendMessages({ body: 1 });
    await expect(receiver.deferMessage(await receiveOne(receiver))).rejects.toThrow("deferring");
  });

  test("traffic flows past rhea's 2,048 delivery slots", async () => {
    const { sender, receiver, counts } = await startBus();
    await Promise.all(numbered(1100).map((message) => sender.sendMessages(message)));
    await Promise.all(numbered(1100).map((message) => sender.sendMessages(message)));
    const seen = new Set<unknown>();
    receiver.subscribe(
      {
        processMessage: async ({ messageId }) => void seen.add(messageId),
        processError: async () => {},
      },
      { maxConcurrentCalls: 64 },
    );
    await expect.poll(() => counts()?.active, EVENTUALLY).toBe(0);
    expect(seen.size).toBe(2200);
  });
});

describe("locks", () => {
  test("an expired lock brings the message back, and can no longer settle it", async () => {
    const { sender, receiver } = await startBus({ lockDuration: 100, maxDeliveryCount: 1000 });
    await sender.sendMessages({ body: "slow" });
    const first = await receiveOne(receiver);
    expect(await receiveOne(receiver)).toMatchObject({ body: "slow", deliveryCount: 1 });
    await expect(receiver.completeMessage(first)).rejects.toMatchObject({
      code: "MessageLockLost",
    });
  });

  test("renewing moves the expiry", async () => {
    const { sender, receiver } = await startBus();
    await sender.sendMessages({ body: "slow" });
    const message = await receiveOne(receiver);
    const before = message.lockedUntilUtc!.getTime();
    await expect
      .poll(async () => (await receiver.renewMessageLock(message)).getTime(), EVENTUALLY)
      .toBeGreaterThan(before);
    await receiver.completeMessage(message);
  });

  test("what a closed connection held is delivered again at once", async () => {
    const { broker, sender, receiver } = await startBus({ lockDuration: HOUR });
    await sender.sendMessages({ body: "held" });
    const other = connect(broker.connectionString);
    await receiveOne(other.createReceiver("work"));
    await other.close();
    expect(await receiveOne(receiver)).toMatchObject({ body: "held", deliveryCount: 1 });
  });

  test("a message can be settled after its receiver's link has closed", async () => {
    const { client, sender, receiver, counts } = await startBus();
    await sender.sendMessages({ body: "held" });
    const message = await receiveOne(receiver);
    await receiver.close();
    await client.createReceiver("work").completeMessage(message);
    expect(counts()?.active).toBe(0);
  });
});

test("loseMessages drops what is waiting, locked and scheduled", async () => {
  const { broker, sender, receiver, counts } = await startBus();
  await sender.sendMessages(numbered(2));
  await sender.scheduleMessages({ body: "later" }, new Date(Date.now() + HOUR));
  await receiveOne(receiver);

  broker.loseMessages();
  expect(counts()).toEqual({ sent: 3, active: 0, scheduled: 0, deadLettered: 0 });
  await sender.sendMessages({ body: "new" });
  expect((await receiveOne(receiver)).body).toBe("new");
});
