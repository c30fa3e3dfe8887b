import { ExportResultCode } from "@opentelemetry/core";
import { AggregationTemporality, InMemoryMetricExporter } from "@opentelemetry/sdk-metrics";
import type { SpanExporter } from "@opentelemetry/sdk-trace-base";
import { expect, it } from "vitest";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { ingested, NOTABLE } from "../../support/ingestion.ts";
import { World } from "../../support/world.ts";
import { applied, demo } from "../azure/reconcile/scenes.ts";

const RESYNC = 10 * MINUTE;
const FORBIDDEN = { kind: "error", status: 403, times: "always" } as const;

function collector() {
  const names: string[] = [];
  const spans: SpanExporter = {
    export(batch, done) {
      names.push(...batch.map(({ name }) => name));
      done({ code: ExportResultCode.SUCCESS });
    },
    shutdown: async () => {},
  };
  return { names, spans, metrics: new InMemoryMetricExporter(AggregationTemporality.CUMULATIVE) };
}

/** Checks that each run that has a span has its root and each of its steps once, and returns those runs. */
async function wholeRuns(world: World, { spans, lines }: Awaited<ReturnType<typeof ingested>>) {
  const traceOf = ({ id }) => spans.filter(({ trace }) => trace === id.replaceAll("-", ""));
  const runs = (await world.api.runs(demo)).filter((run) => traceOf(run).length > 0);
  for (const run of runs) {
    const steps = traceOf(run).filter(({ table }) => table === "requests");
    const expected = ["AzureCluster run", "update-status", ...run.phases.map(({ name }) => name)];
    expect(steps.map(({ name }): string => name).toSorted()).toEqual(expected.toSorted());
    expect(lines).toContainEqual(expect.objectContaining({ message: "run ended", run: run.id }));
  }
  return runs;
}

it("bills a create, a repair and a failure, and nothing for a clean resync", async () => {
  const world = await World.withIdentity(NOTABLE);
  const create = await ingested(world, () => applied(world, demo));
  const puts = create.spans.filter(({ name }) => name.startsWith("PUT"));
  expect(puts).toHaveLength(world.writesSince().length);
  const created = (await world.api.events(demo)).filter(({ reason }) => reason === "Created");
  expect(create.lines.filter(({ reason }) => reason === "Created")).toHaveLength(created.length);
  expect(create.lines[0]).toMatchObject({ message: "object changed" });
  expect(create.bytes.lines + create.bytes.spans).toBeLessThan(70_000);
  await wholeRuns(world, create);

  const otlp = collector();
  const idle = await ingested(world, () => world.pass(RESYNC), otlp);
  expect(idle.bytes).toMatchObject({ lines: 0, spans: 0 });
  expect(idle.bytes.ticks / idle.ticks.length).toBeLessThan(700);
  expect(idle.bytes.metrics).toBeLessThan(3000);
  expect(otlp.names).toEqual(expect.arrayContaining(["AzureCluster run", "GET"]));
  expect(otlp.names).not.toContain("timer");

  // Only a resync finds this, in a step after its first.
  await world.portal.edit("demo-controlplane-nsg", (nsg) => (nsg.properties.securityRules = []));
  const both = collector();
  const repair = await ingested(world, () => world.pass(RESYNC), both);
  const [found] = (await wholeRuns(world, repair)).filter(({ trigger }) => trigger === "Resync");
  expect(found?.phases.length).toBeGreaterThan(1);
  expect(repair.spans.filter(({ name }) => name.startsWith("PUT"))).toHaveLength(1);
  expect(repair.lines).toContainEqual(expect.objectContaining({ reason: "DriftRepaired" }));
  expect(both.names.filter((name) => name === found?.phases[0]?.name)).toHaveLength(1);

  world.azure.addFault(FORBIDDEN);
  const before = new Set((await world.api.runs(demo)).map(({ id }) => id));
  const failure = await ingested(world, () => world.pass(2 * RESYNC));
  const failed = (await world.api.runs(demo)).filter(({ id }) => !before.has(id));
  expect(failed.length).toBeGreaterThan(1);
  expect(await wholeRuns(world, failure)).toEqual(failed);
  expect(failure.spans).toContainEqual(expect.objectContaining({ resultCode: "403" }));
});

it("bills a clean resync again once the full detail is asked for", async () => {
  const world = await World.withIdentity({ SLIPWAY_LOG_DETAIL: "all" });
  await applied(world, demo);
  const idle = await ingested(world, () => world.pass(RESYNC));

  expect(idle.lines.map(({ message }) => message)).toEqual(["phase ended", "run ended"]);
  expect(await wholeRuns(world, idle)).toHaveLength(1);
  expect(idle.spans.map(({ table }) => table)).toContain("dependencies");
});
