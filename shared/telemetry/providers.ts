import { randomUUID } from "node:crypto";
import { context, metrics, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { resourceFromAttributes } from "@opentelemetry/resources";
import {
  MeterProvider,
  PeriodicExportingMetricReader,
  type PushMetricExporter,
} from "@opentelemetry/sdk-metrics";
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  BatchSpanProcessor,
  RandomIdGenerator,
  TraceIdRatioBasedSampler,
  type Sampler,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import manifest from "../../package.json" with { type: "json" };
import { SECOND } from "../runtime/clock.ts";
import type { TelemetrySettings } from "../runtime/telemetry-settings.ts";
import { chosenIds, HEARTBEAT } from "../runtime/tracing.ts";
import { SpanSelection } from "./span-selection.ts";

/** Azure may stop an instance once it has idled for about 30 s, so nothing is held for long. */
const SPANS = { scheduledDelayMillis: SECOND };
const METRICS = { exportIntervalMillis: 10 * SECOND, exportTimeoutMillis: 10 * SECOND };

export interface Destination {
  spans: SpanExporter;
  metrics: PushMetricExporter;
  /** It is billed by the byte, and the deployment's alerts read it. */
  isApplicationInsights?: boolean;
}

export interface Providers {
  /** Sends what is held, and records no more. */
  stop(): Promise<void>;
}

/** Makes the spans and instruments of shared/runtime real. Until then they cost next to nothing. */
export function registerProviders(
  {
    serviceName,
    traceRatio,
    detail,
  }: Pick<TelemetrySettings, "serviceName" | "traceRatio" | "detail">,
  destinations: Destination[],
): Providers {
  const resource = resourceFromAttributes({
    "service.name": serviceName,
    "service.version": manifest.version,
    "service.instance.id": randomUUID(),
  });
  const random = new RandomIdGenerator();
  const tracers = new BasicTracerProvider({
    resource,
    sampler: samplerFor(traceRatio),
    idGenerator: {
      generateTraceId: () => chosenIds()?.traceId ?? random.generateTraceId(),
      generateSpanId: () => chosenIds()?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: destinations.map(
      ({ spans, isApplicationInsights = false }) =>
        new SpanSelection(new BatchSpanProcessor(spans, SPANS), {
          onlyNotable: isApplicationInsights && detail === "notable",
          wantsHeartbeat: isApplicationInsights,
        }),
    ),
  });
  const meters = new MeterProvider({
    resource,
    readers: destinations.map(
      ({ metrics: exporter }) => new PeriodicExportingMetricReader({ exporter, ...METRICS }),
    ),
  });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  trace.setGlobalTracerProvider(tracers);
  metrics.setGlobalMeterProvider(meters);
  return {
    async stop() {
      for (const api of [context, trace, metrics]) api.disable();
      await Promise.all([tracers.shutdown(), meters.shutdown()]);
    },
  };
}

function samplerFor(traceRatio: number): Sampler {
  // By the trace id alone, so that every instance decides alike about a run.
  const byRatio: Sampler = new TraceIdRatioBasedSampler(traceRatio);
  const always: Sampler = new AlwaysOnSampler();
  return {
    shouldSample: (parent, traceId, name, kind, attributes, links) =>
      (attributes[HEARTBEAT] ? always : byRatio).shouldSample(
        parent,
        traceId,
        name,
        kind,
        attributes,
        links,
      ),
    toString: () => `${byRatio.toString()}, and every heartbeat`,
  };
}
