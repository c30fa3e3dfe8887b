import { createHttpHeaders, type HttpClient } from "@azure/core-rest-pipeline";
import { applicationInsights } from "../../shared/telemetry/application-insights.ts";
import { registerProviders, type Destination } from "../../shared/telemetry/providers.ts";
import type { World } from "./world.ts";

const CONNECTION =
  "InstrumentationKey=00000000-0000-4000-8000-000000000001;IngestionEndpoint=https://127.0.0.1:1/";

/** The settings of a World that logs as the deployed app does. */
export const NOTABLE = { SLIPWAY_LOG_DETAIL: "notable" };

/** What `work` makes the real exporters post, and the app log. */
export async function ingested(
  world: World,
  work: () => Promise<unknown>,
  ...others: Destination[]
) {
  const bodies: string[] = [];
  const httpClient: HttpClient = {
    async sendRequest(request) {
      bodies.push(request.body as string);
      return { request, status: 200, headers: createHttpHeaders(), bodyAsText: "{}" };
    },
  };
  const destination = applicationInsights(CONNECTION, undefined, httpClient);
  const providers = registerProviders(world.settings.telemetry, [destination, ...others]);
  const mark = world.logs.length;
  await work().finally(() => providers.stop());

  const items = bodies.flatMap((body) => JSON.parse(body));
  const rows = items.map(({ tags, data: { baseType, baseData } }, index) => ({
    ...baseData,
    table: TABLES[baseType],
    trace: tags["ai.operation.id"],
    parent: tags["ai.operation.parentId"],
    bytes: Buffer.byteLength(JSON.stringify(items[index])),
  }));
  const metrics = rows.filter(({ table }) => table === "customMetrics");
  const ticks = rows.filter(({ name }) => name === "timer");
  const spans = rows.filter((row) => !metrics.includes(row) && !ticks.includes(row));
  const lines = world.logs.slice(mark);
  const sum = (some: typeof rows) => some.reduce((total, { bytes }) => total + bytes, 0);
  return {
    lines: lines.map((line) => JSON.parse(line)),
    spans,
    ticks,
    metrics,
    bytes: {
      lines: Buffer.byteLength(lines.join("")),
      spans: sum(spans),
      ticks: sum(ticks),
      metrics: sum(metrics),
    },
  };
}

const TABLES = {
  RequestData: "requests",
  RemoteDependencyData: "dependencies",
  MetricData: "customMetrics",
};
