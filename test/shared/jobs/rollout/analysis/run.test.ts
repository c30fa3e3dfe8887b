import { describe, expect, it } from "vitest";
import {
  evidenceOf,
  lackOfEvidence,
} from "../../../../../shared/jobs/rollout/analysis/evidence.ts";
import { HOUR, SECOND } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { metric, type Scripted } from "./prometheus.ts";
import { RUN, started } from "./runs.ts";

const DOWN = { status: 503, body: "" };
const every = (fields: object = {}) => ({ metrics: [metric({ interval: "1s", ...fields })] });

describe("a run", () => {
  it("waits out its delay, measures every second, and keeps the latest ten", async () => {
    const run = await started(every({ count: 12, initialDelay: "5s" }));
    const start = run.world.clock.now();
    await run.measured(1);
    expect(await run.world.api.condition(RUN)).toMatchObject({ severity: "Info" });
    const status = await run.verdict();

    expect(Math.floor((run.prometheus.queries[0]!.at - start) / SECOND)).toBe(5);
    expect(run.gaps()).toEqual(Array.from({ length: 11 }, () => 1));
    expect(status).toMatchObject({ phase: "Successful", runSummary: { count: 1, successful: 1 } });
    expect(status.metricResults![0]!.measurements).toHaveLength(10);
    expect(await run.world.api.isReady(RUN)).toBe(true);
  });

  it.each<[object, Scripted[], string, number]>([
    [{ count: 5, failureLimit: 1 }, [0, 1, 0], "Failed", 3],
    [{ count: 3, failureLimit: 1 }, [0, 1], "Successful", 3],
    [{ count: 1, failureLimit: 1 }, [0], "Inconclusive", 1],
    [{ failureCondition: "result[0] < 0.5", inconclusiveLimit: 1 }, [0.7], "Inconclusive", 2],
    [{ count: 2, consecutiveErrorLimit: 1 }, [DOWN, 1, DOWN, 1], "Successful", 4],
    [{ failureLimit: -1, consecutiveSuccessLimit: 2 }, [1, 0, 1, 1], "Successful", 4],
    [{ count: 3, failureLimit: 1, consecutiveSuccessLimit: 2 }, [1, 0, 1], "Inconclusive", 3],
    [{ count: 3, failureLimit: -1, consecutiveSuccessLimit: 2 }, [1, 0, 1], "Failed", 3],
  ])("with %j and answers %j ends %s after %i queries", async (fields, answers, phase, queries) => {
    const run = await started(every(fields), answers);
    expect((await run.verdict()).phase).toBe(phase);
    expect(run.prometheus.queries).toHaveLength(queries);
  });

  it("ends after five empty vectors, naming the query (Argo 1466)", async () => {
    const run = await started(every(), [[]]);
    const { phase, message } = await run.verdict();

    expect([phase, run.gaps()]).toEqual(["Error", [10, 10, 10, 10]]);
    expect(message).toContain("the query matched nothing");
    expect(evidenceOf(await run.read())[0]).toMatch(/matched nothing.*; query success_rate$/);
    expect(await run.world.api.condition(RUN)).toMatchObject({ severity: "Error" });
  });

  it.each<Scripted>([0, DOWN])(
    "stopped after only %j is not Successful (Argo 4479)",
    async (answer) => {
      const run = await started(every({ failureLimit: 10 }), [answer]);
      await run.measured(2);
      await run.terminate();
      const phase = "Inconclusive";
      expect(await run.verdict()).toMatchObject({ phase, metricResults: [{ phase }] });
    },
  );

  it("is Inconclusive if stopped unmeasured, and Successful if stopped after a success", async () => {
    const [early, late] = [await started(every({ initialDelay: "1h" })), await started(every())];
    await late.measured(1);
    await Promise.all([early.terminate(), late.terminate()]);

    expect((await early.verdict()).phase).toBe("Inconclusive");
    expect(early.prometheus.queries).toEqual([]);
    expect((await late.verdict()).phase).toBe("Successful");
  });

  it("ends with the metric that fails, and not with a dry one", async () => {
    const metrics = [
      metric({ name: "dry", successCondition: "result[0] > 5" }),
      metric({ name: "later", initialDelay: "1h" }),
      metric({ name: "real", initialDelay: "3s", successCondition: "result[0] > 2" }),
    ];
    const run = await started({ metrics, dryRun: [{ metricName: "^dr" }] });
    expect(await run.verdict()).toMatchObject({
      message: 'Metric "real" assessed Failed: failed (1) > failureLimit (0)',
      metricResults: [{ phase: "Failed", dryRun: true }, { phase: "Inconclusive" }, { count: 1 }],
      runSummary: { count: 2, failed: 1 },
      dryRunSummary: { count: 1, failed: 1 },
    });
  });

  it("is not hurried by a reconcile, nor reopened by a resync", async () => {
    const run = await started(every({ interval: "1m", count: 2 }));
    await run.measured(1);
    await run.world.api.reconcile(RUN);
    const status = await run.verdict();
    await run.world.pass(2 * HOUR);

    expect(run.gaps()).toEqual([60]);
    expect((await run.read()).status).toEqual(status);
  });

  it("asks again if its worker dies during a query, and counts that once", async () => {
    const run = await started(every({ count: 3 }), [1, "hang", 1]);
    await run.world.until(() => run.prometheus.queries.length === 2);
    run.world.crash();
    expect((await run.verdict()).metricResults).toMatchObject([
      { count: 3, successful: 3, error: 0 },
    ]);
  });

  it("lets nobody forge its verdict, change its metrics, or start it again", async () => {
    const run = await started(every(), [0]);
    await run.verdict();
    await run.terminate();
    const patch = async (suffix: string, body: object) =>
      (await run.world.api.request("PATCH", pathOf(RUN) + suffix, body)).body.message;

    expect(await patch("/status", { status: { phase: "Successful" } })).toContain("status.phase");
    expect(await patch("/status", { status: null })).toContain("cannot be changed");
    expect(await patch("", { spec: every({ count: 1 }) })).toContain("cannot be changed");
    expect(await patch("", { spec: { terminate: false } })).toContain("cannot be undone");
  });
});

describe("evidence", () => {
  it("shows the values, the threshold and the resolved query on one line", async () => {
    const query = 'sum(\n  up{pod="{{args.hash}}"}\n)';
    const metrics = [metric({ interval: "1s", count: 5, failureLimit: 1 }, { query })];
    const run = await started({ metrics, args: [{ name: "hash", value: "abc" }] }, [1, 0.5, 0.25]);
    await run.verdict();

    expect(evidenceOf(await run.read())).toEqual([
      'success-rate: Failed; values [1], [0.5], [0.25]; successCondition result[0] >= 0.9; 1 successful (count 5), 2 failed (failureLimit 1); query sum( up{pod="abc"} )',
    ]);
  });

  it("is lacking before a success, after an error, and once a success is stale", async () => {
    const run = await started(every({ interval: "10s", initialDelay: "1s" }), [1, DOWN, 1]);
    const lack = async (later = 0) =>
      lackOfEvidence(await run.read(), run.world.clock.now() + later);

    expect(await lack()).toContain("not been measured yet");
    await run.measured(1);
    expect(await lack(24 * SECOND)).toBeUndefined();
    expect(await lack(26 * SECOND)).toContain("not been measured since");
    await run.measured(2);
    expect(await lack()).toContain("Error: Prometheus answered 503");
    await run.measured(3);
    await run.terminate();
    await run.verdict();
    expect(await lack(HOUR)).toBeUndefined();
  });
});
