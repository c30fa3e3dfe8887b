import { PassThrough } from "node:stream";
import { describe, expect, it } from "vitest";
import { waitUntilReady } from "../../cli/apply/wait.ts";
import { showStatus } from "../../cli/rollout/status.ts";
import { steer, type Steering } from "../../cli/rollout/steer.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { HistoryEntry, RolloutStatus } from "../../shared/jobs/rollout/status-schema.ts";
import { condition, CREATED, kindNamed, storedObject } from "./objects.ts";
import { recordingTerminal } from "./terminal.ts";

const address = { kind: kindNamed("Rollout"), namespace: "shop", name: "demo" };
const steps = [{ setWeight: 20 }, { pause: {} }, { pause: { duration: "1m" } }];

function rollout(status: RolloutStatus, metadata = {}) {
  const fields = {
    apiVersion: "argoproj.io/v1alpha1",
    spec: { strategy: { canary: { steps } } },
    status: { observedGeneration: "1", revision: 2, ...status },
  };
  return storedObject("Rollout", fields, { namespace: "shop", ...metadata });
}

const entry = (action: HistoryEntry["action"], fields = {}): HistoryEntry => ({
  at: CREATED,
  action,
  revision: 2,
  message: "it happened",
  ...fields,
});
const pausedAt = (currentStepIndex: number, status: RolloutStatus = {}) =>
  rollout({
    phase: "Paused",
    currentStepIndex,
    pauseConditions: [{ reason: "CanaryPauseStep", startTime: CREATED }],
    conditions: [condition("Paused")],
    ...status,
  });
const healthy = rollout({ phase: "Healthy", currentStepIndex: 3 });
const EVIDENCE = "sum(rate(errors[1m])) gave 0.5, 0.4; wanted result[0] >= 0.95";
const aborted = rollout({
  phase: "Degraded",
  message: "the analysis failed",
  abort: true,
  history: [entry("Aborted", { evidence: [EVIDENCE] })],
});
const requests: RolloutStatus["requests"] = [{ id: "1", action: "retry", by: "ana", template: "" }];

const run = storedObject("AnalysisRun", {
  spec: {
    args: [{ name: "least", value: "0.95" }],
    metrics: [{ name: "rate", successCondition: "result[0] >= {{ args.least }}" }],
  },
  status: {
    phase: "Running",
    metricResults: [
      {
        name: "rate",
        phase: "Running",
        measurements: [{ phase: "Failed", value: "[0.5]", finishedAt: CREATED }],
      },
    ],
  },
});

/** Each read finds the next of these states, and the last one stays. */
function serving(states: StoredObject[]) {
  const sent: unknown[] = [];
  const left = [...states];
  const client = {
    get: async () => (left.length > 1 ? left.shift()! : left[0]!),
    find: async () => run,
    runs: async () => [],
    async reconcile() {},
    async act(_: unknown, action: string, parameters: object) {
      sent.push([action, parameters]);
      return { message: "it is asked", request: "1" };
    },
  };
  return { client, sent, left, ...recordingTerminal() };
}

async function statusOf(states: StoredObject[], options = {}) {
  const { client, terminal, lines } = serving([states[0]!, ...states]);
  const all = { watch: true, json: false, timeout: Infinity, interval: 0, ...options };
  const error = await showStatus(client, address, all, terminal).catch((thrown: Error) => thrown);
  return { error, text: lines.join("\n") };
}

describe("rollout status", () => {
  it("says once how to promote at a pause that needs a person, and goes on to Healthy", async () => {
    const { error, text } = await statusOf([pausedAt(1), pausedAt(1), pausedAt(2), healthy]);
    expect(error).toBeUndefined();
    expect(text.match(/slipway rollout promote.*/g)).toEqual([
      "slipway rollout promote demo -n shop --revision 2 --step 1",
    ]);
    expect(text).toMatch(/Healthy$/);
  });

  it("fails at Degraded with the abort's evidence", async () => {
    const { error } = await statusOf([pausedAt(2), aborted]);
    expect(error).toMatchObject({
      message: "Rollout shop/demo is Degraded: the analysis failed",
      lines: [expect.stringContaining("Aborted"), `  ${EVIDENCE}`],
    });
  });

  it("believes no verdict from before the latest edit or request", async () => {
    const edited = rollout({ phase: "Healthy" }, { generation: 2 });
    expect((await statusOf([edited, aborted])).error).toBeDefined();
    const retried = rollout({ phase: "Degraded", requests });
    expect((await statusOf([retried, healthy])).error).toBeUndefined();
  });

  it.each([
    ["is being deleted", [rollout({ phase: "Healthy" }, { deletionTimestamp: CREATED })], {}],
    ["another has taken its name", [pausedAt(1), rollout({ phase: "Healthy" }, { uid: "2" })], {}],
    ["timed out", [pausedAt(1)], { timeout: 0 }],
  ])("fails with: %s", async (message, states, options) => {
    expect((await statusOf(states, options)).error?.message).toContain(message);
  });

  it.each([true, false])("shows a release with no control character (watch: %s)", async (watch) => {
    const set = { name: "demo-1", role: "canary", revision: 2, replicas: 2, available: 1 } as const;
    const state = pausedAt(1, {
      message: "\u001b[2Jwaiting",
      replicaSets: [{ ...set, images: ["shop:\u00072"] }],
      history: [entry("Promoted", { by: "ana\u001b", evidence: ["\rfine"] })],
      canary: {
        weights: { stable: { weight: 80 }, canary: { weight: 20 }, verified: true },
        currentBackgroundAnalysisRunStatus: { name: "demo", status: "Running" },
      },
    });
    const { text } = await statusOf([state], { watch, timeout: 0 });

    expect(text).toMatch(watch ? /step 1 .*: pause/ : /> 1 +pause/);
    expect(text).toContain("stable 80%, canary 20%");
    expect(text).toMatch(/demo-1.*canary.*1\/2/);
    expect(text).toMatch(/passes if result\[0\] >= 0\.95\n.*Failed {2}\[0\.5\]/);
    expect(text).toContain("Promoted by ana");
    expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });

  it("is redrawn in place on a terminal", async () => {
    const { client, terminal, lines } = serving([pausedAt(1), pausedAt(1), healthy]);
    const stream = Object.assign(new PassThrough(), { rows: 40, columns: 120 });
    const screen = stream as unknown as NodeJS.WriteStream;
    const options = { watch: true, json: false, timeout: Infinity, interval: 0 };
    await showStatus(client, address, options, { ...terminal, screen });

    const [first, ...rest] = String(stream.read()).split("\u001b[2K");
    expect(first).toContain("slipway rollout promote");
    expect(rest.join("")).toContain("Healthy");
    expect(lines).toEqual([]);
  });

  it("prints nothing but the final state as JSON", async () => {
    const { text } = await statusOf([pausedAt(1), healthy], { json: true });
    expect(JSON.parse(text)).toEqual({ rollout: healthy, analysisRuns: [] });
  });
});

async function steered(steering: Steering, states: StoredObject[], timeout = Infinity) {
  const { client, terminal, lines, sent } = serving(states);
  const timing = { timeout, interval: 0 };
  const error = await steer(client, address, steering, timing, terminal).catch((e: Error) => e);
  return { error, sent, text: lines.join("\n") };
}

describe("steering", () => {
  const promoted = pausedAt(2, { history: [entry("Promoted", { by: "ana", step: 1 })] });

  it.each([
    [{}, { revision: 2, step: 1 }],
    [
      { revision: 1, step: 0 },
      { revision: 1, step: 0 },
    ],
    [{ full: true }, { revision: 2, full: true }],
  ])("promote %j asks for %j, and waits for the result", async (flags, parameters) => {
    const states = [pausedAt(1), pausedAt(1, { requests }), promoted];
    const { error, sent, text } = await steered({ action: "promote", ...flags }, states);
    expect([error, sent]).toEqual([undefined, [["promote", parameters]]]);
    expect(text).toContain(`Promoting revision ${parameters.revision}`);
    expect(text).toContain("Promoted by ana (revision 2, step 1)");
  });

  it("succeeds when an abort leaves the Rollout Degraded", async () => {
    expect((await steered({ action: "abort" }, [pausedAt(1), aborted])).error).toBeUndefined();
  });

  it("fails when the release moved on before the request was acted on", async () => {
    const { error } = await steered({ action: "promote" }, [promoted, aborted]);
    expect(error?.message).toContain("had no effect");
  });

  it("says after a timeout that the request still stands", async () => {
    const { error } = await steered({ action: "retry" }, [aborted, rollout({ requests })], 0);
    expect(error?.message).toMatch(/timed out.*still stands.*retry by ana/);
  });
});

describe("apply --wait", () => {
  function waitThrough(states: StoredObject[]) {
    const applied = { address, outcome: "created" as const, object: rollout({}), warnings: [] };
    const options = { timeout: Infinity, interval: 0, progress: { update() {}, close() {} } };
    return waitUntilReady(serving(states).client, [applied], options);
  }

  it("waits through a Rollout's pause", async () => {
    expect(await waitThrough([pausedAt(1), healthy])).toEqual([healthy]);
  });

  it("fails when it is Degraded", async () => {
    await expect(waitThrough([pausedAt(1), aborted])).rejects.toThrow("the analysis failed");
  });
});
