import { appendFileSync, copyFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startBroker } from "../../../../infra/local/broker/broker.ts";
import { HOUR } from "../../../../shared/runtime/clock.ts";
import { scratchFolder } from "../scratch.ts";
import { bodiesOf, numbered, receive, receiveOne, startBus } from "./bus.ts";

const newStateFile = () => join(scratchFolder(), "bus.jsonl");

/** The file as kill -9 would leave it: the broker gets no chance to tidy up. */
function crashCopy(stateFile: string): string {
  const copy = newStateFile();
  copyFileSync(stateFile, copy);
  return copy;
}

test("whatever was acknowledged survives a crash", async () => {
  const stateFile = newStateFile();
  const before = await startBus({ stateFile });
  await before.sender.sendMessages(numbered(4));
  await before.sender.scheduleMessages({ body: "later" }, new Date(Date.now() + HOUR));
  const [done, bad] = await receive(before.receiver, 3);
  await before.receiver.completeMessage(done!);
  await before.receiver.deadLetterMessage(bad!);

  const after = await startBus({ stateFile: crashCopy(stateFile) });
  expect(after.counts()).toMatchObject({ active: 2, scheduled: 1, deadLettered: 1 });
  expect(bodiesOf(await receive(after.receiver, 2))).toEqual([2, 3]);
});

test("sequence numbers keep rising after a restart with nothing held", async () => {
  const stateFile = newStateFile();
  const before = await startBus({ stateFile });
  await before.sender.sendMessages(numbered(3));
  before.broker.loseMessages();

  const after = await startBus({ stateFile: crashCopy(stateFile) });
  await after.sender.sendMessages({ body: "next" });
  expect((await receiveOne(after.receiver)).sequenceNumber?.toNumber()).toBe(4);
});

test("a torn last line is dropped, and spoils nothing written later", async () => {
  const stateFile = newStateFile();
  (await startBus({ stateFile })).broker.enqueue("work", "whole");
  const torn = crashCopy(stateFile);
  appendFileSync(torn, '{"put":{"sequence":2,"que');
  (await startBus({ stateFile: torn })).broker.enqueue("work", "later");

  const { receiver } = await startBus({ stateFile: crashCopy(torn) });
  expect(bodiesOf(await receive(receiver, 2))).toEqual(["whole", "later"]);
});

test("the file stays small while messages pass through", async () => {
  const stateFile = newStateFile();
  const { broker, receiver } = await startBus({ stateFile });
  broker.enqueue("other", "kept");
  for (let round = 0; round < 20; round++) {
    broker.enqueue("work", "x".repeat(200_000));
    await receiver.completeMessage(await receiveOne(receiver));
  }
  expect(statSync(stateFile).size).toBeLessThan(1_500_000);
  const after = await startBus({ stateFile: crashCopy(stateFile) });
  expect(after.broker.counts().other?.active).toBe(1);
});

test.each([
  ['{"format":2}\n', "has format 2"],
  ['{"format":1}\nnonsense\n{"remove":1}\n', "bus.jsonl:2 is damaged"],
])("a file that cannot be trusted is refused: %j", async (text, message) => {
  const stateFile = newStateFile();
  writeFileSync(stateFile, text);
  await expect(startBroker({ port: 0, stateFile })).rejects.toThrow(message);
});
