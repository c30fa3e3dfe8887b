import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { EVENTUALLY } from "../scratch.ts";
import { type FixtureHost, openFixtureHost } from "./fixture-host.ts";

const MIB = 1024 * 1024;

let fixture: FixtureHost;
let startedAt: number;
beforeAll(async () => {
  fixture = await openFixtureHost({ workers: 2 });
  await fixture.start();
  startedAt = Date.now();
});
afterAll(() => fixture.stop());

describe("HTTP", () => {
  test("a function gets the request's path, query, headers and body", async () => {
    const { status, json } = await fixture.call("/fixture/a/b%20c?label=x&label=y", {
      method: "POST",
      headers: { "X-Caller": "test" },
      body: "démo",
    });
    expect(status).toBe(201);
    expect(json).toMatchObject({ path: "a/b c", labels: ["x", "y"], caller: "test", body: "démo" });
  });

  test("a chunked body is dropped, as on Azure, and its header is passed on", async () => {
    const headers = { "Transfer-Encoding": "chunked" };
    const { json } = await fixture.call("/fixture", { method: "POST", headers, body: "lost" });
    expect(json).toMatchObject({ encoding: "chunked", body: "" });
  });

  test("repeated warnings and cookies all reach the client", async () => {
    const { headers } = await fixture.call("/fixture");
    expect(headers.warning).toBe('299 - "first", 299 - "second"');
    expect(headers["set-cookie"]).toEqual([
      "a=1; HttpOnly; SameSite=Strict",
      "b=2; Path=/; Max-Age=60",
    ]);
  });

  test.each([
    ["GET", "/outside-the-prefix"],
    ["DELETE", "/fixture/a"],
  ])("%s %s reaches no function", async (method, path) => {
    expect((await fixture.call(path, { method })).json).toMatchObject({
      kind: "Status",
      code: 404,
    });
  });

  test("a throw is a 500, and its message goes only to the log", async () => {
    const { json } = await fixture.call("/fixture/misbehave/throw");
    expect(json).toMatchObject({ kind: "Status", code: 500 });
    expect(json.message).not.toContain("a private detail");
    await expect
      .poll(() => fixture.lines, EVENTUALLY)
      .toContain("error misbehave Error: a private detail");
  });

  test.each([
    ["announced", { headers: { "content-length": 100 * MIB }, body: "x", unfinished: true }],
    ["streamed", { body: Buffer.alloc(5 * MIB), unfinished: true }],
    ["sent whole", { body: Buffer.alloc(20 * MIB) }],
  ])("an oversized body that is %s gets a 413 Status", async (_how, request) => {
    const { status, json } = await fixture.call("/fixture", { method: "POST", ...request });
    expect(status).toBe(413);
    expect(json).toMatchObject({ kind: "Status", reason: "RequestEntityTooLarge" });
  });
});

describe("queues", () => {
  const deliveriesOf = (id: string) =>
    fixture.reports("work").filter(({ messageId }) => messageId === id);
  const active = () => fixture.broker.counts().work?.active;

  test("a function gets the body and the message's metadata", async () => {
    const properties = {
      correlationId: "c-1",
      replyTo: "answers",
      applicationProperties: { n: 1 },
    };
    await fixture.sender.sendMessages({ messageId: "json", body: { name: "demo" }, ...properties });
    await expect
      .poll(() => deliveriesOf("json"), EVENTUALLY)
      .toMatchObject([
        {
          ...properties,
          body: { name: "demo" },
          deliveryCount: 1,
          sequenceNumber: expect.any(Number),
          enqueuedTimeUtc: expect.stringMatching(/^\d{4}-.*Z$/),
        },
      ]);
  });

  test("a body that is not JSON arrives as text", async () => {
    await fixture.sender.sendMessages({ messageId: "text", body: Buffer.from("{not json") });
    await expect
      .poll(() => deliveriesOf("text"), EVENTUALLY)
      .toMatchObject([{ body: "{not json" }]);
  });

  test("of messages that finish together, exactly those that threw come back", async () => {
    const messages = Array.from({ length: 100 }, (_, index) => ({
      messageId: `mixed-${index}`,
      body: { failures: index % 2 },
    }));
    await fixture.sender.sendMessages(messages);
    await expect.poll(active, EVENTUALLY).toBe(0);
    await expect
      .poll(() => messages.map(({ messageId }) => deliveriesOf(messageId).length), EVENTUALLY)
      .toEqual(messages.map(({ body }) => body.failures + 1));
  });

  test("a worker runs maxConcurrentCalls messages at once, and no more", async () => {
    for (let count = 0; count < 24; count++) fixture.broker.enqueue("work", { takes: 100 });
    await expect.poll(active, EVENTUALLY).toBe(0);
    expect(Math.max(...fixture.reports("work").map(({ running }) => running))).toBe(4);
  });
});

test("each occurrence of a timer runs on one worker only", async () => {
  await expect.poll(() => fixture.reports("tick").length, EVENTUALLY).toBeGreaterThanOrEqual(4);
  const ticks = fixture.reports("tick");
  const seconds = (Date.now() - startedAt) / 1000;
  expect(ticks.length).toBeLessThanOrEqual(Math.ceil(seconds + 0.1));
  expect(ticks[0]).toMatchObject({ isPastDue: false });
});
