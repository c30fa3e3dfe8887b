import { expect, it } from "vitest";
import { runEnded } from "../../../shared/engine/runs/observability.ts";
import { STUCK } from "../../../shared/engine/runs/stuck.ts";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { jsonLog } from "../../../shared/runtime/log.ts";
import { notableLog } from "../../../shared/telemetry/notable-log.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";
import { DEMO, testApi } from "../api/test-api.ts";

const FLEET = 500;
const READY = { type: "Ready", status: "True", reason: "Succeeded" };
const FAILED = { type: "Ready", status: "False", severity: "Error", reason: "Failed" };

/** One process, in which a test ends runs that failed. */
function instance() {
  const clock = new VirtualClock();
  const lines: Record<string, unknown>[] = [];
  const record = (line: string) => void lines.push(JSON.parse(line));
  const sink = { info: record, warn: record, error: record };
  const log = notableLog(jsonLog(sink), { detail: "notable" }, clock);
  const objectWith = (ready: object) => ({ metadata: {}, status: { conditions: [ready] } });
  function fail(from: object, to: object, count = FLEET) {
    for (let index = 0; index < count; index += 1) {
      const step = {
        key: { kind: "AzureCluster", namespace: "default", name: `network-${index}` },
        object: objectWith(from),
        row: { events: [{ type: "Warning", reason: "Failed", message: "refused" }] },
        run: { id: "run", trigger: "FollowUp", phases: [] },
      };
      runEnded({ log, clock }, step, "Failed", objectWith(to));
    }
  }
  const count = (wanted: string) => lines.filter(({ message }) => message === wanted).length;
  return { clock, lines, log, fail, count };
}

it("logs each object's first failure, and a sample of a failing fleet's retries", () => {
  const { clock, lines, fail, count } = instance();
  fail(READY, FAILED);
  expect([count("event"), count("run ended")]).toEqual([FLEET, FLEET]);

  lines.length = 0;
  fail(FAILED, FAILED);
  expect([count("event"), count("run ended")]).toEqual([60, 60]);

  lines.length = 0;
  clock.advance(MINUTE);
  fail(FAILED, FAILED);
  expect(count("run ended")).toBe(10);
  expect(lines[1]).toMatchObject({ message: "run ended", omitted: FLEET - 60 });

  lines.length = 0;
  fail(FAILED, { ...FAILED, reason: "SignInFailed" }, 1);
  expect(count("run ended")).toBe(1);
});

it("thins a flood of one warning, but hides no other warning and no audit line", () => {
  const { clock, lines, log, count } = instance();
  for (let index = 0; index < FLEET; index += 1) {
    log.warn(STUCK, { reason: "Failed" });
    log.info("object changed");
  }
  log.warn(STUCK, { reason: "Unanswered" });
  expect([count(STUCK), count("object changed")]).toEqual([201, FLEET]);

  clock.advance(MINUTE);
  log.warn(STUCK, { reason: "Failed" });
  expect(lines.at(-1)).toMatchObject({ message: STUCK, omitted: FLEET - 200 });
});

it("logs a refused request, without its token or its query", async () => {
  const { raw, logged } = testApi();
  await raw("GET", `${DEMO}?hunter2`, undefined, { authorization: "Bearer hunter2" });

  expect(logged.map((line) => JSON.parse(line))).toEqual([
    {
      level: "warn",
      message: "request refused",
      method: "GET",
      path: DEMO,
      reason: "Unauthorized",
    },
  ]);
});
