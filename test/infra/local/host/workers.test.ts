import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HOUR } from "../../../../shared/runtime/clock.ts";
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
