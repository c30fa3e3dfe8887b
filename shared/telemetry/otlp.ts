import { OTLPMetricExporter } from "@opentelemetry/exporter-metrics-otlp-http";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import type { Destination } from "./providers.ts";

/** OTLP as JSON over HTTP, to where the OTEL_EXPORTER_OTLP_ variables say. */
export function otlp(): Destination {
  return { spans: new OTLPTraceExporter(), metrics: new OTLPMetricExporter() };
}
