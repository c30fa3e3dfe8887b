import { describe, expect, it, vi } from "vitest";
import { kinds } from "../../../../shared/kinds.ts";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { metric } from "./analysis/prometheus.ts";
import { started } from "./analysis/runs.ts";
import { gate, GATE, PAUSE, rollout, Shop } from "./scenes.ts";

// Each mock is the one line that registers an implementation, as in CONTRIBUTING.md's recipes.
vi.mock(import("../../../../shared/jobs/rollout/routers/index.ts"), async (original) => ({
  ROUTERS: [...(await original()).ROUTERS, (await import("./extensions.ts")).dial],
}));
vi.mock(import("../../../../shared/jobs/rollout/metrics/index.ts"), async (original) => ({
  METRIC_PROVIDERS: [
    ...(await original()).METRIC_PROVIDERS,
    (await import("./extensions.ts")).gauge,
  ],
}));

function problems(manifest: object) {
  const admission = admit(kinds, manifest);
  return admission.ok ? [] : admission.problems.map(formatProblem);
}

const DIAL = { trafficRouting: { plugins: null, dial: { dials: ["shop"] } } };

async function dialled(canary: object, ...others: ReturnType<typeof gate>[]) {
  const shop = new Shop(rollout(canary));
  shop.workload.objects["dials"] = new Map();
  shop.workload.put("dials", { metadata: { name: "shop" }, spec: { canary: 0 } });
  await shop.deploy(...others);
  const weights = () =>
    shop.workload.writes
      .filter(({ plural }) => plural === "dials")
      .map(({ body }) => body.spec.canary);
  return { shop, weights };
}

describe("a second router", () => {
  it("is validated under its own path", () => {
    expect(problems(rollout({ trafficRouting: { dial: { dials: ["Shop"] } } }))).toEqual([
      "spec.strategy.canary.trafficRouting.dial.dials[0]: must be in lower case",
    ]);
  });

  it("carries a release, and may not be dropped while the canary has traffic", async () => {
    const { shop, weights } = await dialled(DIAL);
    const { canary } = await shop.pausedOn("v2");
    expect(canary.weights).toMatchObject({ canary: { weight: 20 }, verified: true });
    const trafficRouting = { dial: { dials: ["other"] } };
    await expect(shop.patch({ strategy: { canary: { trafficRouting } } })).rejects.toThrow(
      "dial.dials: must keep shop",
    );
    await shop.promote();
    await shop.reaches("Healthy");
    expect(weights()).toEqual([20, 100, 0]);
    expect(shop.workload.writes.map(({ plural }) => plural)).not.toContain("routes");
  });

  it("works beside the first, and an abort drains both", async () => {
    const { shop, weights } = await dialled({ trafficRouting: { dial: { dials: ["shop"] } } });
    await shop.pausedOn("v2");
    expect([weights(), shop.workload.weights()]).toEqual([[20], [80, 20]]);
    await shop.steer("abort");
    await shop.reaches("Degraded");
    expect([weights(), shop.workload.weights()]).toEqual([
      [20, 0],
      [100, 0],
    ]);
  });

  it("gets no higher weight once the gate has closed in mid-step", async () => {
    const steps = [{ setWeight: 20 }, PAUSE, { setWeight: 60 }, PAUSE];
    const watch = gate({ interval: "5s", consecutiveErrorLimit: 1000 });
    const { shop, weights } = await dialled({ ...DIAL, steps, analysis: GATE }, watch);
    await shop.pausedOn("v2");
    shop.workload.startUp = MINUTE;
    await shop.promote();
    await shop.world.until(() => shop.workload.pods["v2"] === 3);
    shop.prometheus.answer = { status: 503, body: "" };
    await shop.world.until(async () =>
      (await shop.status()).message.includes("background analysis"),
    );
    expect([shop.workload.setOf("v2").status.availableReplicas, weights()]).toEqual([3, [20]]);

    shop.prometheus.answer = 1;
    await shop.reaches("Paused");
    expect(weights()).toEqual([20, 60]);
  });

  it("reports a weight that the cluster does not keep", async () => {
    const { shop } = await dialled(DIAL);
    shop.workload.mutate = (object) =>
      "canary" in object.spec ? { ...object, spec: { canary: 0 } } : object;
    await shop.release("v2");
    expect((await shop.reaches("Degraded")).message).toContain(
      '"Dial shop: 80% stable, 20% canary" was not read back',
    );
  });
});

describe("a second metric provider", () => {
  const url = "https://prometheus.test:9090/gauge";
  const args = [{ name: "token", valueFrom: { secretKeyRef: { name: "gauge", key: "token" } } }];
  const stringData = { token: "hunter2" };
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "gauge" }, stringData };
  const provider = { gauge: { url, token: "{{args.token}}" } };
  const spec = { args, metrics: [metric({ provider, consecutiveErrorLimit: 0 })] };

  it.each([
    [{}, "provider: needs exactly one of prometheus, gauge"],
    [{ ...metric().provider, ...provider }, "provider: needs exactly one of prometheus, gauge"],
    [{ gauge: { url: "gauge", token: "t" } }, "provider.gauge.url: must be an http"],
    [{ gauge: { url: `${url}?{{args.token}}`, token: "t" } }, "which may go only in token"],
  ])("is validated: %j", (bad, message) => {
    expect(problems(gate({ provider: bad }, { args }))).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    ["0.95", "Successful"],
    ["0.5", "Failed"],
  ])("that reads %s is judged %s", async (body, phase) => {
    const run = await started(spec, [{ status: 200, body }], secret);
    const metricResults = [{ metadata: { GaugeURL: url } }];
    expect(await run.verdict()).toMatchObject({ phase, metricResults });
    expect(run.prometheus.queries[0]?.request.headers).toEqual({ authorization: "hunter2" });
  });

  it.each([
    [{ status: 401, body: "hunter2 has expired" }, "the gauge answered 401: ***** has expired"],
    ["hang" as const, "the gauge did not answer within 2 s"],
  ])("is masked and timed out like the first: %j", async (answer, message) => {
    const run = await started(spec, [answer], secret);
    expect((await run.verdict()).message).toContain(message);
  });
});
