import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HOUR } from "../../../../shared/runtime/clock.ts";
import { call } from "../https.ts";
import { EVENTUALLY, scratchFolder } from "../scratch.ts";
import { openFixtureHost } from "./fixture-host.ts";

async function open(setup?: Parameters<typeof openFixtureHost>[0]) {
  const fixture = await openFixtureHost(setup);
  onTestFinished(() => fixture.stop());
  return fixture;
}

test("a killed worker is replaced, and its message and port carry on", async () => {
  const fixture = await open({ lockDuration: HOUR });
  await fixture.start();
  const [pid] = fixture.host.workerPids();
  fixture.broker.enqueue("work", { hangs: 1 });
  const cutShort = fixture.call("/fixture/misbehave/hang", { method: "POST" });
  await expect.poll(() => fixture.reports("work"), EVENTUALLY).toHaveLength(1);
  await expect.poll(() => fixture.reports("misbehave"), EVENTUALLY).toHaveLength(1);

  process.kill(pid!, "SIGKILL");
  const { status, json } = await fixture.call("/fixture");
  expect(status).toBe(201);
  expect(json.pid).not.toBe(pid);
  expect((await cutShort).json).toMatchObject({ code: 503 });
  await expect.poll(() => fixture.broker.counts().work?.active, EVENTUALLY).toBe(0);
});

test("a function that outlasts its lock keeps the message", async () => {
  const fixture = await open({ lockDuration: 3000 });
  await fixture.start();
  fixture.broker.enqueue("work", { takes: 3300 });
  await expect.poll(() => fixture.broker.counts().work?.active, EVENTUALLY).toBe(0);
  expect(fixture.reports("work")).toHaveLength(1);
});

test("a function that outruns functionTimeout costs its worker, not its message", async () => {
  const hostJson = join(scratchFolder(), "host.json");
  writeFileSync(hostJson, JSON.stringify({ functionTimeout: "00:00:01" }));
  const fixture = await open({ hostJson });
  await fixture.start();
  fixture.broker.enqueue("work", { hangs: 1 });
  await expect.poll(() => fixture.broker.counts().work?.active, EVENTUALLY).toBe(0);
  expect(fixture.lines.join("\n")).toContain('function "work" outran functionTimeout (1 s)');
});

test.each([
  [{ FIXTURE_QUEUE: "" }, 'function "work": the setting FIXTURE_QUEUE is not set'],
  [{ SLIPWAY_TIMER_SCHEDULE: "* * * * *" }, "is not a six-field NCRONTAB schedule"],
])("start-up fails with the cause: %j", async (settings, message) => {
  const fixture = await open({ settings });
  await expect(fixture.start()).rejects.toThrow(message);
});

test("the host gives up on an app that no longer loads", async () => {
  const marker = join(scratchFolder(), "broken");
  const fixture = await open({ settings: { FIXTURE_BROKEN_IF: marker } });
  await fixture.start();
  writeFileSync(marker, "");
  process.kill(fixture.host.workerPids()[0]!, "SIGKILL");
  expect((await fixture.host.failed).message).toBe(
    "worker-1 could not start: the fixture is broken",
  );
});

test("messages wait unlocked for one cold start on any worker, and again after an idle spell", async () => {
  const model = { coldStart: 1500, idleLimit: 200, alwaysReady: ["tick"] };
  const fixture = await open({ workers: 2, lockDuration: 1000, model });
  const coldStarts = () => fixture.lines.filter((line) => line.includes('"work" is cold'));
  for (let count = 0; count < 4; count += 1) fixture.broker.enqueue("work", {});
  await fixture.start();
  const began = Date.now();
  await expect.poll(() => fixture.reports("work"), EVENTUALLY).toHaveLength(4);
  expect(Date.now() - began).toBeGreaterThan(1400);
  expect(fixture.reports("work").map(({ deliveryCount }) => deliveryCount)).toEqual([1, 1, 1, 1]);
  expect(coldStarts()).toHaveLength(1);

  await expect.poll(() => fixture.broker.counts().work?.active, EVENTUALLY).toBe(0);
  await fixture.sender.sendMessages({
    body: {},
    scheduledEnqueueTimeUtc: new Date(Date.now() + 400),
  });
  await expect.poll(coldStarts, EVENTUALLY).toHaveLength(2);
});

test("a cold start holds up only its own function, and not a stop", async () => {
  const fixture = await open({ model: { coldStart: HOUR, alwaysReady: ["tick"] } });
  await fixture.start();
  fixture.broker.enqueue("work", {});
  fixture.broker.enqueue("replies", {});
  const waiting = fixture.call("/fixture");
  await expect.poll(() => fixture.lines.join(), EVENTUALLY).toContain('"http" is cold');

  await expect.poll(() => fixture.reports("tick"), EVENTUALLY).not.toEqual([]);
  expect(await fixture.client.createReceiver("replies").receiveMessages(1)).toHaveLength(1);
  expect((await call(`${fixture.host.internalUrl}/fixture`, { ca: fixture.ca })).status).toBe(201);

  await fixture.host.stop();
  expect((await waiting).json).toMatchObject({ message: "the host stopped during a cold start" });
  expect(fixture.reports("work")).toEqual([]);
  const [left] = await fixture.client.createReceiver("work").peekMessages(1);
  expect(left?.deliveryCount).toBe(0);
});

test("an always-ready function must be one of the app's", async () => {
  const fixture = await open({ model: { coldStart: 0, alwaysReady: ["wrok"] } });
  await expect(fixture.start()).rejects.toThrow(
    '"wrok", which is not a function. Choose from http, tick, work',
  );
});
