import { SpanStatusCode } from "@opentelemetry/api";
import { ExportResultCode } from "@opentelemetry/core";
import { AggregationTemporality, InMemoryMetricExporter } from "@opentelemetry/sdk-metrics";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace-base";
import { expect, it, onTestFinished } from "vitest";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { registerProviders } from "../../../shared/telemetry/providers.ts";
import { identity, secret, SUBSCRIPTION } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { applied, built, demo, reconciled } from "../azure/reconcile/scenes.ts";

/** Records until the function that it returns is called. */
function record(traceRatio = 1) {
  const spans: ReadableSpan[] = [];
  const exporter: SpanExporter = {
    export(batch, done) {
      spans.push(...batch);
      done({ code: ExportResultCode.SUCCESS });
    },
    shutdown: async () => {},
  };
  const metrics = new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE);
  const destination = { spans: exporter, metrics };
  const providers = registerProviders({ serviceName: "test", traceRatio }, [destination]);
  let stopped: Promise<void> | undefined;
  const stop = () => (stopped ??= providers.stop());
  onTestFinished(stop);
  return async () => {
    await stop();
    const all = metrics.getMetrics().at(-1)?.scopeMetrics[0]?.metrics ?? [];
    /** A counter's sum, or a histogram's count, over the series with these attributes. */
    const total = (name: string, wanted: Record<string, string> = {}) =>
      [...(all.find(({ descriptor }) => descriptor.name === name)?.dataPoints ?? [])]
        .filter(({ attributes }) => Object.keys(wanted).every((k) => attributes[k] === wanted[k]))
        .reduce((sum, { value }) => sum + (typeof value === "number" ? value : value.count), 0);
    return { spans, total, metrics: all };
  };
}

const traceOf = (spans: ReadableSpan[], runId: string) =>
  spans.filter((span) => span.spanContext().traceId === runId.replaceAll("-", ""));
const childrenOf = (spans: ReadableSpan[], parent?: ReadableSpan) =>
  spans.filter((span) => span.parentSpanContext?.spanId === parent?.spanContext().spanId);

it("makes one trace of each run, with a span for each queue and each request to ARM", async () => {
  const world = await built();
  const recorded = record();
  await applied(world, demo);
  const { spans } = await recorded();

  const runs = await world.api.runs(demo);
  expect(runs.length).toBeGreaterThan(1);
  for (const run of runs) {
    const trace = traceOf(spans, run.id);
    const roots = childrenOf(trace);
    expect(roots.map(({ name }) => name)).toEqual(["AzureCluster run"]);
    expect(roots[0]?.attributes).toMatchObject({
      "slipway.object": "AzureCluster default/demo",
      "slipway.outcome": run.outcome,
    });
    const steps = childrenOf(trace, roots[0]).map(({ name }) => name);
    expect(steps).toEqual([...run.phases.map(({ name }) => name), "update-status"]);
  }
  const calls = spans.flatMap((span) =>
    span.name === "nat-gateways" ? childrenOf(spans, span) : [],
  );
  expect(calls.filter(({ name }) => name === "PUT").map(({ attributes }) => attributes)).toEqual([
    expect.objectContaining({
      "url.full": expect.stringMatching(/natGateways\/demo-node-natgw$/),
      "http.response.status_code": 201,
      "azure.service.request.id": expect.any(String),
    }),
  ]);
  expect(spans.filter(({ status }) => status.code === SpanStatusCode.ERROR)).toEqual([]);
});

it("keeps a run in its trace when its message is lost and the timer sends it again", async () => {
  const world = await built();
  const recorded = record();
  let lost = 0;
  world.intercept = async ({ label }, proceed) =>
    label === "send subnets" && lost++ === 0 ? undefined : proceed();
  await world.api.apply(demo);
  await world.until(() => world.api.isReady(demo));
  const { spans } = await recorded();

  const first = (await world.api.runs(demo)).at(-1)!;
  expect(Date.parse(first.finishedAt) - Date.parse(first.startedAt)).toBeGreaterThanOrEqual(MINUTE);
  const names = traceOf(spans, first.id).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["vnet", "subnets", "update-status"]));
});

it("traces a run whole or not at all, and measures all of them", async () => {
  const world = await built(demo);
  const recorded = record(0.5);
  for (let run = 0; run < 25; run += 1) {
    // Without a pause, later runs would wait for a turn at ARM's budget, and so be of another size.
    await world.pass(SECOND);
    await reconciled(world);
  }
  const { spans, total } = await recorded();

  const sizes = (await world.api.runs(demo))
    .slice(0, 25)
    .map(({ id }) => traceOf(spans, id).length);
  expect(new Set(sizes)).toEqual(new Set([0, Math.max(...sizes)]));
  expect(total("slipway.runs", { outcome: "Succeeded" })).toBe(25);
});

it("counts phases, ARM calls, throttling and drift as they happened", async () => {
  const world = await built(demo);
  await world.portal.edit("demo-controlplane-nsg", (nsg) => (nsg.properties.securityRules = []));
  const before = (await world.api.runs(demo)).length;
  const mark = world.requestsSince().length;
  const recorded = record();
  world.azure.addFault({ kind: "throttle", retryAfter: 20, method: "PUT" });
  await reconciled(world);
  const { total, spans } = await recorded();

  const runs = (await world.api.runs(demo)).slice(0, -before);
  expect(total("slipway.runs")).toBe(runs.length);
  expect(total("slipway.phase.duration")).toBe(runs.flatMap(({ phases }) => phases).length);
  expect(total("slipway.queue.delay")).toBe(total("slipway.phase.duration") + runs.length);
  expect(total("slipway.arm.request.duration")).toBe(world.requestsSince(mark).length);
  expect(total("slipway.arm.request.duration", { method: "PUT", status: "429" })).toBe(1);
  expect(total("slipway.arm.throttled", { subscription: SUBSCRIPTION, by: "azure" })).toBe(1);
  expect(total("slipway.arm.throttled", { by: "slipway" })).toBeGreaterThan(0);
  expect(total("slipway.drift")).toBe(1);
  expect(total("slipway.drift", { kind: "AzureCluster", reason: "DriftRepaired" })).toBe(1);
  const failed = spans.filter(({ status }) => status.code === SpanStatusCode.ERROR);
  expect(failed.map(({ name }) => name)).toContain("PUT");
});

it("names the object, run and phase in every log line of a run, and leaks no secret", async () => {
  const clientSecret = { name: "credentials", namespace: "default" };
  const world = new World();
  await applied(world, secret("hunter2"), identity({ type: "ServicePrincipal", clientSecret }));
  const recorded = record();
  const mark = world.logs.length;
  await applied(world, demo);
  const { spans, metrics } = await recorded();

  const lines = world.logs.slice(mark).map((line) => JSON.parse(line));
  const ofRuns = lines.filter(({ message }) => message !== "object changed");
  expect(new Set(ofRuns.map(({ message }) => message))).toEqual(
    new Set(["phase ended", "event", "run ended"]),
  );
  const ids = (await world.api.runs(demo)).map(({ id }) => id);
  for (const line of ofRuns) {
    expect(line).toMatchObject({ object: "AzureCluster default/demo", phase: expect.any(String) });
    expect(ids).toContain(line.run);
  }
  const told = JSON.stringify([lines, spans.map(({ attributes }) => attributes), metrics]);
  expect(told).not.toMatch(/hunter2|Bearer|api-version/);
});
