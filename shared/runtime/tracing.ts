import {
  context,
  createContextKey,
  ROOT_CONTEXT,
  SpanStatusCode,
  trace,
  TraceFlags,
  type Context,
  type Span,
  type SpanContext,
  type SpanOptions,
} from "@opentelemetry/api";
import { messageOf } from "./log.ts";

const TRACER = "slipway";
const CHOSEN_IDS = createContextKey("the ids of the span that is being started");

/**
 * A run's id is its trace id, and gives its root span's id too. So messages carry no trace context,
 * and a step that the timer sends again still lands in its run's trace.
 */
function rootOf(runId: string): SpanContext {
  const traceId = runId.replaceAll("-", "");
  return { traceId, spanId: traceId.slice(16), traceFlags: TraceFlags.SAMPLED, isRemote: true };
}

export function withinRun(runId: string): Context {
  return trace.setSpanContext(ROOT_CONTEXT, rootOf(runId));
}

/** No process lives through a whole run, so its root span is made afterwards, under the known ids. */
export function startRootSpan(runId: string, name: string, options: SpanOptions): Span {
  return context.with(ROOT_CONTEXT.setValue(CHOSEN_IDS, rootOf(runId)), () =>
    trace.getTracer(TRACER).startSpan(name, options),
  );
}

/** For the tracer's generator of ids. */
export function chosenIds(): SpanContext | undefined {
  return context.active().getValue(CHOSEN_IDS) as SpanContext | undefined;
}

export function inSpan<T>(
  name: string,
  { parent = context.active(), ...options }: SpanOptions & { parent?: Context },
  work: (span: Span) => Promise<T>,
): Promise<T> {
  return trace.getTracer(TRACER).startActiveSpan(name, options, parent, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      markFailed(span, messageOf(error));
      throw error;
    } finally {
      span.end();
    }
  });
}

export function markFailed(span: Span | undefined, message: string | undefined): void {
  span?.setStatus({ code: SpanStatusCode.ERROR, message });
}
