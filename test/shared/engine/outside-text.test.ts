import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { renderData } from "../../../cli/render/list.ts";
import { withPrintableStatus } from "../../../shared/engine/runs/status-text.ts";
import { describeDifferences } from "../../../shared/azure/reconcile/diff/difference.ts";
import { oneLine } from "../../../shared/jobs/rollout/analysis/wording.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { jsonLog } from "../../../shared/runtime/log.ts";
import { excerpt } from "../../../shared/runtime/text.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const RAW = /[\u009b\u202e\u2028]/;
const STEERING = "a\u009b2J\u202eb\u2028";
const HUGE = STEERING + randomBytes(600_000).toString("base64");

it.each([
  ["an error's message", { kind: "error", status: 400, code: "Refused", message: HUGE }],
  ["an error's code", { kind: "error", status: 400, code: HUGE }],
  ["a failed operation", { kind: "failOperation", code: "Refused", message: HUGE }],
])("shortens and escapes %s in the status, the history and the log", async (_, fault) => {
  const world = await World.withIdentity();
  const demo = azureCluster();
  world.azure.addFault({ ...fault, method: "PUT", path: "virtualNetworks", times: "always" });
  await world.api.apply(demo);
  const shows = async () => (await world.api.condition(demo))?.message?.includes("request id");
  await world.until(shows, 10 * MINUTE);

  const { message } = await world.api.condition(demo);
  expect(message).toContain(String.raw`a\u009b2J\u202eb`);
  expect(message).toMatch(/… \(request id |…: .*\(request id /);
  const { status } = await world.api.get(demo);
  const history = [...(await world.api.runs(demo)), ...(await world.api.events(demo))];
  const fields = JSON.stringify([status, history], null, 1).split("\n");
  for (const text of [...fields, ...world.logs]) {
    // The longest is an operation's signed URL.
    expect(text.length).toBeLessThan(6000);
    expect(text).not.toMatch(RAW);
  }
});

it("logs any text as one short line that still parses", () => {
  const lines = [];
  jsonLog({ warn: (line) => lines.push(line) }).warn(STEERING, { error: HUGE });
  expect(lines[0]).not.toMatch(RAW);
  expect(lines[0].length).toBeLessThan(10_000);
  expect(JSON.parse(lines[0]).message).toBe(STEERING);
});

it("cleans the messages that a run reports, and leaves data and others' conditions alone", () => {
  const theirs = { type: "Theirs", message: "two\nlines" };
  const status = {
    conditions: [{ type: "Ready", message: HUGE }, theirs],
    lastError: { description: STEERING },
    state: { name: STEERING },
  };
  const cleaned = withPrintableStatus({ status }, { status: { conditions: [theirs] } }).status;
  expect(cleaned.conditions[0].message).toHaveLength(8192);
  expect(cleaned.conditions[1]).toEqual(theirs);
  expect(cleaned.lastError.description).toBe(String.raw`a\u009b2J\u202eb\u2028`);
  expect(cleaned.state).toEqual(status.state);
});

it.each([
  ["a tag read from Azure", describeDifferences([{ field: `tags.${HUGE}`, from: HUGE, to: "x" }])],
  ["an answer from Prometheus", oneLine(HUGE, 300)],
])("shortens and escapes %s", (_, text) => {
  expect(text).not.toMatch(RAW);
  expect(text.length).toBeLessThan(1000);
});

it.each(["json", "yaml"])("prints %s that is safe and reads back the same", (format) => {
  const value = { a: "x\u202ey", "k\u202e": "one\n\u202etwo", b: STEERING };
  expect(renderData(value, format)).not.toMatch(RAW);
  expect(parse(renderData(value, format))).toEqual(value);
});

it("never cuts a character in half", () => {
  expect(excerpt("ab😀cd", 4)).toBe("ab…");
});
