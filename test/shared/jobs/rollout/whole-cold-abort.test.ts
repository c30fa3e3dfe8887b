import { describe, expect, test } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { SUMMARY } from "../../../../shared/runtime/tracing.ts";
import { pathOf } from "../../../support/api-client.ts";
import { ingested, NOTABLE } from "../../../support/ingestion.ts";
import { ColdShop } from "./cold-scenes.ts";
import { gate, GATE, PAUSE, rollout, routing } from "./scenes.ts";

const watched = () => rollout({ analysis: GATE });
const others = [gate({ interval: "60s" })];
const OFF = { SLIPWAY_WARM_UPS: "false" };

describe.each([0, 3, 10, 30, 120])("with cold starts of %i s", (cold) => {
  test("an abort waits for no function but the one that receives it", async () => {
    const shop = await ColdShop.start(cold, watched(), { others });
    const { world, workload } = shop;
    await shop.goLive();
    expect(await shop.timeAbort(), "at the first weight").toBeLessThan(cold + 2);

    for (const by of ["http", "commands"] as const) {
      await shop.retry();
      await world.pass(3 * MINUTE);
      expect(await shop.timeAbort(by), `by ${by}, in a pause`).toBeLessThan(cold + 2);
    }

    await shop.retry();
    await world.pass(3 * MINUTE);
    expect(await shop.timeFailure(), "by a failed analysis").toBeLessThan(2);

    await shop.retry();
    workload.refuse = ({ plural }) => (plural === "replicasets" ? 403 : undefined);
    await shop.patch({ replicas: 6 });
    await world.pass(4 * MINUTE);
    expect((await shop.status()).message).toContain("refused with 403");
    expect(await shop.timeAbort(), "in a backoff").toBeLessThan(cold + 2);
  });

  test("a deadline's abort waits for none, nor for a backoff", async () => {
    const steps = [{ setWeight: 20 }, PAUSE, { setWeight: 60 }];
    const deadline = { progressDeadlineSeconds: 45, progressDeadlineAbort: true };
    const shop = await ColdShop.start(cold, rollout({ steps }, deadline));
    await shop.pausedOn("v2");
    let due = Infinity;
    shop.workload.refuse = ({ plural }) => {
      due = Math.min(due, shop.world.clock.now() + 45 * SECOND);
      return plural === "replicasets" ? 403 : undefined;
    };
    await shop.promote();
    await shop.world.until(() => due < Infinity);
    expect(await shop.drainedAfter(due)).toBeLessThan(2);
  });
});

describe("an abort", () => {
  test("takes one cold start after a long pause, in which each function gets 3 warm-ups a minute", async () => {
    const shop = await ColdShop.start(120, rollout());
    await shop.pausedOn("v2");
    await shop.world.pass(3 * MINUTE);
    shop.platform.resetCounts();
    const before = shop.world.bus.warmUps.length;
    // Longer than any other job is kept warm with no progress.
    await shop.world.pass(65 * MINUTE);
    expect(shop.platform.coldStarts.get("rollout-step")).toBeUndefined();
    expect(shop.world.bus.warmUps.length - before).toBeLessThanOrEqual(3 * 3 * 66);
    expect(await shop.timeAbort()).toBeLessThan(122);
  });

  test("sent while the functions are starting lets the canary have no traffic", async () => {
    const shop = await ColdShop.start(120, rollout());
    await shop.release("v2");
    await shop.world.pass(SECOND);
    await shop.world.user.request("POST", `${pathOf(shop.manifest)}/abort`);
    await shop.reaches("Degraded", 2 * SECOND);
    await shop.world.settle();
    expect(shop.workload.traffic.filter(({ v2 }) => v2)).toEqual([]);
  });

  test("drains 20 Routes together", async () => {
    const routes = ["shop", ...Array.from({ length: 19 }, (_, index) => `shop-${index}`)];
    const shop = await ColdShop.start(3, rollout(routing(...routes)), { routes });
    await shop.pausedOn("v2");
    shop.workload.writes.length = 0;
    expect(await shop.timeAbort()).toBeLessThan(3 + 2);
    expect(shop.workload.writes.slice(0, 20).map(({ name }) => name)).toEqual(routes);
  });

  test("needs no update-status, at any moment of a step", async () => {
    const steps = [{ setWeight: 20 }, { setWeight: 40 }, { setWeight: 60 }, PAUSE];
    const shop = await ColdShop.start(0, rollout({ steps }));
    await shop.goLive();
    shop.world.bus.copies = ({ queue }) => [queue === "update-status" ? 3 * SECOND : 0];
    for (let delay = 0; delay < 2500; delay += 250) {
      await shop.world.pass(delay);
      expect(await shop.timeAbort(), `after ${delay} ms`).toBeLessThan(2);
      await shop.retry();
    }
    const events = await shop.world.api.request("GET", "/api/v1/namespaces/default/events");
    const aborts = events.body.items.filter(({ reason }) => reason === "RolloutAborted");
    expect(aborts.reduce((sum, { count }) => sum + count, 0)).toBe(10);
  });

  test("leaves the run that it replaces in the history, the log and the traces", async () => {
    const shop = await ColdShop.start(0, watched(), { others, settings: NOTABLE });
    const { world, manifest } = shop;
    await shop.pausedOn("v2");
    await world.pass(MINUTE);
    world.bus.copies = ({ queue, body }) => [
      queue === "update-status" && !JSON.stringify(body).includes("AnalysisRun") ? 70 * SECOND : 0,
    ];
    await world.pass(11 * SECOND);
    const { lines, spans } = await ingested(world, async () => {
      expect(await shop.timeFailure()).toBeLessThan(2);
      await shop.reaches("Degraded", 2 * MINUTE);
    });

    const replaced = (await world.api.runs(manifest)).find((run) => run.outcome === "Superseded");
    expect(replaced).toMatchObject({ outcome: "Superseded", phases: [{ name: "rollout-step" }] });
    const { id } = replaced!;
    expect(lines).toContainEqual(expect.objectContaining({ message: "run ended", run: id }));
    const trace = spans.filter((span) => span.trace === id.replaceAll("-", ""));
    expect(trace.map(({ name }) => name)).toEqual(["rollout-step", "Rollout run"]);
    // Though its status was stored early, the analysis is not sampled as a repeated failure.
    const measured = spans.find(({ name }) => name === "analysis-measure");
    expect(measured.properties).not.toHaveProperty([SUMMARY]);
  });

  test("takes one cold start though warm-ups are lost, since the release's polls keep it warm", async () => {
    const shop = await ColdShop.start(120, watched(), { others });
    await shop.pausedOn("v2");
    shop.world.bus.warmUpCopies = () => [];
    await shop.world.pass(5 * MINUTE);
    expect(await shop.timeAbort()).toBeLessThan(122);
    await shop.retry();
    expect(await shop.timeFailure()).toBeLessThan(2);
  });

  test("waits at most 20 s more if the platform has just taken every instance", async () => {
    const shop = await ColdShop.start(120, watched(), { others });
    await shop.pausedOn("v2");
    await shop.reclaim("analysis-measure", "wake-dependents", "rollout-step", "update-status");
    expect(await shop.timeAbort()).toBeLessThan(122 + 20);
  });

  test("takes up to two cold starts if an instance is taken and there are no warm-ups", async () => {
    const shop = await ColdShop.start(120, rollout(), { settings: OFF });
    await shop.goLive();
    await shop.reclaim("update-status");
    const seconds = await shop.timeAbort();
    expect(seconds).toBeGreaterThan(122);
    expect(seconds).toBeLessThan(2 * 120 + 2);
  });

  test("takes none with always-ready instances of http and rollout-step", async () => {
    const alwaysReady = ["http", "rollout-step"];
    const shop = await ColdShop.start(120, rollout(), { settings: OFF, alwaysReady });
    await shop.goLive();
    await shop.reclaim("update-status");
    await shop.world.pass(15 * SECOND);
    expect(await shop.timeAbort()).toBeLessThan(2);
  });

  test("cannot be asked for by a patch of the status", async () => {
    const shop = await ColdShop.start(0, rollout());
    await shop.goLive();
    const path = `${pathOf(shop.manifest)}/status`;
    const { status, body } = await shop.world.api.request("PATCH", path, {
      status: { abort: true },
    });
    expect([status, body.message]).toEqual([422, expect.stringContaining("abort")]);
  });
});

describe("warm-ups", () => {
  test("go on until an abort is done", async () => {
    const shop = await ColdShop.start(30, rollout());
    await shop.pausedOn("v2");
    shop.workload.refuse = () => 403;
    await shop.steer("abort");
    shop.platform.resetCounts();
    await shop.world.pass(6 * MINUTE);
    expect((await shop.status()).abortPending).toBe(true);
    expect(shop.platform.coldStarts.get("rollout-step")).toBeUndefined();
  });

  test.each(["abort", "promote"])("end with the release, after its %s", async (action) => {
    const shop = await ColdShop.start(30, watched(), { others });
    await shop.pausedOn("v2");
    await (action === "abort" ? shop.steer(action) : shop.promote());
    await shop.world.settle();
    await shop.world.pass(3 * MINUTE);
    const before = shop.world.bus.warmUps.length;
    await shop.world.pass(20 * MINUTE);
    expect(shop.world.bus.warmUps.slice(before)).toEqual([]);
  });
});

describe("a cold start", () => {
  test("does not use up the deadline of a wait that has only just begun", async () => {
    const deadline = { progressDeadlineSeconds: 60, progressDeadlineAbort: true };
    const shop = await ColdShop.start(120, rollout({}, { ...deadline }));
    await shop.patch({ paused: true });
    await shop.pausedOn("v2");
    await shop.reclaim("rollout-step");
    await shop.patch({ paused: null });
    await shop.world.until(() => shop.canaryWeight > 0, 5 * MINUTE);
    expect((await shop.status()).abort).toBeUndefined();
  });

  test("of analysis-measure holds a release up, and neither promotes nor aborts it", async () => {
    const steps = [{ setWeight: 20 }, { pause: { duration: 60 } }];
    const deadline = { progressDeadlineSeconds: 30, progressDeadlineAbort: true };
    const manifest = rollout({ analysis: GATE, steps }, deadline);
    const shop = await ColdShop.start(120, manifest, { others: [gate({ interval: "10s" })] });
    await shop.pausedOn("v2");
    await shop.world.pass(15 * SECOND);
    await shop.reclaim("analysis-measure");
    await shop.world.pass(110 * SECOND);
    expect(shop.canaryWeight).toBe(20);
    await shop.reaches("Healthy", MINUTE);
  });

  test("of update-status does not hide a failed measurement from a pause that is ending", async () => {
    const steps = [{ setWeight: 20 }, { pause: { duration: 30 } }, { setWeight: 40 }, PAUSE];
    const tolerant = gate({ interval: "20s", failureLimit: 5 });
    const shop = await ColdShop.start(0, rollout({ analysis: GATE, steps }), {
      others: [tolerant],
    });
    await shop.pausedOn("v2");
    await shop.world.pass(10 * SECOND);
    shop.prometheus.answer = 0;
    shop.world.bus.copies = ({ queue, body }) => [
      queue === "update-status" && JSON.stringify(body).includes("AnalysisRun") ? MINUTE : 0,
    ];
    await shop.world.pass(MINUTE);
    expect(shop.canaryWeight).toBe(20);
  });
});
