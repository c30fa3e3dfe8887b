import {
  context,
  createContextKey,
  ROOT_CONTEXT,
  SpanKind,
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
const WATCH = createContextKey("the watch on the run that a span belongs to");

/** Marks the span that the deployment's timer alert waits for. It is never sampled out. */
export const HEARTBEAT = "slipway.heartbeat";
/** Marks a span that is made afterwards, for a step that ended before its run proved notable. */
export const SUMMARY = "slipway.summary";

/** Follows one step, to learn whether its run is notable. */
export interface RunWatch {
  isNotable(): boolean;
  note(finding: "Write" | "Failure"): void;
}

export function watchIn(parent: Context = context.active()): RunWatch | undefined {
  return parent.getValue(WATCH) as RunWatch | undefined;
}

/**
 * A run's id is its trace id, and gives its root span's id too. So messages carry no trace context,
 * and a step that the timer sends again still lands in its run's trace.
 */
function rootOf(runId: string): SpanContext {
  const traceId = runId.replaceAll("-", "");
  return { traceId, spanId: traceId.slice(16), traceFlags: TraceFlags.SAMPLED, isRemote: true };
}

export function withinRun(runId: string, watch?: RunWatch): Context {
  return trace.setSpanContext(ROOT_CONTEXT.setValue(WATCH, watch), rootOf(runId));
}

/** No process lives through a whole run, so its root span is made afterwards, under the known ids. */
export function startRootSpan(
  runId: string,
  watch: RunWatch,
  name: string,
  options: SpanOptions,
): Span {
  return context.with(withinRun(runId, watch).setValue(CHOSEN_IDS, rootOf(runId)), () =>
    startSpan(name, { ...options, root: true }),
  );
}

export function startSpan(name: string, options: SpanOptions, parent?: Context): Span {
  return trace.getTracer(TRACER).startSpan(name, options, parent);
}

/** The host's record of every successful call is turned off, so the timer writes its own. */
export async function withHeartbeat(name: string, work: () => Promise<void>): Promise<void> {
  const attributes = { [HEARTBEAT]: true };
  // A server's span is a row of `requests`. It is never ended, and so never sent, if the work throws.
  const span = startSpan(name, { kind: SpanKind.SERVER, attributes }, ROOT_CONTEXT);
  await work();
  span.end();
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
